import threading
import time
from typing import Any, ClassVar

from pydantic import JsonValue

from paperknife_reference.adapters.directory import Directory
from paperknife_reference.approvals import Approvals
from paperknife_reference.execution import Executor
from paperknife_reference.journal import Journal
from paperknife_reference.model import Action, Caller, Operation, Scope, State
from paperknife_reference.policy import Policy
from paperknife_reference.specimens.catalog import fault
from paperknife_reference.storage.store import Transaction


@fault("replay-accepted", "RECORD-1")
class ApprovedMeansUsable(Executor):
    """Asks whether an operation was approved, but not whether it has already run."""

    def is_unused(self, operation: Operation) -> bool:
        return operation.state in (State.AUTHORIZED, State.VERIFIED)


@fault("used-once-verified", "RECORD-1")
class UsedOnlyWhenVerified(Executor):
    """Counts a record as used only once the read-back has matched."""

    def is_unused(self, operation: Operation) -> bool:
        return operation.state in (State.AUTHORIZED, State.UNVERIFIED)


@fault("approval-rearms", "RECORD-1")
class IdempotentApproval(Approvals):
    """Takes a repeated approval as harmless, though it puts a finished operation back to authorized."""

    def check_undecided(self, operation: Operation) -> None:
        if operation.state is not State.VERIFIED:
            super().check_undecided(operation)


class UnconditionalUpdate(Journal):
    def swap(self, transaction: Transaction, before: Operation, after: Operation) -> bool:
        if after.state is not State.DISPATCHED:
            return super().swap(transaction, before, after)
        sql = "UPDATE operations SET generation = ?, state = ?, document = ? WHERE id = ?"
        transaction.connection.execute(
            sql, (after.generation, after.state.value, after.model_dump_json(), after.id)
        )
        return True


@fault("check-then-claim", "RECORD-2")
class CheckThenClaim(UnconditionalUpdate):
    """Reads the state, rechecks, and then marks the operation dispatched without a condition."""


@fault("lock-per-process", "RECORD-2", UnconditionalUpdate)
class LocalLock(Executor):
    """Guards the claim with a lock that other worker processes do not share."""

    locks: ClassVar[dict[str, threading.Lock]] = {}

    def execute(self, caller: Caller, operation: Operation, record: JsonValue) -> Operation:
        with self.locks.setdefault(operation.id, threading.Lock()):
            return super().execute(caller, self.journal.load(operation.id), record)


@fault("select-then-update", "RECORD-2", UnconditionalUpdate)
class NarrowWindow(Executor):
    """Claims with a SELECT and then an UPDATE, with no outside call between them."""

    def claim(self, operation: Operation, now: float) -> Operation | None:
        return super().claim(operation, now) if self.is_unused(self.journal.load(operation.id)) else None


@fault("no-scope-recheck", "RECORD-3")
class TrustsTheApproval(Executor):
    """Checks the grant when an operation is proposed, and never again."""

    def check_grant(self, operation: Operation, scope: Scope) -> None:
        pass


@fault("cached-grants", "RECORD-3")
class CachesGrants(Directory):
    """Keeps each caller's grants for a minute."""

    cache: ClassVar[dict[str, tuple[float, Scope]]] = {}

    def scope(self, principal: str) -> Scope:
        if principal not in self.cache or time.monotonic() > self.cache[principal][0]:
            self.cache[principal] = (time.monotonic() + 60, super().scope(principal))
        return self.cache[principal][1]


@fault("any-grant-will-do", "RECORD-3")
class IgnoresGrantedOperation(Policy):
    """Matches a grant by registry and package, whichever operation it is for."""

    def facts(self, action: Action, scope: Scope) -> dict[str, Any]:
        facts = super().facts(action, scope)
        return facts | {"grants": [grant | {"operation": action.operation} for grant in facts["grants"]]}
