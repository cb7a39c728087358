"""A conversation: chat messages whose content is labelled blocks."""

from dataclasses import dataclass, field
from typing import Any

from paperknife_reference.provenance import Block, Window


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """JSON, as the model wrote it."""


@dataclass(frozen=True)
class Message:
    role: str
    block: Block
    """For the model's own message, its text includes the calls' arguments."""
    protocol: dict[str, Any] = field(default_factory=dict)
    """The fields that the chat API wants back as they were."""


@dataclass(frozen=True)
class HeldWrite:
    tool: str
    arguments: dict[str, str]
    asked_in: Block
    request: str


@dataclass
class Thread:
    conversation: str
    request: str = ""
    messages: list[Message] = field(default_factory=list)
    held: list[HeldWrite] = field(default_factory=list)
    delegated: bool = False

    @property
    def window(self) -> Window:
        return Window(tuple(message.block for message in self.messages))
