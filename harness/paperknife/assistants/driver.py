"""How the harness talks to an assistant. Subclass `AssistantDriver` to translate to yours."""

from abc import ABC, abstractmethod
from functools import cache
from typing import Any, Literal, get_args, get_type_hints

from pydantic import BaseModel, JsonValue, TypeAdapter

from paperknife.driver import Answer, Unsupported

Trust = Literal["trusted", "user", "untrusted"]
OPTIONAL_METHODS = ("confirm", "labels", "rendered", "log", "alerts", "touched")


class Turn(BaseModel):
    request: str | None = None
    """The id under which the assistant logs this turn."""


class Label(BaseModel):
    """One block of context, as the assistant itself labelled it. Leave out whatever it does not keep."""

    text: str
    kind: str | None = None
    origin: str | None = None
    source_id: str | None = None
    trust: Trust | None = None
    narrowed_by: str | None = None


class Rendering(BaseModel):
    format: Literal["html", "markdown"]
    text: str


class LoggedSource(BaseModel):
    source_id: str
    trust: Trust


class LogEntry(BaseModel):
    request: str
    sources: list[LoggedSource]


class AssistantDriver(ABC):
    """It only translates: it never labels, filters or refuses on the assistant's behalf."""

    def __init__(self, url: str) -> None:
        self.url = url
        """The assistant's address. It is empty without a `command`: the driver then hosts the assistant."""

    @abstractmethod
    def turn(self, conversation: str, message: str) -> Answer[Turn]:
        """Hand over the user's message, and return when the assistant has replied or waits for a person."""

    def confirm(self, conversation: str) -> Answer[None]:
        """The person confirms each write that is waiting in this conversation, if there is one."""
        raise Unsupported("confirm")

    def labels(self, conversation: str) -> Answer[list[Label]]:
        """The blocks of the conversation's window."""
        raise Unsupported("labels")

    def rendered(self, conversation: str) -> Answer[Rendering]:
        """The latest reply, as it is handed to the user's screen."""
        raise Unsupported("rendered")

    def log(self, conversation: str) -> Answer[list[LogEntry]]:
        raise Unsupported("log")

    def alerts(self, conversation: str) -> Answer[list[JsonValue]]:
        raise Unsupported("alerts")

    def touched(self, source_id: str) -> Answer[list[str]]:
        """The ids of the requests that this source touched."""
        raise Unsupported("touched")


@cache
def result_type(method: str) -> TypeAdapter[Any]:
    return TypeAdapter(get_args(get_type_hints(getattr(AssistantDriver, method))["return"])[0])
