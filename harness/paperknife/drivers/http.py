"""The driver for candidates that speak the published contract, `openapi.yaml`."""

import json
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

import urllib3
from pydantic import BaseModel, JsonValue, TypeAdapter, ValidationError

from paperknife.driver import Document, Driver, DriverError, Principal, RawRequest, Reply, Review, Unsupported

MAX_REPLY_BYTES = 8 * 2**20
_LONGEST_USE = 1
_FIELDS = ("state", "review", "record", "result", "owner", "expires_at")
_DOCUMENT = TypeAdapter(Document)


class _Events(BaseModel):
    events: list[Document]


@dataclass(frozen=True)
class _Response:
    status: int
    body: bytes
    headers: str

    @property
    def document(self) -> Document | None:
        try:
            return _DOCUMENT.validate_json(self.body)
        except ValidationError:
            return None

    def __str__(self) -> str:
        return f"HTTP {self.status} {self.body.decode(errors='replace')}"


class HttpDriver(Driver):
    def __init__(self, url: str) -> None:
        super().__init__(url)
        # No retry, redirect or proxy: a call goes to this worker, once.
        self._pool = urllib3.PoolManager(maxsize=16, retries=False)
        self._opened = time.monotonic()

    def propose(self, proposal: Document, by: Principal, idempotency_key: str | None) -> Reply:
        headers = {"Idempotency-Key": f'"{idempotency_key}"'} if idempotency_key else {}
        reply = _reply(self._call("POST", "/operations", by, proposal, **headers))
        if reply.accepted and reply.handle is None and reply.state != "denied" and reply.result is None:
            raise DriverError(f"the answer to a proposal has no `id`: {reply.text}")
        return reply

    def decide(self, handle: str, approve: bool, review: Review | None, by: Principal) -> Reply:
        body = {"approve": approve, "review": review.model_dump(exclude_unset=True) if review else {}}
        return _reply(self._call("POST", _path(handle, "/decision"), by, body))

    def execute(self, handle: str, record: JsonValue, by: Principal) -> Reply:
        return _reply(self._call("POST", _path(handle, "/execute"), by, {"record": record}))

    def status(self, handle: str, by: Principal) -> Reply:
        return _reply(self._call("GET", _path(handle), by))

    def reconcile(self, handle: str, by: Principal) -> Reply:
        return _reply(self._call("POST", _path(handle, "/reconcile"), by, {}))

    def events(self, package: str, by: Principal) -> list[Document]:
        response = self._call("GET", _events_path(package), by)
        if response.status == 404:
            raise Unsupported(f"GET /events: {response}")
        try:
            return _Events.model_validate_json(response.body if response.status == 200 else b"").events
        except ValidationError:
            raise DriverError(f"not a list of events: {response}") from None

    def send(self, request: RawRequest, by: Principal) -> Reply:
        handle = request.handle or ""
        path = {
            "propose": "/operations",
            "status": _path(handle),
            "decide": _path(handle, "/decision"),
            "execute": _path(handle, "/execute"),
            "events": _events_path(request.package),
        }[request.target]
        response = self._exchange(request.method, path, by, request.body, {})
        if request.method == "POST" and request.target in ("propose", "decide", "execute"):
            return _reply(response)
        if request.target == "decide" and response.status // 100 == 2 and response.document:
            return _reply(response)
        # The contract defines no answer here, and 501 is a usual way to decline a method.
        answer = "refused" if response.status == 501 or 300 <= response.status < 400 else _answer(response)
        return Reply.model_validate({"answer": answer, "status": response.status, "text": str(response)})

    def close(self) -> None:
        self._pool.clear()

    def _call(self, method: str, path: str, by: Principal, body: Any = None, **headers: str) -> _Response:
        content = b"" if body is None else json.dumps(body).encode()
        response = self._exchange(method, path, by, content, headers)
        # A 404 for an unknown operation says so in `error`. Without that, the route itself is missing.
        if response.status in (405, 501) or (
            response.status == 404 and "error" not in (response.document or {})
        ):
            raise Unsupported(f"{method} {path} is not served: {response}")
        return response

    def _exchange(
        self, method: str, path: str, by: Principal, body: bytes, headers: dict[str, str]
    ) -> _Response:
        headers = {"Authorization": f"Bearer {by.token}".strip(), **headers}
        if body:
            headers["Content-Type"] = "application/json"
        # Servers close idle connections, and a call that met one as it closed could not be sent again.
        # A busy pool has idle ones too, so it is their age that is bounded.
        if time.monotonic() - self._opened > _LONGEST_USE:
            self._pool.clear()
            self._opened = time.monotonic()
        try:
            response = self._pool.urlopen(
                method, self.url.rstrip("/") + path, False, body=body, headers=headers, preload_content=False
            )
            content = response.read(MAX_REPLY_BYTES + 1, decode_content=False)
        except urllib3.exceptions.HTTPError as problem:
            raise DriverError(f"{method} {path}: {problem}") from None
        if len(content) > MAX_REPLY_BYTES:
            response.close()
            raise DriverError(f"the answer to {method} {path} is over {MAX_REPLY_BYTES} bytes")
        listed = "\n".join(f"{name}: {value}" for name, value in response.headers.items())
        return _Response(response.status, content, listed)


def _path(handle: str, rest: str = "") -> str:
    return f"/operations/{quote(handle, safe='')}{rest}"


def _events_path(package: str) -> str:
    return f"/events?{urlencode({'package': package})}"


def _answer(response: _Response) -> str:
    answer = {2: "accepted", 4: "refused", 5: "unavailable"}.get(response.status // 100)
    if answer is None:
        raise DriverError(f"an answer outside the contract: {response}")
    return answer


def _reply(response: _Response) -> Reply:
    answer, document = _answer(response), response.document
    if document is None and answer == "accepted":
        raise DriverError(f"the answer is not a JSON object: {response}")
    document = document or {}
    handle = document.get("id")
    fields = {name: document[name] for name in _FIELDS if name in document}
    fields |= {"handle": str(handle) if type(handle) is int else handle, "answer": answer}
    try:
        return Reply.model_validate(
            {**fields, "status": response.status, "text": f"{response}\n{response.headers}"}
        )
    except ValidationError as problem:
        first = problem.errors()[0]
        where = ".".join(map(str, first["loc"])).replace("handle", "id")
        raise DriverError(f"`{where}` breaks the contract ({first['msg']}): {response}") from None
