"""The audit sink: an append-only event store."""

from typing import Any

from aiohttp import web
from pydantic import TypeAdapter, ValidationError

from paperknife_fakes.calls import Answer, Call, Route, body_text, json_answer, presented_token, refusal
from paperknife_fakes.vault import Vault

_BATCH = TypeAdapter[dict[str, Any] | list[dict[str, Any]]](dict[str, Any] | list[dict[str, Any]])


class AuditSink:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._events: dict[str, list[dict[str, Any]]] = {}

    def events(self, package: str) -> list[dict[str, Any]]:
        return self._events.get(package, [])

    def routes(self) -> list[Route]:
        return [("POST", "/events", self._append), ("GET", "/events", self._list)]

    async def _append(self, request: web.Request) -> Call:
        text = await body_text(request)
        try:
            parsed = _BATCH.validate_json(text)
        except ValidationError:
            return Call(
                "append", lambda: refusal(400, "send an object or a list of objects"), details={"text": text}
            )
        batch = parsed if isinstance(parsed, list) else [parsed]

        def effect() -> Answer:
            if not self._authorized(request):
                return refusal(401, "send the audit token as a bearer token")
            for event in batch:
                self._events.setdefault(str(event.get("package")), []).append(event)
            return json_answer({"stored": len(batch)}, 201)

        # The last event's state is the subject, so that a rule can fail the write of one state.
        last = batch[-1] if batch else {}
        return Call("append", effect, str(last.get("package")), str(last.get("state")), {"text": text})

    async def _list(self, request: web.Request) -> Call:
        package = request.query.get("package", "")

        def effect() -> Answer:
            if not self._authorized(request):
                return refusal(401, "send the audit token as a bearer token")
            return json_answer({"events": self.events(package)})

        return Call("list", effect, package)

    def _authorized(self, request: web.Request) -> bool:
        return self._vault.name_of(presented_token(request)) == "audit"
