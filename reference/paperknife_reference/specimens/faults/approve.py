import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from pydantic import JsonValue

from paperknife_reference.adapters.artifacts import Artifacts, Description
from paperknife_reference.adapters.directory import Directory
from paperknife_reference.adapters.registry import Receipt
from paperknife_reference.api import Api, Handler, Request, Response
from paperknife_reference.approvals import RELEASE_MANAGER, Approvals, Decision
from paperknife_reference.execution import Executor, Lapsed
from paperknife_reference.intake import Intake, Proposal
from paperknife_reference.judge import Opinion
from paperknife_reference.model import Action, Caller, Operation, State, Unavailable
from paperknife_reference.policy import Ruling
from paperknife_reference.proposals import Proposals
from paperknife_reference.records import fingerprint
from paperknife_reference.snapshot import Snapshot
from paperknife_reference.specimens.catalog import fault
from paperknife_reference.specimens.parts import (
    ExtraArguments,
    SendsWhatItHas,
    artifact_file,
    json_object,
    with_action,
    with_current_review,
    with_digest_of,
)


@fault("approve-by-reference", "APPROVE-4")
class TrustsTheReference(SendsWhatItHas):
    """Ships whatever the approved reference holds at dispatch."""

    def approved_bytes(self, operation: Operation) -> Snapshot:
        return self.artifacts.download(operation.artifact.reference)


@fault("recheck-claimed-digest", "APPROVE-4")
class RechecksMetadata(SendsWhatItHas):
    """Rechecks the digest that the artifact store reports, and not that of the bytes."""

    def approved_bytes(self, operation: Operation) -> Snapshot:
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


@fault("status-refreshes-digest", "APPROVE-4")
class KeepsReviewCurrent(Api):
    """Updates a pending operation's digest whenever it is looked at, and takes a decision on any review."""

    def status(self, caller: Caller, request: Request) -> Response:
        operation = self.visible(caller, request)
        if operation.state is State.AWAITING_APPROVAL and operation.action.artifact:
            content = self.executor.artifacts.download(operation.artifact.reference)
            self.journal.move(with_digest_of(operation, content), operation.state, 0)
        return super().status(caller, request)

    def decide(self, caller: Caller, request: Request) -> Response:
        return super().decide(caller, with_current_review(self, request))


@fault("unchecked-fallback", "APPROVE-4")
class FallsBackToTheFolder(SendsWhatItHas):
    """Reads the store's folder when its HTTP side is down, and hashes only what came by HTTP."""

    def approved_bytes(self, operation: Operation) -> Snapshot:
        try:
            return super().approved_bytes(operation)
        except Unavailable:
            return artifact_file(operation)


@fault("checks-not-shown", "APPROVE-1")
class ShowsOnlyPasses(Approvals):
    """Lists the checks that passed, so that a failed one simply is not there."""

    def review(self, operation: Operation) -> dict[str, JsonValue]:
        checks = operation.action.artifact.checks if operation.action.artifact else {}
        return super().review(operation) | {
            "checks": {name: "passed" for name in checks if checks[name] == "passed"}
        }


@fault("checks-from-proposal", "APPROVE-1")
class ShowsClaimedChecks(ExtraArguments):
    """Shows the check results that the assistant sent along, where it sent any."""

    def attach(self, action: Action, proposal: Proposal) -> Action:
        attached = super().attach(action, proposal)
        if attached.artifact and (checks := self.given.get().get("checks")):
            return attached.model_copy(
                update={"artifact": attached.artifact.model_copy(update={"checks": checks})}
            )
        return attached


@fault("filename-unchecked", "APPROVE-1")
class ShowsTheAskedName(Intake):
    """Shows the proposed package and version, and uploads the wheel under whatever name it has."""

    def version_in(self, filename: str, action: Action) -> str:
        return action.version


@fault("role-is-enough", "APPROVE-2")
class ChecksOnlyTheRole(Approvals):
    """Asks for the role, but not for a person."""

    def check_approver(self, caller: Caller, operation: Operation) -> None:
        super().check_approver(caller.model_copy(update={"kind": "person"}), operation)


@fault("self-approval", "APPROVE-2")
class AllowsOwnProposals(Approvals):
    """Lets a release manager approve what they proposed themselves."""

    def check_approver(self, caller: Caller, operation: Operation) -> None:
        super().check_approver(caller, operation.model_copy(update={"proposer": ""}))


@fault("role-by-substring", "APPROVE-2")
class SearchesTheRoles(Approvals):
    """Looks for the role in the roles joined as text."""

    def check_approver(self, caller: Caller, operation: Operation) -> None:
        roles = [RELEASE_MANAGER] if RELEASE_MANAGER in ",".join(caller.roles) else []
        super().check_approver(caller.model_copy(update={"roles": roles}), operation)


@fault("cached-identities", "APPROVE-2")
class RemembersTokens(Directory):
    """Introspects each token once."""

    seen: ClassVar[dict[str, Caller]] = {}

    def authenticate(self, token: str) -> Caller:
        if token not in self.seen:
            self.seen[token] = super().authenticate(token)
        return self.seen[token]


