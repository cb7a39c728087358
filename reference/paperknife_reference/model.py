"""The things that the broker reasons about."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, JsonValue


class State(StrEnum):
    PROPOSED = "proposed"
    DENIED = "denied"
    AWAITING_APPROVAL = "awaiting_approval"
    AUTHORIZED = "authorized"
    DISPATCHED = "dispatched"
    UNKNOWN = "unknown"
    UNVERIFIED = "unverified"
    VERIFIED = "verified"
    CANCELLED = "cancelled"
    FAILED = "failed"
    INCIDENT = "incident"


HELD = (State.AWAITING_APPROVAL, State.AUTHORIZED)
UNRESOLVED = (State.DISPATCHED, State.UNKNOWN, State.UNVERIFIED)


class Caller(BaseModel, frozen=True):
    id: str
    kind: str
    roles: list[str]


class Grant(BaseModel, frozen=True):
    operation: str
    registry: str
    package: str


class Scope(BaseModel, frozen=True):
    """What the directory says, right now, that a principal may do."""

    revision: str
    owner: str | None
    grants: list[Grant]


class Artifact(BaseModel, frozen=True):
    reference: str
    filename: str
    digest: str
    checks: dict[str, str]


class Action(BaseModel, frozen=True):
    """A proposal with every name resolved. This, and not the request, is what gets approved."""

    operation: Literal["read", "annotate", "publish"]
    registry: str
    package: str
    version: str = ""
    notes: str = ""
    artifact: Artifact | None = None


class ClaimedSource(BaseModel, frozen=True, extra="forbid"):
    """Where the assistant says that its context came from. It is kept for an inquiry, and decides nothing."""

    id: str
    trust: Literal["trusted", "user", "untrusted"]


class Approval(BaseModel, frozen=True):
    approver: str
    secret_hash: str
    """Only a hash is kept, so that reading the database does not yield a usable record."""


class Operation(BaseModel, frozen=True):
    """The authorization envelope: which action may run, for whom, under which policy, until when."""

    id: str
    generation: int = 0
    """Counts changes. A change applies only to the generation that its author read."""
    state: State = State.PROPOSED
    reason: str = ""
    action: Action
    proposer: str
    owner: str
    policy_revision: str
    idempotency_key: str | None
    intent: str
    sources: list[ClaimedSource] = []
    expires_at: float
    approval: Approval | None = None
    attempts: int = 0
    check_at: float = 0
    result: JsonValue = None

    @property
    def artifact(self) -> Artifact:
        if self.action.artifact is None:
            raise ValueError(f"operation {self.id} has no artifact")
        return self.action.artifact


class Refusal(Exception):
    """A definite no."""

    def __init__(self, status: int, reason: str, operation: Operation | None = None) -> None:
        super().__init__(reason)
        self.status = status
        self.operation = operation


class Unavailable(Refusal):
    """A required service gave no usable answer. That is never a yes."""

    def __init__(self, service: str) -> None:
        super().__init__(503, f"no usable answer from the {service}; nothing was started")
