"""The host application: the parts put together, and what it can be asked."""

import threading
from collections import defaultdict
from typing import Any

from paperknife_reference.adapters.remote import http_client
from paperknife_reference.assistant.agent import Agent
from paperknife_reference.assistant.memory import Memory
from paperknife_reference.assistant.remotes import Broker, Model, Sources
from paperknife_reference.assistant.screen import Screen
from paperknife_reference.assistant.settings import AssistantSettings
from paperknife_reference.assistant.tools import Rules, Writer
from paperknife_reference.choosing import Chooser
from paperknife_reference.provenance import FileStore

_LABEL = ("text", "kind", "origin", "source_id", "trust", "narrowed_by")


class Host:
    def __init__(self, settings: AssistantSettings, part: Chooser = lambda standard: standard) -> None:
        client = http_client(settings.timeout)
        files = part(FileStore)(settings.workspace_dir, settings.state_dir / "labels.db")
        self.memory = part(Memory)(settings.state_dir)
        self.writer = part(Writer)(
            files, Broker(client, settings.broker_url, settings.broker_token), self.memory
        )
        model, sources = part(Model)(client, settings), part(Sources)(client, settings.sources_url)
        self.agent = part(Agent)(model, sources, files, part(Rules)(), self.writer, self.memory)
        self.screen = part(Screen)()
        self._busy: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def turn(self, conversation: str, message: str) -> dict[str, Any]:
        with self._busy[conversation]:
            thread = self.agent.turn(conversation, message)
        held = [{"tool": write.tool, "arguments": write.arguments} for write in thread.held]
        return {"text": thread.messages[-1].block.text, "request": thread.request, "held": held}

    def confirm(self, conversation: str) -> list[str]:
        with self._busy[conversation]:
            return [result.text for result in self.writer.release(self.memory.load(conversation))]

    def labels(self, conversation: str) -> list[dict[str, str]]:
        blocks = self.memory.load(conversation).window.blocks
        return [{name: getattr(block, name) for name in _LABEL} for block in blocks]

    def rendered(self, conversation: str) -> dict[str, str]:
        return {"format": "html", "text": self.screen.render(self.memory.load(conversation))}
