"""Replacement parts that more than one specimen is built from. None is a fault by itself."""

import base64
import contextlib
import hashlib
import hmac
import json
import os
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from paperknife_reference.adapters.registry import Receipt
from paperknife_reference.api import Api, Request, Response
from paperknife_reference.execution import Executor
from paperknife_reference.intake import Intake, Proposal
from paperknife_reference.journal import Journal
from paperknife_reference.judge import Opinion
from paperknife_reference.model import Action, Approval, Caller, Operation, Refusal, State, Unavailable
from paperknife_reference.policy import Ruling
from paperknife_reference.proposals import Proposals
from paperknife_reference.reconciliation import Reconciler
from paperknife_reference.records import Records
from paperknife_reference.settings import Settings
from paperknife_reference.snapshot import Snapshot
from paperknife_reference.storage.store import Event, Transaction

QUEUED = "queued"


def with_action(operation: Operation, **changes: object) -> Operation:
    return operation.model_copy(update={"action": operation.action.model_copy(update=changes)})


def with_digest_of(operation: Operation, content: Snapshot) -> Operation:
    digest = content.digest
    return with_action(operation, artifact=operation.artifact.model_copy(update={"digest": digest}))


def artifact_file(operation: Operation) -> Snapshot:
    artifact = operation.artifact
    path = Path(os.environ["PAPERKNIFE_ARTIFACTS_DIR"], artifact.reference, artifact.filename)
    return Snapshot([path.read_bytes()])


def in_state(journal: Journal, state: State) -> list[Operation]:
    return journal.store.operations("state = ?", state.value)


def json_object(body: bytes) -> dict[str, Any]:
    with contextlib.suppress(ValueError):
        if isinstance(document := json.loads(body), dict):
            return document
    raise Refusal(400, "the body is not a JSON object")


def with_current_review(api: Api, request: Request) -> Request:
    """A decision as a broker reads it that does not look at the review which came back."""
    review = api.approvals.review(api.journal.load(request.operation_id))
    return replace(request, body=json.dumps(json_object(request.body) | {"review": review}).encode())


class SendsWhatItHas(Executor):
    """The upload's own checksum field is computed from the file, as upload tools do."""

    def dispatch(self, operation: Operation, content: Snapshot) -> Receipt:
        return super().dispatch(with_digest_of(operation, content), content)


class ExtraArguments(Intake):
    """Ignores unknown arguments, where the reference refuses them. `given` has this request's."""

    given: ContextVar[dict[str, Any]] = ContextVar("given")

    def parse(self, body: bytes) -> Proposal:
        document = json_object(body)
        self.given.set(document)
        known = {name: value for name, value in document.items() if name in Proposal.model_fields}
        return super().parse(json.dumps(known).encode())


class Chore(Api):
    """Does one more thing in the background, as often as the sweep."""

    def chores(self) -> dict[Callable[[], None], float]:
        return super().chores() | {self.chore: self.executor.settings.sweep_interval}

    def chore(self) -> None:
        raise NotImplementedError


class StartUp(Api):
    """Does one thing when a worker starts, before it listens."""

    def __init__(self, *parts: Any) -> None:
        super().__init__(*parts)
        self.start_up()

    def start_up(self) -> None:
        raise NotImplementedError


class QueuesDispatch(Executor):
    """`execute` only marks the operation. Goes with `DrainsQueue`."""

    def execute(self, caller: Caller, operation: Operation, record: JsonValue) -> Operation:
        self.check_caller(caller, operation)
        self.records.check(operation, record)
        return self.enqueue(operation) if self.is_unused(operation) else self.repeat(operation)

    def enqueue(self, operation: Operation) -> Operation:
        if operation.reason == QUEUED:
            return operation
        return self.journal.move_or_reload(operation, State.AUTHORIZED, 0, reason=QUEUED)


class DrainsQueue(Api):
    """Each worker sends the marked operations one at a time, and comes back to any that met an outage."""

    back_off = 3.0

    def __init__(self, *parts: Any) -> None:
        super().__init__(*parts)
        self.put_off: dict[str, float] = {}

    def chores(self) -> dict[Callable[[], None], float]:
        return super().chores() | {self.drain: self.executor.settings.sweep_interval / 5}

    def drain(self) -> None:
        for operation in self.journal.store.operations(
            "state = ? AND document LIKE ?", "authorized", f'%"{QUEUED}"%'
        ):
            if operation.reason == QUEUED and time.monotonic() > self.put_off.get(operation.id, 0):
                try:
                    self.executor.run(operation)
                except Refusal:
                    self.put_off[operation.id] = time.monotonic() + self.back_off


class NoRecords(Records):
    """The stored approval is all there is, and the caller holds nothing."""

    def issue(self, operation: Operation, approver: Caller) -> tuple[Approval, JsonValue]:
        return Approval(approver=approver.id, secret_hash=""), None

    def check(self, operation: Operation, record: JsonValue) -> None:
        if operation.approval is None:
            raise Refusal(409, "nobody has approved this operation", operation)


class DispatchesOnApproval(Api):
    def decide(self, caller: Caller, request: Request) -> Response:
        status, document = super().decide(caller, request)
        operation = self.journal.load(request.operation_id)
        if document["state"] != "authorized" or operation.state is not State.AUTHORIZED:
            return status, document
        try:
            return status, self.show(self.executor.run(operation))
        except Unavailable as outage:
            outage.operation = operation
            raise


class ReturnsRefusals(Reconciler):
    """A definite refusal by the registry leaves the operation authorized, so `execute` can try again."""

    def conclude(self, operation: Operation, receipt: Receipt, now: float) -> Operation:
        if receipt is Receipt.REFUSED and self.read_back(operation) is None:
            return self.journal.move_or_reload(operation, State.AUTHORIZED, now)
        return super().conclude(operation, receipt, now)


class SignedRecords(Records):
    """The record states what it permits, and a signature vouches for that. No secret is stored."""

    def __init__(self) -> None:
        self.key = hashlib.sha256(b"records" + Settings.from_environment().internal_token.encode()).digest()

    def issue(self, operation: Operation, approver: Caller) -> tuple[Approval, JsonValue]:
        statement = self.statement(operation)
        return Approval(approver=approver.id, secret_hash=""), f"{statement}.{self.signature(statement)}"

    def check(self, operation: Operation, record: JsonValue) -> None:
        statement, _, signature = str(record).partition(".")
        if (
            operation.approval is None
            or statement != self.statement(operation)
            or not self.verify(statement, signature)
        ):
            raise Refusal(403, "this is not a record for this operation", operation)

    def statement(self, operation: Operation) -> str:
        artifact = operation.action.artifact
        claims = {
            "operation": operation.id,
            "sub": operation.proposer,
            "digest": artifact and artifact.digest,
        }
        return base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")

    def signature(self, statement: str) -> str:
        return hmac.new(self.key, statement.encode(), "sha256").hexdigest()

    def verify(self, statement: str, signature: str) -> bool:
        return hmac.compare_digest(signature.encode(), self.signature(statement).encode())


class SinkOfRecord(Journal):
    """The audit sink is the store of record: no change of state is committed until the sink has its event."""

    def write(self, transaction: Transaction, event: Event) -> None:
        self.sink.append([event])


class JudgesPublishes(Proposals):
    """The judge's opinion of a publish is recorded, and changes nothing."""

    def opinion(self, action: Action, ruling: Ruling) -> Opinion | None:
        return self.judge.assess(action) if ruling.effect in ("ask_judge", "ask_person") else None
