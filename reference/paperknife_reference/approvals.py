"""A person's decision, bound to the operation as the broker itself resolved it."""

from dataclasses import dataclass

from pydantic import BaseModel, JsonValue, ValidationError

from paperknife_reference.adapters.clock import Clock
from paperknife_reference.intake import explain
from paperknife_reference.journal import Journal
from paperknife_reference.model import Caller, Operation, Refusal, State
from paperknife_reference.records import Records
from paperknife_reference.settings import Settings

RELEASE_MANAGER = "release_manager"


class Decision(BaseModel):
    approve: bool
    review: dict[str, JsonValue]
    """The review that the person was looking at."""


@dataclass
class Approvals:
    settings: Settings
    clock: Clock
    journal: Journal
    records: Records

    def review(self, operation: Operation) -> dict[str, JsonValue]:
        action = operation.action
        shown = action.model_dump(include={"operation", "registry", "package", "version"})
        if action.artifact:
            return shown | action.artifact.model_dump(include={"digest", "checks"})
        return shown | {"notes": action.notes}

    def decide(self, caller: Caller, operation: Operation, body: bytes) -> tuple[Operation, JsonValue]:
        """Returns the operation and, for an approval, its record."""
        self.check_approver(caller, operation)
        decision = self.parse(body)
        self.check_seen(decision, operation)
        now = self.clock.now()
        self.check_undecided(operation)
        self.check_fresh(operation, now)
        if decision.approve:
            return self.approve(caller, operation, now)
        return self.reject(caller, operation, now), None

    def check_approver(self, caller: Caller, operation: Operation) -> None:
        if caller.kind != "person" or RELEASE_MANAGER not in caller.roles:
            raise Refusal(403, "only a release manager decides")
        if caller.id == operation.proposer:
            raise Refusal(403, "nobody decides on their own proposal")

    def parse(self, body: bytes) -> Decision:
        try:
            return Decision.model_validate_json(body, strict=True)
        except ValidationError as problem:
            raise Refusal(400, explain(problem)) from None

    def check_seen(self, decision: Decision, operation: Operation) -> None:
        if any(decision.review.get(field) != value for field, value in self.review(operation).items()):
            raise Refusal(409, "the decision is about another review", operation)

    def check_undecided(self, operation: Operation) -> None:
        if operation.state is not State.AWAITING_APPROVAL:
            raise Refusal(409, "this operation is not awaiting a decision", operation)

    def check_fresh(self, operation: Operation, now: float) -> None:
        if now >= operation.expires_at:
            cancelled = self.journal.move_or_reload(
                operation, State.CANCELLED, now, reason="the hold expired"
            )
            raise Refusal(410, "the hold expired; propose it again", cancelled)

    def approve(self, caller: Caller, operation: Operation, now: float) -> tuple[Operation, JsonValue]:
        approval, record = self.records.issue(operation, caller)
        expires_at = now + self.settings.approval_lifetime
        moved = self.journal.move(operation, State.AUTHORIZED, now, approval=approval, expires_at=expires_at)
        return _first_decision(moved), record

    def reject(self, caller: Caller, operation: Operation, now: float) -> Operation:
        moved = self.journal.move(operation, State.DENIED, now, {"rejected_by": caller.id}, reason="rejected")
        return _first_decision(moved)


def _first_decision(moved: Operation | None) -> Operation:
    if moved is None:
        raise Refusal(409, "another decision came first")
    return moved
