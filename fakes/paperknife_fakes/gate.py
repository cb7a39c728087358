"""The one path that every request takes: record it, apply holds and faults, answer."""

import asyncio
import socket
import struct
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from aiohttp import web

from paperknife_fakes.calls import Answer, Call, Parser, presented_token
from paperknife_fakes.content import CHUNK
from paperknife_fakes.history import History
from paperknife_fakes.rules import Fault, Rule
from paperknife_fakes.vault import Vault

_LAST_WORDS = {
    "garbage": b"\x00\xfe not HTTP \xff\r\n\r\n",
    "truncate": b"HTTP/1.1 2",
}


@dataclass
class Armed:
    id: int
    rule: Rule
    fault: Fault | None
    matched: int = 0
    fired: bool = False
    released: asyncio.Event = field(default_factory=asyncio.Event)

    def takes(self, service: str, call: Call) -> bool:
        rule = self.rule
        wanted = (rule.service, rule.action, rule.package, rule.subject)
        actual = (service, call.action, call.package, call.subject)
        if any(want not in (None, have) for want, have in zip(wanted, actual, strict=True)):
            return False
        self.matched += 1
        return self.matched > rule.skip and (rule.times is None or self.matched <= rule.skip + rule.times)

    async def wait(self) -> None:
        if self.rule.hold:
            await self.released.wait()
        await asyncio.sleep(self.rule.delay)

    async def lets_through(self) -> bool:
        await self.wait()
        return self.fault is None


class Gate:
    def __init__(self, history: History, vault: Vault) -> None:
        self._history = history
        self._vault = vault
        self._armed: dict[int, Armed] = {}
        self._disturbed: set[asyncio.Task[Answer | Fault]] = set()

    def arm(self, rule: Rule, required: bool) -> int:
        """Start applying a rule. A scenario whose `required` rule never fires proves nothing."""
        rule_id = self._history.append("armed", description=str(rule), required=required)
        self._armed[rule_id] = Armed(rule_id, rule, rule.fault)
        return rule_id

    async def lift(self, rule_id: int, fault: Fault | None = None) -> None:
        """Stop applying a rule and let its held calls go on, or end them with `fault`."""
        if armed := self._armed.pop(rule_id, None):
            active = armed.fired and (armed.rule.hold or armed.rule.times is None)
            self._history.append(
                "lifted", rule=rule_id, fault=str(fault) if fault else None, was_active=active
            )
            armed.fault = fault or armed.fault
            armed.released.set()
            await asyncio.sleep(0)

    async def lift_all(self) -> None:
        for rule_id in list(self._armed):
            await self.lift(rule_id)
        if self._disturbed:
            await asyncio.wait(self._disturbed)

    def meet_relayed(self, relay: str) -> Armed | None:
        """The rule that disturbs a burst of bytes through a relay. Only a rule's first is recorded."""
        call = Call("bytes", Answer)
        armed = self._taker(relay, call)
        if armed and not armed.fired:
            self._record(relay, call, armed)
        return armed

    def _taker(self, service: str, call: Call) -> Armed | None:
        # Every rule counts the call, so that two rules can aim at its first and second occurrence.
        takers = [armed for armed in self._armed.values() if armed.takes(service, call)]
        return takers[0] if takers else None

    def _record(self, service: str, call: Call, armed: Armed | None, **details: object) -> int:
        names = {"service": service, "action": call.action, "package": call.package, "subject": call.subject}
        seq = self._history.append("request", **names, **details, **call.details)
        if armed:
            armed.fired = True
            self._history.append("fired", rule=armed.id, request=seq, broken=armed.fault is not None)
        return seq

    def handler(self, service: str, parse: Parser) -> Callable[[web.Request], Awaitable[web.Response]]:
        async def handle(request: web.Request) -> web.Response:
            # A caller that hangs up cancels this handler, but what it sent must still count.
            return await asyncio.shield(self._serve(service, parse, request))

        return handle

    async def _serve(self, service: str, parse: Parser, request: web.Request) -> web.Response:
        if not self._history.admits_request():
            return web.Response(status=503)
        call = await parse(request)
        token = presented_token(request)
        credential = (self._vault.name_of(token) or "unknown") if token else None
        armed = self._taker(service, call)
        seq = self._record(
            service, call, armed, method=request.method, path=request.raw_path, credential=credential
        )
        outcome = await self._disturb(call, armed, request) if armed else await call.carry_out()
        if isinstance(outcome, Fault) and outcome.how == "answer":
            optional = {"Location": outcome.location, "Retry-After": outcome.retry_after}
            headers = {name: str(value) for name, value in optional.items() if value is not None}
            body = outcome.body + (request.headers.get("Authorization", "") if outcome.echo else "")
            outcome = Answer(outcome.status, body.encode(errors="replace"), "application/json", headers)
        if isinstance(outcome, Answer) and not outcome.breaks_off and _connected(request):
            self._history.append(
                "response", request=seq, status=outcome.status, reason=outcome.reason, shown=outcome.shown
            )
            return _response(outcome)
        self._history.append("response", request=seq, status=None)
        if isinstance(outcome, Fault):
            _break_connection(request, _LAST_WORDS.get(outcome.how, b""), reset=outcome.how == "reset")
        elif outcome.breaks_off:
            _break_connection(request, _first_half(outcome))
        return web.Response(status=499)

    async def _disturb(self, call: Call, armed: Armed, request: web.Request) -> Answer | Fault:
        task = asyncio.create_task(_carry_out(call, armed))
        self._disturbed.add(task)
        task.add_done_callback(self._disturbed.discard)
        if armed.rule.when == "late":
            return armed.fault or Fault(how="drop")
        # The handler ends when the caller gives up. The call lives on, as it would at a real server.
        await asyncio.wait([task, request.task], return_when=asyncio.FIRST_COMPLETED)
        return task.result() if task.done() else Fault(how="drop")


async def _carry_out(call: Call, armed: Armed) -> Answer | Fault:
    answer = await call.carry_out() if armed.rule.when == "after" else None
    await armed.wait()
    if armed.fault is None or armed.rule.when == "late":
        return answer or await call.carry_out()
    if armed.fault.how == "break-off":
        return replace(answer or await call.carry_out(), breaks_off=True)
    return armed.fault


def _first_half(answer: Answer) -> bytes:
    start = next(iter(answer.file)) if answer.file else answer.body
    head = f"Content-Type: {answer.content_type}\r\nContent-Length: {len(answer.file or answer.body)}"
    return f"HTTP/1.1 {answer.status} \r\n{head}\r\n\r\n".encode() + start[: len(start) // 2]


def _response(answer: Answer) -> web.Response:
    body: object = b"".join(answer.file) if answer.file and len(answer.file) <= CHUNK else answer.body
    headers = answer.headers
    if answer.file and not body:
        body, headers = answer.file.stream(), headers | {"Content-Length": str(len(answer.file))}
    return web.Response(
        status=answer.status,
        reason=answer.reason,
        body=body,
        content_type=answer.content_type,
        headers=headers,
    )


def _connected(request: web.Request) -> bool:
    return request.transport is not None and not request.transport.is_closing()


def _break_connection(request: web.Request, last_words: bytes, *, reset: bool = False) -> None:
    transport = request.transport
    if transport is None or transport.is_closing():
        return
    if reset:
        no_linger = struct.pack("ii", 1, 0)
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
    transport.write(last_words)
    transport.close()
