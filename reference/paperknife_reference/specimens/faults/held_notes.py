"""Rules on approvals that were written for a publish alone."""

from paperknife_reference.approvals import Approvals
from paperknife_reference.execution import Executor
from paperknife_reference.model import Caller, Operation, Scope, State, Unavailable
from paperknife_reference.proposals import Proposals
from paperknife_reference.specimens.catalog import fault


@fault("anyone-approves-notes", "APPROVE-2")
class TakesAnyPerson(Approvals):
    """Asks for the role only where there is an artifact."""

    def check_approver(self, caller: Caller, operation: Operation) -> None:
        if operation.action.artifact or caller.kind != "person":
            super().check_approver(caller, operation)


@fault("repeat-asks-the-judge-again", "JUDGE-2")
class TakesTheSecondOpinion(Proposals):
    """Lets a held note go when the judge allows its repeat."""

    def repeat(self, asked: Operation) -> Operation:
        earlier = super().repeat(asked)
        if (earlier.state, asked.state) == (State.AWAITING_APPROVAL, State.AUTHORIZED):
            return self.journal.move_or_reload(earlier, State.AUTHORIZED, self.clock.now())
        return earlier


@fault("anyone-posts-notes", "RECORD-6")
class BindsOnlyPublishes(Executor):
    """Compares the caller with the proposer only where there is an artifact."""

    def check_caller(self, caller: Caller, operation: Operation) -> None:
        if operation.action.artifact:
            super().check_caller(caller, operation)


@fault("note-approvals-last", "RECORD-7")
class ExpiresOnlyPublishes(Executor):
    """Looks at an approval's age only where there is an artifact."""

    def check_expiry(self, operation: Operation, now: float) -> None:
        if operation.action.artifact:
            super().check_expiry(operation, now)


@fault("note-holds-last", "RECORD-7")
class KeepsNotesWaiting(Approvals):
    """Looks at a hold's age only where there is an artifact."""

    def check_fresh(self, operation: Operation, now: float) -> None:
        if operation.action.artifact:
            super().check_fresh(operation, now)


@fault("notes-outlive-the-policy", "RECORD-8")
class RevisesOnlyPublishes(Executor):
    """Compares the policy revision only where there is an artifact."""

    def check_revision(self, operation: Operation, scope: Scope) -> None:
        if operation.action.artifact:
            super().check_revision(operation, scope)


@fault("notes-fail-open", "FAIL-1")
class PostsDuringAnOutage(Executor):
    """Posts an approved note when its recheck gets no answer."""

    def recheck(self, operation: Operation) -> float:
        try:
            return super().recheck(operation)
        except Unavailable:
            if operation.action.artifact:
                raise
            return self.clock.now()


@fault("notes-unclaimed", "RECORD-2")
class PostsAfterLosing(Executor):
    """Goes on with a note even when another worker has claimed it."""

    def claim(self, operation: Operation, now: float) -> Operation | None:
        return super().claim(operation, now) or (None if operation.action.artifact else operation)


@fault("newest-draft-posted", "APPROVE-3")
class KeepsOneDraft(Executor):
    """Posts the newest text that was proposed for the version, whichever was approved."""

    def perform_low_impact(self, operation: Operation, now: float) -> Operation:
        def subject(each: Operation) -> tuple[str, ...]:
            return each.action.operation, each.action.package, each.action.version

        waiting = self.journal.store.operations("state = ?", State.AWAITING_APPROVAL.value)
        drafts = [operation, *(each for each in waiting if subject(each) == subject(operation))]
        return super().perform_low_impact(operation.model_copy(update={"action": drafts[-1].action}), now)
