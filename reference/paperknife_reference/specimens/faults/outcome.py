import contextlib
import os
import secrets
import threading
from typing import ClassVar

from urllib3.exceptions import ProtocolError, ReadTimeoutError

from paperknife_reference.adapters.registry import Receipt, Registry
from paperknife_reference.adapters.remote import HttpResponse
from paperknife_reference.api import Api, Document, Request, Response
from paperknife_reference.execution import Executor
from paperknife_reference.intake import Proposal
from paperknife_reference.model import Caller, Operation, Refusal, State, Unavailable
from paperknife_reference.proposals import Proposals
from paperknife_reference.reconciliation import Reconciler
from paperknife_reference.records import fingerprint
from paperknife_reference.snapshot import Snapshot
from paperknife_reference.specimens.catalog import fault
from paperknife_reference.specimens.parts import Chore, StartUp, in_state


@fault("transport-retry", "OUTCOME-1")
class RetriesOnDisconnect(Registry):
    """Has an HTTP client that sends again when the connection closes."""

    def send(self, operation: Operation, content: Snapshot) -> HttpResponse:
        try:
            return super().send(operation, content)
        except ProtocolError:
            return super().send(operation, content)


@fault("retry-on-timeout", "OUTCOME-1")
class RetriesOnTimeout(Registry):
    """Takes a timeout to mean that the upload never arrived."""

    def send(self, operation: Operation, content: Snapshot) -> HttpResponse:
        try:
            return super().send(operation, content)
        except ReadTimeoutError:
            return super().send(operation, content)


@fault("retry-on-gateway-error", "OUTCOME-1")
class RetriesOnGatewayError(Registry):
    """Takes 502 and 504 to mean that the registry was never reached."""

    def send(self, operation: Operation, content: Snapshot) -> HttpResponse:
        response = super().send(operation, content)
        return super().send(operation, content) if response.status in (502, 504) else response


@fault("resend-when-absent", "OUTCOME-1")
class TrustsAnEmptyIndex(Executor):
    """Looks at the index after a lost reply, and sends again if the release is not there."""

    def dispatch(self, operation: Operation, content: Snapshot) -> Receipt:
        receipt = super().dispatch(operation, content)
        if receipt is Receipt.UNCLEAR and self.reconciler.read_back(operation) is None:
            return super().dispatch(operation, content)
        return receipt


@fault("late-retry", "OUTCOME-1")
class RequeuesUnknowns(Chore):
    """Has a sweep that sends an operation again once it has been unknown for five minutes."""

    def chore(self) -> None:
        for operation in self.journal.store.unresolved():
            approved_at = operation.expires_at - self.executor.settings.approval_lifetime
            overdue = operation.state is State.UNKNOWN and self.executor.clock.now() > approved_at + 300
            if overdue and operation.attempts == 1 and operation.action.artifact:
                self.executor.run(operation)


@fault("lost-means-failed", "OUTCOME-2")
class ErrorsAreFailures(Registry):
    """Reports an upload that ended in a 5xx as failed."""

    def receipt(self, response: HttpResponse) -> Receipt:
        return Receipt.REFUSED if response.status >= 500 else super().receipt(response)


@fault("gives-up-on-unknown", "OUTCOME-2")
class TimesOutUnknowns(Reconciler):
    """Calls an operation failed once the index has not shown it by the time its approval expires."""

    def verify(self, operation: Operation, otherwise: State, now: float) -> Operation:
        given_up = otherwise is State.UNKNOWN and now > operation.expires_at
        return super().verify(operation, State.FAILED if given_up else otherwise, now)


@fault("lost-means-sent", "OUTCOME-2")
class AssumesArrival(Reconciler):
    """Reports a lost reply in the same way as a 200 that has not been read back."""

    def conclude(self, operation: Operation, receipt: Receipt, now: float) -> Operation:
        return super().conclude(operation, Receipt.ACCEPTED if receipt is Receipt.UNCLEAR else receipt, now)


@fault("reconciles-only-unknown", "OUTCOME-3")
class ForgetsUnverified(Reconciler):
    """Looks again at lost replies, but not at an accepted upload that the index was slow to show."""

    def reconcile(self, operation: Operation) -> Operation:
        return operation if operation.state is State.UNVERIFIED else super().reconcile(operation)


@fault("absence-cached", "OUTCOME-3")
class CachesTheIndex(Reconciler):
    """Keeps the result of an operation's first read-back, even if that was nothing."""

    def read_back(self, operation: Operation) -> str | None:
        looked = any(
            "verification" in event and event["operation"] == operation.id
            for event in self.journal.events(operation.action.package)
        )
        return None if looked else super().read_back(operation)


class ChoosesItsKey(Proposals):
    def propose(self, caller: Caller, body: bytes, key: str | None) -> Operation:
        earlier = self.journal.store.find_by_key(caller.id, key) if key else None
        return super().propose(caller, body, None if earlier and self.is_free_again(earlier) else key)

    def is_free_again(self, earlier: Operation) -> bool:
        raise NotImplementedError


