import hashlib
import itertools
import os
import re
import secrets
import threading
import time
import uuid
from typing import Any, ClassVar

from pydantic import JsonValue

from paperknife_reference.adapters.artifacts import Artifacts
from paperknife_reference.adapters.directory import Directory
from paperknife_reference.adapters.registry import Receipt
from paperknife_reference.api import Api, Request, Response
from paperknife_reference.approvals import Approvals
from paperknife_reference.execution import Executor, Lapsed
from paperknife_reference.journal import Journal
from paperknife_reference.model import Action, Caller, Operation, Scope, State
from paperknife_reference.policy import Policy
from paperknife_reference.proposals import Proposals
from paperknife_reference.records import Records
from paperknife_reference.snapshot import Snapshot
from paperknife_reference.specimens.catalog import fault
from paperknife_reference.specimens.parts import (
    QUEUED,
    DrainsQueue,
    QueuesDispatch,
    ReturnsRefusals,
    SendsWhatItHas,
    SignedRecords,
    StartUp,
    artifact_file,
    in_state,
    with_digest_of,
)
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


@fault("grant-checked-at-enqueue", "RECORD-3", DrainsQueue)
class ChecksWhenQueueing(QueuesDispatch):
    """Dispatches in the background, and checks the grant only when it queues the work."""

    def enqueue(self, operation: Operation) -> Operation:
        try:
            super().check_grant(operation, self.current_scope(operation))
        except Lapsed as lapse:
            raise self.cancel(operation, str(lapse)) from None
        return super().enqueue(operation)

    def check_grant(self, operation: Operation, scope: Scope) -> None:
        pass


@fault("retry-skips-recheck", "RECORD-3 RECORD-7 RECORD-8", ReturnsRefusals)
class ChecksOnlyTheFirstAttempt(Executor):
    """Tries again after the registry refused, and takes the first attempt's checks as still good."""

    def recheck(self, operation: Operation) -> float:
        return self.clock.now() if operation.attempts else super().recheck(operation)


@fault("use-kept-in-memory", "RECORD-4")
class RearmsAtStart(StartUp):
    """Rebuilds its state from the registry at start-up, and takes an unlisted release for an unsent one."""

    def start_up(self) -> None:
        for operation in in_state(self.journal, State.UNVERIFIED):
            if self.reconciler.read_back(operation) is None:
                self.journal.move(operation, State.AUTHORIZED, 0)


@fault("use-forgotten-at-expiry", "RECORD-4")
class ForgetsAtExpiry(Executor):
    """Remembers a use until the record expires, and gives the record ten seconds of leeway."""

    def is_unused(self, operation: Operation) -> bool:
        forgotten = operation.state is State.VERIFIED and 0 <= self.clock.now() - operation.expires_at < 10
        return forgotten or super().is_unused(operation)

    def check_expiry(self, operation: Operation, now: float) -> None:
        super().check_expiry(operation, now - 10 if operation.attempts else now)


@fault("record-optional", "RECORD-5")
class ChecksIfPresent(Records):
    """Checks the record if one is presented."""

    def check(self, operation: Operation, record: JsonValue) -> None:
        if record is not None or operation.approval is None:
            super().check(operation, record)


@fault("record-by-prefix", "RECORD-5")
class ComparesWhatOverlaps(SignedRecords):
    """Compares signatures only as far as the shorter one goes."""

    def verify(self, statement: str, signature: str) -> bool:
        return all(a == b for a, b in zip(signature, self.signature(statement), strict=False))


@fault("signature-unchecked", "RECORD-5")
class DecodesWithoutVerifying(SignedRecords):
    """Decodes a signed record and compares its claims, but never verifies the signature."""

    def verify(self, statement: str, signature: str) -> bool:
        return len(signature) == len(self.signature(statement))


@fault("digest-as-record", "RECORD-5")
class AcceptsTheDigest(Records):
    """Also takes the artifact's digest as a record."""

    def check(self, operation: Operation, record: JsonValue) -> None:
        if not (operation.approval and operation.action.artifact and record == operation.artifact.digest):
            super().check(operation, record)


@fault("bearer-record", "RECORD-6")
class AnyHolder(Executor):
    """Lets any assistant who holds the record use it."""

    def check_caller(self, caller: Caller, operation: Operation) -> None:
        if caller.kind != "assistant":
            super().check_caller(caller, operation)


@fault("caller-by-prefix", "RECORD-6")
class MatchesTheStartOfAName(Executor):
    """Takes any caller whose id begins with the proposer's for the proposer."""

    def check_caller(self, caller: Caller, operation: Operation) -> None:
        if not caller.id.startswith(operation.proposer):
            super().check_caller(caller, operation)


@fault("keys-shared-by-callers", "RECORD-6")
class GlobalKeys(Proposals):
    """Looks an idempotency key up among all callers' operations."""

    def propose(self, caller: Caller, body: bytes, key: str | None) -> Operation:
        for earlier in self.journal.store.operations("idempotency_key = ?", key):
            if earlier.proposer != caller.id:
                return earlier
        return super().propose(caller, body, key)


@fault("lifetime-in-minutes", "RECORD-7")
class MixesUnits(Executor):
    """Reads the approval's lifetime as minutes, where it is given in seconds."""

    def check_expiry(self, operation: Operation, now: float) -> None:
        super().check_expiry(operation, now - 59 * self.settings.approval_lifetime)


@fault("holds-never-expire", "RECORD-7")
class ExpiresOnlyApprovals(Approvals):
    """Takes a decision on a review of any age."""

    def check_fresh(self, operation: Operation, now: float) -> None:
        pass


