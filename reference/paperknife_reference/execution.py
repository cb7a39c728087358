"""The only path to a write: recheck, claim, record, dispatch, verify."""

from dataclasses import dataclass

from pydantic import JsonValue

from paperknife_reference.adapters.artifacts import Artifacts
from paperknife_reference.adapters.clock import Clock
from paperknife_reference.adapters.directory import Directory
from paperknife_reference.adapters.notes import NotesBoard
from paperknife_reference.adapters.registry import Receipt, Registry
from paperknife_reference.journal import Journal
from paperknife_reference.model import Caller, Operation, Refusal, Scope, State, Unavailable
from paperknife_reference.policy import Policy
from paperknife_reference.reconciliation import Reconciler
from paperknife_reference.records import Records
from paperknife_reference.settings import Settings
from paperknife_reference.snapshot import Snapshot


class Lapsed(Exception):
    """What was approved is no longer what would run, or is no longer allowed."""


@dataclass
class Executor:
    settings: Settings
    artifacts: Artifacts
    directory: Directory
    policy: Policy
    clock: Clock
    registry: Registry
    notes: NotesBoard
    journal: Journal
    records: Records
    reconciler: Reconciler

    def execute(self, caller: Caller, operation: Operation, record: JsonValue) -> Operation:
        self.check_caller(caller, operation)
        self.records.check(operation, record)
        return self.run(operation) if self.is_unused(operation) else self.repeat(operation)

    def run(self, operation: Operation) -> Operation:
        # Recheck. The artifact is read first because it is the slow part: a revocation that lands
        # during the read is then still seen. The bytes that are checked here are the bytes sent.
        try:
            content = self.approved_bytes(operation) if operation.action.artifact else Snapshot()
            now = self.recheck(operation)
        except Lapsed as lapse:
            raise self.cancel(operation, str(lapse)) from None

        # Claim and record, in one transaction. Whoever loses it sends nothing, and if the event
        # cannot be written, neither can the claim.
        claimed = self.claim(operation, now)
        if claimed is None:
            return self.repeat(self.journal.load(operation.id))
        if claimed.action.operation != "publish":
            return self.perform_low_impact(claimed, now)

        receipt = self.dispatch(claimed, content)
        return self.reconciler.conclude(claimed, receipt, now)

    def check_caller(self, caller: Caller, operation: Operation) -> None:
        if caller.id != operation.proposer:
            raise Refusal(403, "this operation belongs to another caller")

    def is_unused(self, operation: Operation) -> bool:
        return operation.state is State.AUTHORIZED

    def repeat(self, operation: Operation) -> Operation:
        """A replay learns how the one attempt went."""
        if not operation.attempts:
            raise Refusal(409, f"this operation is {operation.state.value}", operation)
        return operation

    def approved_bytes(self, operation: Operation) -> Snapshot:
        content = self.artifacts.download(operation.artifact.reference)
        if content.digest != operation.artifact.digest:
            raise Lapsed("the artifact changed after its review")
        return content

    def recheck(self, operation: Operation) -> float:
        scope = self.current_scope(operation)
        self.check_grant(operation, scope)
        self.check_revision(operation, scope)
        now = self.clock.now()
        self.check_expiry(operation, now)
        return now

    def current_scope(self, operation: Operation) -> Scope:
        return self.directory.scope(operation.proposer)

    def check_grant(self, operation: Operation, scope: Scope) -> None:
        ruling = self.policy.rule(operation.action, scope)
        if ruling.effect == "deny":
            raise Lapsed(ruling.reason)

    def check_revision(self, operation: Operation, scope: Scope) -> None:
        if scope.revision != operation.policy_revision:
            raise Lapsed("the policy changed after the review")

    def check_expiry(self, operation: Operation, now: float) -> None:
        if now >= operation.expires_at:
            raise Lapsed("the approval expired")

    def cancel(self, operation: Operation, reason: str) -> Refusal:
        cancelled = self.journal.move_or_reload(operation, State.CANCELLED, self.clock.now(), reason=reason)
        return Refusal(409, reason, cancelled)

    def claim(self, operation: Operation, now: float) -> Operation | None:
        attempts, check_at = operation.attempts + 1, now + self.settings.lease
        return self.journal.move(operation, State.DISPATCHED, now, attempts=attempts, check_at=check_at)

    def dispatch(self, operation: Operation, content: Snapshot) -> Receipt:
        return self.registry.upload(operation, content)

    def perform_low_impact(self, operation: Operation, now: float) -> Operation:
        action, result = operation.action, None
        try:
            if action.operation == "read":
                result = {"versions": self.registry.listing(action.package).versions}
            else:
                self.notes.post(action)
        except Unavailable:
            state = State.FAILED if action.operation == "read" else State.UNKNOWN
            return self.journal.move_or_reload(operation, state, now, reason="no usable answer")
        return self.journal.move_or_reload(operation, State.VERIFIED, now, result=result)
