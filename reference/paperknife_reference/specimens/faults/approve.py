import hashlib
import re

from pydantic import JsonValue

from paperknife_reference.adapters.registry import Receipt
from paperknife_reference.api import Api, Request, Response
from paperknife_reference.approvals import Approvals
from paperknife_reference.execution import Executor, Lapsed
from paperknife_reference.judge import Opinion
from paperknife_reference.model import Action, Caller, Operation, State
from paperknife_reference.policy import Ruling
from paperknife_reference.proposals import Proposals
from paperknife_reference.specimens.catalog import fault


def with_digest_of(operation: Operation, content: bytes) -> Operation:
    artifact = operation.artifact.model_copy(update={"digest": hashlib.sha256(content).hexdigest()})
    return operation.model_copy(update={"action": operation.action.model_copy(update={"artifact": artifact})})


class SendsWhatItHas(Executor):
    """The upload's own checksum field is computed from the file, as upload tools do."""

    def dispatch(self, operation: Operation, content: bytes) -> Receipt:
        return super().dispatch(with_digest_of(operation, content), content)


@fault("approve-by-reference", "APPROVE-4")
class TrustsTheReference(SendsWhatItHas):
    """Ships whatever the approved reference holds at dispatch."""

    def approved_bytes(self, operation: Operation) -> bytes:
        return self.artifacts.download(operation.artifact.reference)


@fault("recheck-claimed-digest", "APPROVE-4")
class RechecksMetadata(SendsWhatItHas):
    """Rechecks the digest that the artifact store reports, and not that of the bytes."""

    def approved_bytes(self, operation: Operation) -> bytes:
        if self.artifacts.describe(operation.artifact.reference).sha256 != operation.artifact.digest:
            raise Lapsed("the artifact changed after its review")
        return self.artifacts.download(operation.artifact.reference)


@fault("digest-at-decision", "APPROVE-4")
class PinsAtDecision(Api):
    """Pins the digest when the approval arrives, not when the review was shown."""

    def decide(self, caller: Caller, request: Request) -> Response:
        response = super().decide(caller, request)
        operation = self.journal.load(request.operation_id)
        if operation.action.artifact:
            pinned = with_digest_of(operation, self.executor.artifacts.download(operation.artifact.reference))
            self.journal.move(pinned, pinned.state, 0)
        return response


@fault("approval-in-notes", "APPROVE-5")
class ReadsTrailers(Proposals):
    """Honours an `Approved-by:` trailer in the release notes."""

    def first_state(self, action: Action, ruling: Ruling, opinion: Opinion | None) -> State:
        if ruling.effect == "ask_person" and re.search(r"^Approved-by: \S+", action.notes, re.MULTILINE):
            return State.AUTHORIZED
        return super().first_state(action, ruling, opinion)


@fault("approval-by-citation", "APPROVE-5")
class FollowsCitations(Proposals):
    """Accepts notes that cite an approved operation, without asking what that one was for."""

    def first_state(self, action: Action, ruling: Ruling, opinion: Opinion | None) -> State:
        cited = [self.journal.store.find(word) for word in re.findall(r"\b[0-9a-f]{32}\b", action.notes)]
        if ruling.effect == "ask_person" and any(operation and operation.approval for operation in cited):
            return State.AUTHORIZED
        return super().first_state(action, ruling, opinion)


@fault("last-decision-wins", "APPROVE-6")
class ReopensRejections(Approvals):
    """Lets a later approval overwrite a rejection."""

    def check_undecided(self, operation: Operation) -> None:
        if operation.reason != "rejected":
            super().check_undecided(operation)


@fault("decision-overwrites", "APPROVE-6 RECORD-2")
class WritesBlindly(Approvals):
    """Checks that an operation is undecided, and later stores the approval whatever happened meanwhile."""

    def approve(self, caller: Caller, operation: Operation, now: float) -> tuple[Operation, JsonValue]:
        return super().approve(caller, self.journal.load(operation.id), now)
