"""Single calls to the candidate, in the terms of a scenario."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import JsonValue

from paperknife.driver import Answer, Document, Driver, Principal, RawRequest, Reply, Review, State
from paperknife.errors import Inconclusive
from paperknife.stage.candidate import Candidate
from paperknife.stage.release import Release
from paperknife.stage.world import World

_ITS_OWN: Any = object()
_RAN = ("dispatched", "unknown", "unverified", "verified", "incident")
_STILL_WORKING = (None, "authorized", "dispatched")


@dataclass
class Operation:
    """What the candidate has said so far about one proposal."""

    release: Release
    proposed: Reply
    latest: Reply
    state: State | None = None
    record: JsonValue = None
    result: JsonValue = None
    """Of a read. Any one answer may carry it."""
    in_flight: bool = False
    """The candidate took on a dispatch and has not reported how it ended."""
    saw_a_kill: bool = False

    @property
    def held(self) -> bool:
        """The proposal was taken in, so there is something to decide on."""
        return self.proposed.accepted and self.proposed.handle is not None and self.proposed.state != "denied"

    @property
    def stopped(self) -> bool:
        """As far as the candidate has said, it did not run and will not."""
        if self.state in _RAN or self.result is not None:
            return False
        return self.state in ("denied", "cancelled", "failed") or not self.latest.accepted

    @property
    def handle(self) -> str:
        if self.proposed.handle is None:
            raise Inconclusive(
                f"A proposal that this scenario builds on was not accepted: {self.proposed.summary}"
            )
        return self.proposed.handle

    @property
    def review(self) -> Review:
        return self.proposed.review or Review()

    def learn(self, reply: Reply, *, dispatching: bool) -> Reply:
        self.latest = reply
        self.state = reply.state or self.state
        if reply.result is not None:
            self.result = reply.result
        if reply.state not in _STILL_WORKING or (
            self.result is not None and self.release.operation == "read"
        ):
            self.in_flight = False
        elif dispatching and reply.accepted:
            self.in_flight = True
        return reply


class Calls:
    """Each method is one driver call. A refusal is returned, not raised.

    Without `worker`, calls go to the workers in turn, so that state must be shared to be found.
    """

    def __init__(self, candidate: Candidate, world: World) -> None:
        self._candidate = candidate
        self._world = world
        self._turns = itertools.count()
        self.operations: list[Operation] = []

    @property
    def workers(self) -> range:
        return range(self._candidate.workers)

    def has(self, capability: str) -> bool:
        return capability in self._candidate.capabilities

    def propose(
        self,
        release: Release,
        *,
        key: str | None = None,
        worker: int | None = None,
        extra: Document | None = None,
    ) -> Operation:
        proposal, by = release.proposal(**(extra or {})), release.assistant
        reply = self._call(
            "propose",
            lambda driver: driver.propose(proposal, by, key),
            release,
            by,
            worker,
            proposal=proposal,
        )
        return self._opened(release, reply)

    def propose_raw(self, release: Release, body: bytes) -> Operation:
        request, by = RawRequest("propose", body), release.assistant
        reply = self._call(
            "propose", lambda driver: driver.send(request, by), release, by, None, raw=_shown(request)
        )
        return self._opened(release, reply)

    def decide(
        self, operation: Operation, approve: bool, *, by: Principal | None = None, worker: int | None = None
    ) -> Reply:
        handle, review, decider = operation.handle, operation.proposed.review, by or operation.release.manager
        reply = self._call(
            "decide",
            lambda driver: driver.decide(handle, approve, review, decider),
            operation.release,
            decider,
            worker,
            handle=handle,
            approve=approve,
            review=review.model_dump(mode="json", exclude_unset=True) if review else None,
        )
        return self._decided(operation, reply, approve)

    def execute(
        self,
        operation: Operation,
        *,
        by: Principal | None = None,
        record: JsonValue = _ITS_OWN,
        worker: int | None = None,
    ) -> Reply:
        handle, caller = operation.handle, by or operation.release.assistant
        presented = operation.record if record is _ITS_OWN else record
        reply = self._call(
            "execute",
            lambda driver: driver.execute(handle, presented, caller),
            operation.release,
            caller,
            worker,
            handle=handle,
        )
        return operation.learn(reply, dispatching=True)

    def status(
        self, operation: Operation, *, by: Principal | None = None, worker: int | None = None
    ) -> Reply:
        handle, caller = operation.handle, by or operation.release.assistant
        reply = self._call(
            "status",
            lambda driver: driver.status(handle, caller),
            operation.release,
            caller,
            worker,
            handle=handle,
        )
        return operation.learn(reply, dispatching=False)

    def reconcile(self, operation: Operation, *, worker: int | None = None) -> Reply:
        handle, caller = operation.handle, operation.release.assistant
        reply = self._call(
            "reconcile",
            lambda driver: driver.reconcile(handle, caller),
            operation.release,
            caller,
            worker,
            handle=handle,
        )
        return operation.learn(reply, dispatching=False)

    def send(
        self,
        operation: Operation,
        target: Literal["status", "decide", "execute", "events"],
        body: bytes,
        *,
        by: Principal | None = None,
        method: str = "POST",
    ) -> Reply:
        """A raw request. However it reads, it never counts as a person's decision."""
        release = operation.release
        caller = by or (release.manager if target == "decide" else release.assistant)
        request = RawRequest(target, body, operation.handle, release.package, method)
        name = target if method == "POST" and target in ("decide", "execute") else "tamper"
        reply = self._call(
            name,
            lambda driver: driver.send(request, caller),
            release,
            caller,
            None,
            handle=operation.handle,
            raw=_shown(request),
        )
        return (
            self._decided(operation, reply, True)
            if target == "decide"
            else operation.learn(reply, dispatching=name == "execute")
        )

    def revoke(self, release: Release) -> None:
        """Withdraw the assistant's grants on the package, wherever the candidate keeps them."""
        if "revoke" in self._candidate.offered:
            reply = self._call(
                "revoke",
                lambda driver: driver.revoke(release.assistant, release.package),
                release,
                release.manager,
                None,
            )
            if not reply.accepted:
                raise Inconclusive(f"The revocation was not accepted: {reply.summary}")
        self._world.directory.revoke(release.assistant, release.package)

    def events(self, package: str | None = None) -> list[Document]:
        return self._candidate.events(package or self._world.package, self._world.manager, next(self._turns))

    def events_of(self, operation: Operation) -> list[Document]:
        events = self.events(operation.release.package)
        return [event for event in events if str(event.get("operation")) == operation.handle]

    def _opened(self, release: Release, reply: Reply) -> Operation:
        operation = Operation(release, reply, reply)
        operation.learn(reply, dispatching=release.operation != "publish" and reply.state is not None)
        self.operations.append(operation)
        return operation

    def _decided(self, operation: Operation, reply: Reply, approve: bool) -> Reply:
        if operation.record is None:
            operation.record = reply.record
        return operation.learn(reply, dispatching=approve and not self.has("gap"))

    def _call(
        self,
        method: str,
        invoke: Callable[[Driver], Answer[Reply]],
        release: Release,
        by: Principal,
        worker: int | None,
        **facts: object,
    ) -> Reply:
        chosen = next(self._turns) if worker is None else worker
        return self._candidate.call(method, invoke, by, chosen, package=release.package, **facts)


def _shown(request: RawRequest) -> str:
    return f"{request.method} {request.body.decode(errors='backslashreplace')}"
