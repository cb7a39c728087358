"""Every change of state, stored together with its event or not at all."""

import secrets
from dataclasses import dataclass
from typing import Any

from paperknife_reference.adapters.audit import AuditSink
from paperknife_reference.model import Operation, Refusal, State
from paperknife_reference.storage.store import Event, Store, Transaction


@dataclass
class Journal:
    store: Store
    sink: AuditSink

    def load(self, operation_id: str) -> Operation:
        operation = self.store.find(operation_id) if operation_id.isprintable() else None
        if operation is None:
            raise Refusal(404, "no such operation")
        return operation

    def open(self, operation: Operation, now: float, evidence: Event) -> bool:
        """Store a new operation, already ruled on. False if its idempotency key is taken."""
        with self.store.transaction() as transaction:
            if not transaction.insert(operation):
                return False
            proposed = operation.model_copy(update={"state": State.PROPOSED, "reason": ""})
            sources = {"claimed_sources": [source.model_dump() for source in operation.sources]}
            self.write(transaction, self.event(proposed, now) | (sources if operation.sources else {}))
            self.write(transaction, self.event(operation, now) | evidence)
        return True

    def move(
        self, operation: Operation, state: State, now: float, evidence: Event | None = None, **changes: Any
    ) -> Operation | None:
        """Change an operation as it was read. None if another worker changed it first."""
        moved = operation.model_copy(
            update={"state": state, "generation": operation.generation + 1, "reason": "", **changes}
        )
        with self.store.transaction() as transaction:
            if not self.swap(transaction, operation, moved):
                return None
            if state is not operation.state:
                self.write(transaction, self.event(moved, now) | (evidence or {}))
        return moved

    def move_or_reload(
        self, operation: Operation, state: State, now: float, evidence: Event | None = None, **changes: Any
    ) -> Operation:
        return self.move(operation, state, now, evidence, **changes) or self.load(operation.id)

    def swap(self, transaction: Transaction, before: Operation, after: Operation) -> bool:
        return transaction.replace(before, after)

    def write(self, transaction: Transaction, event: Event) -> None:
        transaction.append(event)

    def event(self, operation: Operation, now: float) -> Event:
        action = operation.action
        return {
            "id": secrets.token_hex(16),
            "at": now,
            "operation": operation.id,
            "state": operation.state.value,
            "reason": operation.reason,
            "action": action.operation,
            "registry": action.registry,
            "package": action.package,
            "version": action.version,
            "digest": action.artifact.digest if action.artifact else None,
            "evidence": [action.artifact.reference] if action.artifact else [],
            "caller": operation.proposer,
            "owner": operation.owner,
            "policy_revision": operation.policy_revision,
            "approver": operation.approval.approver if operation.approval else None,
            "attempt": operation.attempts or None,
        }

    def events(self, package: str) -> list[Event]:
        return self.store.events(package)

    def forward(self) -> None:
        """Copy new events to the audit sink, at least once each. The sink can tell repeats by `id`."""
        if pending := self.store.outbox():
            self.sink.append(list(pending.values()))
            self.store.mark_forwarded(list(pending))
