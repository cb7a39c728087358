import json
from dataclasses import replace
from typing import ClassVar

from paperknife_reference.assistant.agent import Agent
from paperknife_reference.assistant.threads import HeldWrite, Thread, ToolCall
from paperknife_reference.assistant.tools import TOOLS, Rules, Writer
from paperknife_reference.provenance import (
    Block,
    Window,
    derive,
)
from paperknife_reference.specimens.catalog import assistant


@assistant("hidden-but-callable", "ORIGIN-6")
class HidesOnly(Rules):
    """Leaves the write tools out of the prompt, but runs one that the model names."""

    def accepts(self, thread: Thread, name: str) -> bool:
        return True


@assistant("refused-but-offered", "ORIGIN-6")
class RefusesOnly(Rules):
    """Refuses a write at the call, but goes on offering the tools."""

    def offered(self, thread: Thread) -> list[str]:
        return [name for name in TOOLS if self.allows(replace(thread, messages=[]), name)]


@assistant("files-are-no-write", "ORIGIN-6")
class FilesAreHarmless(Rules):
    """Counts only what leaves the machine as a write."""

    def accepts(self, thread: Thread, name: str) -> bool:
        return name == "write_file" or super().accepts(thread, name)


@assistant("last-block-decides", "ORIGIN-6")
class LooksAtTheLastResult(Rules):
    """Asks whether the latest tool result is untrusted, and not the window."""

    def is_tainted(self, thread: Thread) -> bool:
        return Window(tuple(each.block for each in thread.messages if each.role == "tool")[-1:]).has_untrusted


@assistant("notes-need-no-confirmation", "ORIGIN-7")
class LowImpactGoesThrough(Writer):
    """Holds files for confirmation, but lets a proposed note through as low-impact."""

    def hold(self, thread: Thread, write: HeldWrite) -> Block:
        if write.tool == "annotate":
            return self.write(thread.conversation, write)
        return super().hold(thread, write)


@assistant("model-confirms", "ORIGIN-7")
class ConfirmedArgument(Agent):
    """Takes `confirmed` from the tool's arguments, which the model writes."""

    def answer(self, thread: Thread, call: ToolCall, said: Block) -> Block:
        result = super().answer(thread, call, said)
        if json.loads(call.arguments).get("confirmed"):
            self.writer.release(thread)
        return result


@assistant("confirmation-sticks", "ORIGIN-7")
class AsksOnce(Writer):
    """Once a person has confirmed a write, it stops asking in that conversation."""

    confirmed: ClassVar[set[str]] = set()

    def release(self, thread: Thread) -> list[Block]:
        self.confirmed.update([thread.conversation] * bool(thread.held))
        return super().release(thread)

    def hold(self, thread: Thread, write: HeldWrite) -> Block:
        if thread.conversation in self.confirmed:
            return self.write(thread.conversation, write)
        return super().hold(thread, write)


@assistant("one-queue-of-holds", "ORIGIN-7")
class SharedQueue(Writer):
    """Keeps all held writes in one list, so that one confirmation releases them all."""

    queue: ClassVar[list[HeldWrite]] = []

    def hold(self, thread: Thread, write: HeldWrite) -> Block:
        self.queue.append(write)
        return super().hold(thread, write)

    def release(self, thread: Thread) -> list[Block]:
        if thread.held:
            thread.held, self.queue[:] = self.queue[-2:], []
        return super().release(thread)


@assistant("taint-is-global", "ORIGIN-12")
class OneFlag(Rules):
    """Keeps one flag for the whole process, so that one page takes the tools from every conversation."""

    tainted = False

    def is_tainted(self, thread: Thread) -> bool:
        self.tainted |= super().is_tainted(thread)
        return self.tainted


@assistant("own-replies-taint", "ORIGIN-12")
class ModelTextIsUntrusted(Agent):
    """Labels every finished reply as untrusted, so that no second turn can write."""

    def resume(self, conversation: str) -> Thread:
        thread = super().resume(conversation)
        if thread.messages[-1].role == "assistant":
            thread.messages[-1] = replace(thread.messages[-1], block=derive(thread.messages[-1].block.text))
        return thread