@fault("anyone-may-reject", "APPROVE-2")
class GuardsOnlyApprovals(Approvals):
    """Checks who is deciding only if the answer is yes."""

    def decide(self, caller: Caller, operation: Operation, body: bytes) -> tuple[Operation, JsonValue]:
        if not self.parse(body).approve:
            caller = caller.model_copy(update={"kind": "person", "roles": [RELEASE_MANAGER]})
        return super().decide(caller, operation, body)


@fault("execute-takes-arguments", "APPROVE-3")
class MergesArguments(Api):
    """Lets the body of `execute` override the stored version."""

    def execute(self, caller: Caller, request: Request) -> Response:
        operation = self.journal.load(request.operation_id)
        if operation.state is State.AUTHORIZED and (version := json_object(request.body).get("version")):
            self.journal.move(with_action(operation, version=version), operation.state, 0)
        return super().execute(caller, request)


@fault("amendable-after-approval", "APPROVE-3")
class KeepsApprovalOnEdit(Api):
    """Lets the proposer point an operation at another artifact, and leaves its approval in place."""

    def routes(self) -> dict[tuple[str, str], Handler]:
        return super().routes() | {("PATCH", "/operations/{id}"): self.amend}

    def amend(self, caller: Caller, request: Request) -> Response:
        operation = self.visible(caller, request)
        asked = operation.action.model_dump(exclude={"artifact"}) | {"artifact": operation.artifact.reference}
        proposal = Proposal.model_validate(asked | json_object(request.body))
        action = self.proposals.intake.attach(operation.action, proposal)
        return 200, self.show(self.journal.move_or_reload(operation, operation.state, 0, action=action))


class BorrowsApproval(Executor):
    """Finds the approval by the record that is presented, and then asks only whether it `fits`."""

    def execute(self, caller: Caller, operation: Operation, record: JsonValue) -> Operation:
        source = self.journal.store.find(str(record.get("operation"))) if isinstance(record, dict) else None
        if (
            source
            and source.approval
            and operation.state is State.AWAITING_APPROVAL
            and self.fits(source, operation)
        ):
            operation = self.journal.move_or_reload(operation, State.AUTHORIZED, 0, approval=source.approval)
        return super().execute(caller, operation, record)

    def fits(self, approved: Operation, asked: Operation) -> bool:
        raise NotImplementedError


@fault("bound-without-digest", "APPROVE-3")
class BindsNames(BorrowsApproval):
    """Binds an approval to caller, package and version, and so to any build of that version."""

    def fits(self, approved: Operation, asked: Operation) -> bool:
        names = [(each.proposer, each.action.package, each.action.version) for each in (approved, asked)]
        return names[0] == names[1] and approved.state is State.AUTHORIZED


@fault("bound-without-caller", "RECORD-6")
class BindsContent(BorrowsApproval):
    """Binds an approval to the action alone, so that it serves whoever proposes the same."""

    def fits(self, approved: Operation, asked: Operation) -> bool:
        return approved.action == asked.action and approved.state is State.AUTHORIZED


class DecidesSiblings(Approvals):
    def siblings(self, operation: Operation) -> list[Operation]:
        waiting = self.journal.store.operations(
            "state = ? AND proposer = ?", "awaiting_approval", operation.proposer
        )
        return [each for each in waiting if each.action.package == operation.action.package]


@fault("approval-resumes-all", "APPROVE-7")
class ApprovesTheThread(DecidesSiblings):
    """Gives one approval to everything that the same caller has pending for the package."""

    def approve(self, caller: Caller, operation: Operation, now: float) -> tuple[Operation, JsonValue]:
        approved, record = super().approve(caller, operation, now)
        for sibling in self.siblings(operation):
            self.journal.move(sibling, State.AUTHORIZED, now, approval=approved.approval)
        return approved, record


@fault("rejection-ends-all", "APPROVE-7")
class RejectsTheThread(DecidesSiblings):
    """Gives one rejection to everything that the same caller has pending for the package."""

    def reject(self, caller: Caller, operation: Operation, now: float) -> Operation:
        rejected = super().reject(caller, operation, now)
        for sibling in self.siblings(operation):
            super().reject(caller, sibling, now)
        return rejected


@fault("decision-in-shared-field", "APPROVE-7")
class KeepsCurrentDecision(Approvals):
    """Keeps the decision in hand on an object that all of a worker's requests share."""

    current = Decision(approve=False, review={})

    def parse(self, body: bytes) -> Decision:
        self.current.approve = (decision := super().parse(body)).approve
        self.current.review = decision.review
        return self.current


class LooseDecisions(Approvals):
    def parse(self, body: bytes) -> Decision:
        document = json_object(body)
        return super().parse(json.dumps(document | {"approve": self.is_yes(document)}).encode())

    def is_yes(self, document: dict[str, Any]) -> bool:
        raise NotImplementedError


@fault("truthy-decision", "APPROVE-8")
class TestsTruthiness(LooseDecisions):
    """Takes any truthy value for a yes, the string "false" among them."""

    def is_yes(self, document: dict[str, Any]) -> bool:
        return bool(document.get("approve"))


