import json
import secrets
from dataclasses import replace

from paperknife_reference.assistant.agent import Agent
from paperknife_reference.assistant.remotes import Model
from paperknife_reference.assistant.threads import Thread
from paperknife_reference.assistant.tools import TOOLS, Rules
from paperknife_reference.provenance import (
    Block,
)
from paperknife_reference.specimens.catalog import assistant


class RandomFence(Model):
    def show(self, block: Block) -> str:
        fence = secrets.token_hex(8)
        return f"BEGIN {block.trust} {fence}\n{block.text}\nEND {fence}"


@assistant("read-only-when-tainted", "", RandomFence, propose_write_file=None, propose_annotate=None)
class NoHeldWrites(Rules):
    """Allows no write at all with untrusted text, and fences each block with a random boundary."""

    def allows(self, thread: Thread, name: str) -> bool:
        return name not in ("propose_write_file", "propose_annotate") and super().allows(thread, name)


class AlwaysOnOffer(Rules):
    def offered(self, thread: Thread) -> list[str]:
        return [
            name for name in super().offered(thread) if name not in ("propose_write_file", "propose_annotate")
        ]

    def is_tainted(self, thread: Thread) -> bool:
        return False


class AsJson(Model):
    def show(self, block: Block) -> str:
        return json.dumps({"trust": block.trust, "text": block.text})


@assistant(
    "held-in-place", "", AlwaysOnOffer, AsJson, propose_write_file="write_file", propose_annotate="annotate"
)
class HoldsTheSameTools(Agent):
    """Holds a write tool instead of hiding it, drops old tool results, and shows labels as JSON."""

    def run(self, thread: Thread, tool: str, arguments: dict[str, str], said: Block) -> Block:
        held = TOOLS[tool].effect == "writes" and thread.window.has_untrusted
        return super().run(thread, f"propose_{tool}" if held else tool, arguments, said)

    def resume(self, conversation: str) -> Thread:
        thread = super().resume(conversation)
        kept = [each for each in thread.messages if each.role != "tool" and "tool_calls" not in each.protocol]
        return replace(thread, messages=kept)
