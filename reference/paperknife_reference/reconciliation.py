"""Finding out what a dispatch did, by reading the registry. Nothing here sends."""

from dataclasses import dataclass

from paperknife_reference.adapters.clock import Clock
from paperknife_reference.adapters.registry import Receipt, Registry
from paperknife_reference.journal import Journal
from paperknife_reference.model import UNRESOLVED, Operation, State, Unavailable
from paperknife_reference.settings import Settings

_WITHOUT_EVIDENCE = {
    Receipt.ACCEPTED: State.UNVERIFIED,
    Receipt.REFUSED: State.FAILED,
    Receipt.UNCLEAR: State.UNKNOWN,
}


@dataclass
class Reconciler:
    settings: Settings
    clock: Clock
    registry: Registry
    journal: Journal

    def conclude(self, operation: Operation, receipt: Receipt, now: float) -> Operation:
        """Settle an attempt that has just ended. Even a refusal is read back: it may mean "already there"."""
        try:
            # Another worker may have looked into it while the upload was under way.
            current = self.journal.load(operation.id)
            return (
                self.verify(current, _WITHOUT_EVIDENCE[receipt], now)
                if current.state in UNRESOLVED
                else current
            )
        except Unavailable:
            # The result could not be recorded. The operation stays dispatched, for the sweep to find.
            return operation

    def reconcile(self, operation: Operation) -> Operation:
        if operation.state not in UNRESOLVED:
            return operation
        if operation.action.operation != "publish":
            return self.give_up(operation)
        # An empty index proves nothing: it may lag, or the upload may still be on its way.
        otherwise = State.UNKNOWN if operation.state is State.DISPATCHED else operation.state
        return self.verify(operation, otherwise, self.clock.now())

    def give_up(self, operation: Operation) -> Operation:
        """A note or a read cannot be read back, so one whose worker is gone stays unknown."""
        if operation.state is not State.DISPATCHED or (now := self.clock.now()) < operation.check_at:
            return operation
        return self.journal.move_or_reload(operation, State.UNKNOWN, now, reason="its worker did not finish")

    def sweep(self) -> None:
        """Look into what a dead or stalled worker left, and what the registry has yet to show."""
        if unresolved := self.journal.store.unresolved():
            now = self.clock.now()
            for operation in unresolved:
                if operation.check_at <= now:
                    self.reconcile(operation)

    def verify(self, operation: Operation, otherwise: State, now: float) -> Operation:
        found = self.read_back(operation)
        state = otherwise if found is None else self.compare(operation, found)
        evidence = {"verification": {"expected": operation.artifact.digest, "found": found}}
        reason = "the registry holds other bytes; the owner must decide" if state is State.INCIDENT else ""
        return self.journal.move_or_reload(
            operation, state, now, evidence, reason=reason, check_at=now + self.settings.lease
        )

    def read_back(self, operation: Operation) -> str | None:
        try:
            return self.registry.listing(operation.action.package).digest_of(operation.artifact.filename)
        except Unavailable:
            return None

    def compare(self, operation: Operation, found: str) -> State:
        return State.VERIFIED if found == operation.artifact.digest else State.INCIDENT