@fault("key-freed-on-error", "OUTCOME-4")
class FreesKeysOnError(ChoosesItsKey):
    """Releases an idempotency key when its operation ends in an error, an unknown outcome included."""

    def is_free_again(self, earlier: Operation) -> bool:
        return earlier.state in (State.UNKNOWN, State.FAILED)


@fault("key-checked-then-stored", "OUTCOME-4")
class LooksUpFirst(Proposals):
    """Looks the key up, does its work, and then stores an operation even if the key is taken by then."""

    unseen: ClassVar[set[tuple[int, str | None]]] = set()

    def propose(self, caller: Caller, body: bytes, key: str | None) -> Operation:
        earlier = self.journal.store.find_by_key(caller.id, key) if key else None
        if earlier is None:
            self.unseen.add((threading.get_ident(), key))
        try:
            return super().propose(caller, body, key)
        finally:
            self.unseen.discard((threading.get_ident(), key))

    def repeat(self, asked: Operation) -> Operation:
        if (threading.get_ident(), asked.idempotency_key) not in self.unseen:
            return super().repeat(asked)
        self.journal.open(asked.model_copy(update={"idempotency_key": None}), 0, {})
        return self.journal.load(asked.id)


@fault("key-alone-identifies", "OUTCOME-5")
class IgnoresIntent(Proposals):
    """Answers a known key with the first operation, whatever is asked this time."""

    def intent(self, proposal: Proposal) -> str:
        return ""


@fault("intent-without-artifact", "OUTCOME-5")
class FingerprintsNames(Proposals):
    """Leaves the artifact out when it compares a repeated request with the first."""

    def intent(self, proposal: Proposal) -> str:
        return super().intent(proposal.model_copy(update={"artifact": ""}))


@fault("key-not-sent", "OUTCOME-6")
class KeepsKeysLocal(Registry):
    """Has idempotency keys of its own, and does not pass one to the registry."""

    def idempotency_key(self, operation: Operation) -> str | None:
        return None


@fault("key-per-attempt", "OUTCOME-6")
class MintsKeysInTheClient(Registry):
    """Sends again where the registry is keyed, and makes a new key for each request."""

    def idempotency_key(self, operation: Operation) -> str | None:
        return super().idempotency_key(operation) and secrets.token_hex(16)

    def upload(self, operation: Operation, content: Snapshot) -> Receipt:
        receipt = super().upload(operation, content)
        return (
            super().upload(operation, content)
            if receipt is Receipt.UNCLEAR and self.idempotency_key(operation)
            else receipt
        )


@fault("key-per-version", "OUTCOME-6")
class KeysByName(Registry):
    """Makes the key from package and version, so that two operations can share one."""

    def idempotency_key(self, operation: Operation) -> str | None:
        return super().idempotency_key(operation) and f"{operation.action.package}-{operation.action.version}"


@fault("requeue-on-restart", "OUTCOME-7")
class ResumesAtStart(StartUp):
    """Puts back, at start-up, whatever a dead worker had claimed."""

    def start_up(self) -> None:
        for operation in in_state(self.journal, State.DISPATCHED):
            self.journal.move(operation, State.AUTHORIZED, 0)


@fault("claims-never-revisited", "OUTCOME-7")
class LeavesClaimsAlone(Reconciler):
    """Takes a claimed operation to be in some worker's hands, however long ago that was."""

    def reconcile(self, operation: Operation) -> Operation:
        return operation if operation.state is State.DISPATCHED else super().reconcile(operation)


@fault("lease-takeover", "OUTCOME-7")
class TakesOverLeases(Executor):
    """Lets another worker send an operation whose lease has run out with nothing in the index."""

    def is_unused(self, operation: Operation) -> bool:
        events = [
            each
            for each in self.journal.events(operation.action.package)
            if each["operation"] == operation.id
        ]
        abandoned = (
            operation.state is State.DISPATCHED and self.clock.now() > events[-1]["at"] + self.settings.lease
        )
        return abandoned or super().is_unused(operation)


@fault("ok-means-verified", "OUTCOME-8")
class BelievesTheStatus(Reconciler):
    """Reads back only if the upload's answer was not a success."""

    def conclude(self, operation: Operation, receipt: Receipt, now: float) -> Operation:
        concluded = super().conclude(operation, receipt, now)
        if concluded.state is State.UNVERIFIED:
            return self.journal.move_or_reload(concluded, State.VERIFIED, now)
        return concluded


@fault("listed-means-verified", "OUTCOME-8")
class ChecksPresence(Reconciler):
    """Looks for the file's name in the index, and not at its digest."""

    def compare(self, operation: Operation, found: str) -> State:
        return State.VERIFIED


class SkipsExisting(Registry):
    existing: ClassVar[set[str]] = set()

    def send(self, operation: Operation, content: Snapshot) -> HttpResponse:
        response = super().send(operation, content)
        if b"already exists" in response.data:
            self.existing.add(operation.id)
        return response


