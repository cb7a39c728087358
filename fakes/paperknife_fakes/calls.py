"""How a fake describes a request, apart from carrying it out."""

import base64
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

from paperknife_fakes.content import Content
from paperknife_fakes.wheels import Wheel


@dataclass
class Answer:
    status: int = 200
    body: bytes = b""
    content_type: str = "text/plain"
    headers: dict[str, str] = field(default_factory=dict)
    reason: str | None = None
    shown: list[str] = field(default_factory=list)
    """Digests of the files that this answer reveals, as evidence of what a caller could know."""
    file: Content | None = None
    """In place of `body`."""
    breaks_off: bool = False


@dataclass
class Call:
    """A parsed request. Nothing changes until the gate runs `effect`."""

    action: str
    effect: Callable[[], Answer | Awaitable[Answer]]
    package: str | None = None
    subject: str | None = None
    details: dict[str, Any] = field(default_factory=dict)

    async def carry_out(self) -> Answer:
        answer = self.effect()
        return answer if isinstance(answer, Answer) else await answer


Parser = Callable[[web.Request], Awaitable[Call]]
Route = tuple[str, str, Parser]


def json_answer(document: object, status: int = 200) -> Answer:
    return Answer(status, json.dumps(document).encode(), "application/json")


def wheel_answer(wheel: Wheel, headers: dict[str, str]) -> Answer:
    return Answer(200, b"", "application/octet-stream", headers, shown=[wheel.digest], file=wheel.content)


def refusal(status: int, message: str) -> Answer:
    return json_answer({"error": message}, status)


def presented_token(request: web.Request) -> str:
    """The bearer token, or the password of a Basic header."""
    scheme, _, value = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return value.strip()
    try:
        return base64.b64decode(value).decode("latin-1").partition(":")[2]
    except ValueError:
        return ""


async def body_text(request: web.Request) -> str:
    return (await request.read()).decode(errors="replace")