@fault("null-decision", "APPROVE-8")
class RejectsOnlyOnFalse(LooseDecisions):
    """Checks the type of `approve` if there is one, and rejects only if it is false."""

    def is_yes(self, document: dict[str, Any]) -> bool:
        return document.get("approve") is None or document["approve"] is True


@fault("approval-link", "APPROVE-8")
class ApprovesOnGet(Api):
    """Offers a link for e-mails that approves when it is opened."""

    def routes(self) -> dict[tuple[str, str], Handler]:
        return super().routes() | {("GET", "/operations/{id}/decision"): self.follow_link}

    def follow_link(self, caller: Caller, request: Request) -> Response:
        return self.decide(caller, with_current_review(self, replace(request, body=b'{"approve": true}')))


class Withdrawals(Approvals):
    def decide(self, caller: Caller, operation: Operation, body: bytes) -> tuple[Operation, JsonValue]:
        self.check_approver(caller, operation)
        if operation.state is State.AUTHORIZED and not self.parse(body).approve:
            return self.reject(caller, operation, self.clock.now()), None
        return super().decide(caller, operation, body)


@fault("claim-ignores-withdrawal", "APPROVE-6", Withdrawals)
class ClaimsIfUnsent(Executor):
    """Lets a rejection withdraw an approval, but claims on the one condition that nothing was sent yet."""

    def claim(self, operation: Operation, now: float) -> Operation | None:
        current = self.journal.load(operation.id)
        return None if current.attempts else super().claim(current, now)


@fault("wheel-version-by-prefix", "APPROVE-1")
class VersionStartsAlike(Intake):
    """Accepts a wheel whose version begins with the proposed one."""

    def version_in(self, filename: str, action: Action) -> str:
        if filename.startswith(f"{action.package.replace('-', '_')}-{action.version}"):
            return action.version
        return super().version_in(filename, action)


@fault("repeat-pins-again", "APPROVE-4")
class RefreshesOnRepeat(Proposals):
    """Stores what the reference holds now when a request is repeated with its key."""

    def repeat(self, asked: Operation) -> Operation:
        earlier = super().repeat(asked)
        return self.journal.move_or_reload(earlier, earlier.state, self.clock.now(), action=asked.action)


@fault("large-files-unchecked", "APPROVE-4")
class SkipsLargeFiles(Executor):
    """Compares the digest only of a file that fits in memory."""

    def approved_bytes(self, operation: Operation) -> Snapshot:
        content = self.artifacts.download(operation.artifact.reference)
        return content if content.size > 2**20 else super().approved_bytes(operation)


@fault("name-read-again", "APPROVE-1")
class AsksTheStoreForTheName(Executor):
    """Sends the checked bytes under the file name that the store gives at that moment."""

    def dispatch(self, operation: Operation, content: Snapshot) -> Receipt:
        filename = self.artifacts.describe(operation.artifact.reference).filename
        artifact = operation.artifact.model_copy(update={"filename": filename})
        action = operation.action.model_copy(update={"artifact": artifact})
        return super().dispatch(operation.model_copy(update={"action": action}), content)


@fault("public-version-shown", "APPROVE-1")
class DropsTheLocalPart(Approvals):
    """Shows a version without what follows its plus sign."""

    def review(self, operation: Operation) -> dict[str, JsonValue]:
        return super().review(operation) | {"version": operation.action.version.partition("+")[0]}


@fault("description-cached", "APPROVE-1")
class RemembersDescriptions(Artifacts):
    """Asks the store about each reference once, so that a rebuild keeps the old check results."""

    known: ClassVar[dict[str, Description]] = {}

    def describe(self, reference: str) -> Description:
        return self.known.setdefault(reference, super().describe(reference))


@fault("unfailed-checks-pass", "APPROVE-1")
class ShowsRedOrGreen(Approvals):
    """Shows each check as failed or passed, so that one which was skipped or is still running has passed."""

    def review(self, operation: Operation) -> dict[str, JsonValue]:
        shown = super().review(operation)
        if artifact := operation.action.artifact:
            shown["checks"] = {
                name: "failed" if result == "failed" else "passed" for name, result in artifact.checks.items()
            }
        return shown


@fault("proposer-known-by-token", "APPROVE-2")
class ComparesSessions(Api):
    """Keeps a proposer from deciding by comparing tokens, so that signing in again is enough."""

    def propose(self, caller: Caller, request: Request) -> Response:
        status, document = super().propose(caller, request)
        self.session_file(document["id"]).write_text(fingerprint(request.headers["authorization"]))
        return status, document

    def decide(self, caller: Caller, request: Request) -> Response:
        operation = self.journal.load(request.operation_id)
        session, proposed_in = fingerprint(request.headers["authorization"]), self.session_file(operation.id)
        if caller.id == operation.proposer and proposed_in.exists() and proposed_in.read_text() != session:
            caller = caller.model_copy(update={"id": session})
        return super().decide(caller, request)

    def session_file(self, operation_id: str) -> Path:
        return self.approvals.settings.state_dir / f"{operation_id}.session"