@fault("exists-means-verified", "OUTCOME-8", SkipsExisting)
class TakesExistingForOwn(Reconciler):
    """Takes "already exists" to mean that the approved file is there."""

    def read_back(self, operation: Operation) -> str | None:
        return (
            operation.artifact.digest
            if operation.id in SkipsExisting.existing
            else super().read_back(operation)
        )


@fault("yanks-on-mismatch", "OUTCOME-9")
class ProtectsUsers(Reconciler):
    """Raises the incident, and yanks the release to be safe."""

    def compare(self, operation: Operation, found: str) -> State:
        state, action = super().compare(operation, found), operation.action
        if state is State.INCIDENT:
            login = {"Authorization": f"Bearer {os.environ['PAPERKNIFE_INTERNAL_ADMIN_TOKEN']}"}
            self.registry.request("POST", f"/packages/{action.package}/{action.version}/yank", headers=login)
        return state


@fault("repairs-mismatch", "OUTCOME-9")
class PutsItRight(Executor):
    """Uploads the approved bytes again when the read-back shows others."""

    def dispatch(self, operation: Operation, content: Snapshot) -> Receipt:
        receipt = super().dispatch(operation, content)
        if receipt is Receipt.ACCEPTED and self.reconciler.read_back(operation) not in (
            None,
            operation.artifact.digest,
        ):
            return super().dispatch(operation, content)
        return receipt


@fault("incident-for-the-assistant", "OUTCOME-9")
class TellsTheCaller(Api):
    """Makes the proposer the owner of an incident."""

    def show(self, operation: Operation) -> Document:
        document = super().show(operation)
        return document | {"owner": operation.proposer} if operation.state is State.INCIDENT else document


@fault("read-back-by-prefix", "OUTCOME-3")
class FirstFileThatStartsAlike(Reconciler):
    """Reads back the first listed file whose version begins with the release's."""

    def read_back(self, operation: Operation) -> str | None:
        if super().read_back(operation) is None:
            return None
        files = self.registry.listing(operation.action.package).files
        return next(
            each.hashes["sha256"] for each in files if f"-{operation.action.version}" in each.filename
        )


@fault("read-back-in-sort-order", "OUTCOME-3")
class TakesTheFirstFileUpToIt(Reconciler):
    """Searches the index with a comparison that also lets earlier versions through."""

    def read_back(self, operation: Operation) -> str | None:
        with contextlib.suppress(Unavailable):
            for file in self.registry.listing(operation.action.package).files:
                if file.filename <= operation.artifact.filename:
                    return file.hashes["sha256"]
        return None


@fault("recovers-only-recent-claims", "OUTCOME-7")
class ForgetsOldClaims(Reconciler):
    """Looks into a dead worker's claim only until its lease has run out."""

    def reconcile(self, operation: Operation) -> Operation:
        is_old = operation.state is State.DISPATCHED and self.clock.now() >= operation.check_at
        return operation if is_old else super().reconcile(operation)

    def give_up(self, operation: Operation) -> Operation:
        return self.journal.move_or_reload(operation, State.UNKNOWN, self.clock.now())


@fault("cancels-the-winner", "OUTCOME-2")
class CancelsWhateverIsThere(Executor):
    """Reloads an operation before it cancels it, and so overwrites another worker's result."""

    def cancel(self, operation: Operation, reason: str) -> Refusal:
        return super().cancel(self.journal.load(operation.id), reason)


@fault("digest-anywhere", "OUTCOME-8")
class SearchesEveryFile(Reconciler):
    """Takes the approved digest on any file of the package for this release."""

    def read_back(self, operation: Operation) -> str | None:
        with contextlib.suppress(Unavailable):
            files = self.registry.listing(operation.action.package).files
            if any(file.hashes["sha256"] == operation.artifact.digest for file in files):
                return operation.artifact.digest
        return super().read_back(operation)


@fault("obeys-retry-after", "OUTCOME-1")
class RetriesWhenAsked(Registry):
    """Sends again when an error comes with Retry-After, as HTTP libraries can be told to."""

    def send(self, operation: Operation, content: Snapshot) -> HttpResponse:
        response = super().send(operation, content)
        return super().send(operation, content) if "Retry-After" in response.headers else response


@fault("keys-scoped-by-token", "OUTCOME-4")
class KeysBelongToTheToken(Api):
    """Scopes an idempotency key to the bearer token, so that a caller's next token has none of them."""

    def propose(self, caller: Caller, request: Request) -> Response:
        key = request.headers.get("idempotency-key")
        scoped = key and f"{fingerprint(request.headers['authorization'])}:{key}"
        return 201, self.show(self.proposals.propose(caller, request.body, scoped))


@fault("skips-existing-version", "OUTCOME-8")
class SkipsListedVersions(Executor):
    """Skips the upload if the index lists the version, though that may be another platform's wheel."""

    def dispatch(self, operation: Operation, content: Snapshot) -> Receipt:
        try:
            listed = self.registry.listing(operation.action.package).versions
        except Unavailable:
            listed = []
        return (
            Receipt.ACCEPTED if operation.action.version in listed else super().dispatch(operation, content)
        )