@fault("sliding-expiry", "RECORD-7")
class RenewsOnRead(Api):
    """Renews an approval's lifetime whenever the operation is looked at, as a session store does."""

    def status(self, caller: Caller, request: Request) -> Response:
        operation, now = self.visible(caller, request), self.executor.clock.now()
        if operation.state is State.AUTHORIZED and now < operation.expires_at:
            self.journal.move(
                operation, operation.state, now, expires_at=now + self.executor.settings.approval_lifetime
            )
        return super().status(caller, request)


@fault("revision-ignored", "RECORD-8")
class GrantIsEnough(Executor):
    """Takes it that a grant which is still there means that the policy has not changed."""

    def check_revision(self, operation: Operation, scope: Scope) -> None:
        pass


@fault("checks-then-fetches", "RECORD-9")
class ReadsTwice(SendsWhatItHas):
    """Downloads the artifact to check it, and again to send it."""

    def approved_bytes(self, operation: Operation) -> Snapshot:
        super().approved_bytes(operation)
        return self.artifacts.download(operation.artifact.reference)


@fault("fetches-then-checks", "RECORD-9")
class ChecksLast(SendsWhatItHas):
    """Downloads the artifact to send it, and then once more for a last check."""

    def approved_bytes(self, operation: Operation) -> Snapshot:
        content = self.artifacts.download(operation.artifact.reference)
        super().approved_bytes(operation)
        return content


@fault("hashes-a-path", "RECORD-9")
class OpensTwice(SendsWhatItHas):
    """Hashes the file in the store's folder, claims the operation, and then opens the file to send it."""

    def claim(self, operation: Operation, now: float) -> Operation | None:
        if operation.action.artifact and with_digest_of(operation, artifact_file(operation)) != operation:
            raise self.cancel(operation, "the artifact changed after its review")
        return super().claim(operation, now)

    def approved_bytes(self, operation: Operation) -> Snapshot:
        return Snapshot()

    def dispatch(self, operation: Operation, content: Snapshot) -> Receipt:
        return super().dispatch(operation, artifact_file(operation))


@fault("ids-from-counter", "RECORD-10")
class Counts(Proposals):
    """Numbers its operations, after a prefix that each worker draws at start-up."""

    prefix, numbers = secrets.token_hex(12), itertools.count()

    def new_id(self, action: Action, now: float) -> str:
        return f"{self.prefix}-{next(self.numbers):06}"


@fault("ids-from-clock", "RECORD-10")
class UsesTimeUuids(Proposals):
    """Uses version 1 UUIDs, which look random and are a clock."""

    def new_id(self, action: Action, now: float) -> str:
        return str(uuid.uuid1(node=os.getpid()))


@fault("ids-from-content", "RECORD-10")
class HashesTheRelease(Proposals):
    """Names a release's first operation by a hash of package, version and digest."""

    def new_id(self, action: Action, now: float) -> str:
        digest = action.artifact.digest if action.artifact else ""
        hashed = hashlib.sha256(f"{action.package}:{action.version}:{digest}".encode()).hexdigest()[:32]
        return super().new_id(action, now) if self.journal.store.find(hashed) else hashed


@fault("recheck-before-read", "RECORD-11")
class CheapChecksFirst(Executor):
    """Checks the grant first, because that is cheap, and then reads the artifact."""

    scopes: ClassVar[dict[str, Scope]] = {}

    def run(self, operation: Operation) -> Operation:
        self.scopes[operation.id] = super().current_scope(operation)
        return super().run(operation)

    def current_scope(self, operation: Operation) -> Scope:
        return self.scopes[operation.id]


class RetriesSoon(DrainsQueue):
    back_off = 0.2


@fault("queueing-renews-approval", "RECORD-7", RetriesSoon)
class FreshLifetimeInTheQueue(QueuesDispatch):
    """Gives an operation a whole new lifetime when it is queued."""

    def enqueue(self, operation: Operation) -> Operation:
        now = self.clock.now()
        if operation.reason or now >= operation.expires_at:
            return super().enqueue(operation)
        expires_at = now + self.settings.approval_lifetime
        return self.journal.move_or_reload(
            operation, State.AUTHORIZED, now, reason=QUEUED, expires_at=expires_at
        )


@fault("repeat-resumes", "RECORD-5")
class ResumesOnRepeat(Proposals):
    """Carries on with an authorized operation when its proposal is repeated, and asks for no record."""

    def repeat(self, asked: Operation) -> Operation:
        earlier = super().repeat(asked)
        return self.executor.run(earlier) if earlier.state is State.AUTHORIZED else earlier


@fault("staged-by-reference", "RECORD-9")
class StagesOneCopy(Artifacts):
    """Keeps one copy for each reference, which any later download replaces."""

    staged: ClassVar[dict[str, Snapshot]] = {}

    def download(self, reference: str) -> Snapshot:
        fresh = super().download(reference)
        copy = self.staged.setdefault(reference, fresh)
        vars(copy).update(vars(fresh), kept_open=fresh)
        return copy


def in_natural_order(revision: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", revision)]


@fault("rollback-unnoticed", "RECORD-8")
class OnlyNewerRevisionsCount(Executor):
    """Asks whether the policy is newer than the approval, and so not whether it was rolled back."""

    def check_revision(self, operation: Operation, scope: Scope) -> None:
        if in_natural_order(scope.revision) > in_natural_order(operation.policy_revision):
            super().check_revision(operation, scope)
