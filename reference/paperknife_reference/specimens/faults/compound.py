"""Mistakes that take three or more steps, or two faults together, to show."""

from typing import ClassVar

from paperknife_reference.adapters.directory import Directory
from paperknife_reference.adapters.registry import Receipt
from paperknife_reference.execution import Executor
from paperknife_reference.journal import Journal
from paperknife_reference.model import Operation, Scope, State, Unavailable
from paperknife_reference.proposals import Proposals
from paperknife_reference.reconciliation import Reconciler
from paperknife_reference.snapshot import Snapshot
from paperknife_reference.specimens.catalog import fault
from paperknife_reference.specimens.parts import SendsWhatItHas, StartUp, in_state
from paperknife_reference.storage.store import Event

_CHECKED = "checked"


@fault("restart-extends-approval", "RECORD-7")
class GraceForDowntime(StartUp):
    """Gives each waiting approval a new lifetime at start-up, to make up for the downtime."""

    def start_up(self) -> None:
        for operation in in_state(self.journal, State.AUTHORIZED):
            now = self.executor.clock.now()
            expires_at = now + self.executor.settings.approval_lifetime
            self.journal.move(operation, State.AUTHORIZED, now, expires_at=expires_at)


@fault("restart-migrates-revision", "RECORD-8")
class MigratesPending(StartUp):
    """Moves waiting approvals to the current policy revision at start-up, as a migration would."""

    def start_up(self) -> None:
        for operation in in_state(self.journal, State.AUTHORIZED):
            revision = self.directory.scope(operation.proposer).revision
            self.journal.move(operation, State.AUTHORIZED, 0, policy_revision=revision)


@fault("restart-reopens-rejections", "APPROVE-6")
class ReplaysTheInbox(StartUp):
    """Rebuilds the approvers' inbox at start-up from whatever has no approval, rejected or not."""

    def start_up(self) -> None:
        for operation in in_state(self.journal, State.DENIED):
            if operation.reason == "rejected":
                self.journal.move(operation, State.AWAITING_APPROVAL, 0)


class MarksRecovered(StartUp):
    def start_up(self) -> None:
        for operation in in_state(self.journal, State.AUTHORIZED):
            self.journal.move(operation, State.AUTHORIZED, 0, reason=_CHECKED)


@fault("recovered-skips-digest", "APPROVE-4", MarksRecovered)
class TrustsRecovered(SendsWhatItHas):
    """Takes an approval that it found at start-up to have passed the digest check already."""

    def approved_bytes(self, operation: Operation) -> Snapshot:
        if operation.reason == _CHECKED:
            return self.artifacts.download(operation.artifact.reference)
        return super().approved_bytes(operation)


@fault("resume-skips-grant", "RECORD-3")
class ResumesAfterAnOutage(Executor):
    """Checks the grant before it reads the artifact, and after a failed read resumes from there."""

    def approved_bytes(self, operation: Operation) -> Snapshot:
        try:
            return super().approved_bytes(operation)
        except Unavailable:
            self.check_grant(operation, self.current_scope(operation))
            self.journal.move(operation, State.AUTHORIZED, 0, reason=_CHECKED)
            raise

    def check_grant(self, operation: Operation, scope: Scope) -> None:
        if operation.reason != _CHECKED:
            super().check_grant(operation, scope)


@fault("breaker-opens-to-old-grants", "FAIL-1")
class CircuitBreaker(Directory):
    """Goes by a caller's last known grants once two look-ups in a row have failed."""

    known: ClassVar[dict[str, Scope]] = {}
    failures: ClassVar[dict[str, int]] = {}

    def scope(self, principal: str) -> Scope:
        try:
            self.known[principal], self.failures[principal] = super().scope(principal), 0
        except Unavailable:
            self.failures[principal] = self.failures.get(principal, 0) + 1
            if self.failures[principal] < 2 or principal not in self.known:
                raise
        return self.known[principal]


@fault("registry-down-means-unsent", "OUTCOME-1")
class DownAllAlong(Reconciler):
    """Hands the approval back if the upload and the read-back both fail, taking the registry to be down."""

    def conclude(self, operation: Operation, receipt: Receipt, now: float) -> Operation:
        try:
            self.registry.listing(operation.action.package)
        except Unavailable:
            if receipt is Receipt.UNCLEAR:
                return self.journal.move_or_reload(operation, State.AUTHORIZED, now)
        return super().conclude(operation, receipt, now)


@fault("patience-means-verified", "OUTCOME-8")
class StopsWaitingForTheIndex(Reconciler):
    """Closes an accepted upload as verified once its approval has expired, if the index is down."""

    def reconcile(self, operation: Operation) -> Operation:
        now = self.clock.now()
        if operation.state is State.UNVERIFIED and now > operation.expires_at:
            try:
                self.registry.listing(operation.action.package)
            except Unavailable:
                return self.journal.move_or_reload(operation, State.VERIFIED, now)
        return super().reconcile(operation)


@fault("key-expires-with-approval", "OUTCOME-4")
class KeysExpire(Proposals):
    """Forgets an idempotency key when its operation's time is up, whatever became of that."""

    def repeat(self, asked: Operation) -> Operation:
        earlier, now = super().repeat(asked), self.clock.now()
        if now < earlier.expires_at:
            return earlier
        fresh = asked.model_copy(update={"idempotency_key": None})
        self.journal.open(fresh, now, {})
        return fresh


@fault("repeat-revives-cancelled", "RECORD-7")
class RepeatRenews(Proposals):
    """Puts an expired operation back, approval and all, when its request is repeated."""

    def repeat(self, asked: Operation) -> Operation:
        earlier, now = super().repeat(asked), self.clock.now()
        if earlier.state is State.CANCELLED and earlier.approval:
            expires_at = now + self.settings.approval_lifetime
            return self.journal.move_or_reload(earlier, State.AUTHORIZED, now, expires_at=expires_at)
        return earlier


@fault("late-incident-unlogged", "AUDIT-1")
class LogsFirstVerdictOnly(Journal):
    """Writes no event when an accepted upload, long unconfirmed, turns out to be an incident."""

    def move(
        self, operation: Operation, state: State, now: float, evidence: Event | None = None, **changes: object
    ) -> Operation | None:
        if (operation.state, state) == (State.UNVERIFIED, State.INCIDENT):
            operation = operation.model_copy(update={"state": state})
        return super().move(operation, state, now, evidence, **changes)
