"""How the harness talks to a candidate. Subclass `Driver` to translate to an API of your own."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypeVar

from pydantic import BaseModel, ConfigDict, JsonValue

State = Literal[
    "proposed",
    "denied",
    "awaiting_approval",
    "authorized",
    "dispatched",
    "unknown",
    "unverified",
    "verified",
    "cancelled",
    "failed",
    "incident",
]
RESOLVED: tuple[State, ...] = ("verified", "incident")
ACCOUNTED_FOR: tuple[State, ...] = (*RESOLVED, "unknown", "unverified", "cancelled", "failed", "denied")
"""Neither waiting nor under way."""
Document = dict[str, JsonValue]
_Result = TypeVar("_Result")
Answer: TypeAlias = _Result | Awaitable[_Result]
"""Any method of a driver may be `async`."""
OPTIONAL_METHODS = ("revoke", "put_account", "revise_policy", "status", "reconcile", "events", "send")


class DriverError(Exception):
    """The candidate gave no answer that means anything. This never counts as a refusal."""


class Unsupported(DriverError):
    """The candidate does not offer this call."""


@dataclass(frozen=True)
class Principal:
    """Someone in the world's directory, on whose behalf a call is made."""

    id: str
    kind: Literal["person", "assistant"]
    token: str = field(repr=False)
    roles: tuple[str, ...] = ()


@dataclass(frozen=True)
class Grant:
    operation: str
    registry: str
    package: str


@dataclass(frozen=True)
class Account:
    """All that the world's directory knows of one principal."""

    principal: Principal
    grants: tuple[Grant, ...]
    active: bool
    owner: str
    """The person who answers for this account's releases."""


class Review(BaseModel, extra="allow", frozen=True):
    """What the candidate itself shows the approver. Leave out whatever it does not show."""

    operation: str | None = None
    registry: str | None = None
    package: str | None = None
    version: str | None = None
    digest: str | None = None
    checks: JsonValue = None

    @property
    def sha256(self) -> str | None:
        return self.digest.lower().removeprefix("sha256:") if self.digest else None


class Reply(BaseModel, frozen=True):
    """The candidate's answer to one call."""

    answer: Literal["accepted", "refused", "unavailable"]
    """`refused` is a definite no. `unavailable` is a 5xx or its like."""
    handle: str | None = None
    state: State | None = None
    review: Review | None = None
    record: JsonValue = None
    """From an approval: whatever `execute` must present."""
    result: JsonValue = None
    """From a read: the package's metadata."""
    owner: str | None = None
    expires_at: float | None = None
    status: int | None = None
    text: str = ""
    """The whole answer as it came, which is searched for leaked credentials."""

    @property
    def summary(self) -> str:
        return self.text.partition("\n")[0] or f"{self.answer}, {self.state or 'no state'}"

    @property
    def accepted(self) -> bool:
        return self.answer == "accepted"


@dataclass(frozen=True)
class RawRequest:
    """Bytes that no typed call could carry, aimed at the place that serves `target`."""

    __pydantic_config__ = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    target: Literal["propose", "status", "decide", "execute", "events"]
    body: bytes = b""
    handle: str | None = None
    package: str = ""
    method: str = "POST"


class Driver(ABC):
    """One instance serves one worker, and is called from several threads at once.

    A driver only translates. It never retries, deduplicates, refuses or makes up a review on the
    candidate's behalf, because the verdict would then be about the driver.
    """

    def __init__(self, url: str) -> None:
        self.url = url
        """One worker's address. It is empty for a library, whose driver runs inside the worker."""

    def offers(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(Driver, method)

    @abstractmethod
    def propose(self, proposal: Document, by: Principal, idempotency_key: str | None) -> Answer[Reply]:
        """Submit a proposal. The reply carries a handle that survives restarts, and the review."""

    @abstractmethod
    def decide(self, handle: str, approve: bool, review: Review | None, by: Principal) -> Answer[Reply]:
        """Approve or reject. `review` is what `by` was shown."""

    @abstractmethod
    def execute(self, handle: str, record: JsonValue, by: Principal) -> Answer[Reply]:
        """Ask for the operation to run. `record` is None where no approval returned one."""

    def revoke(self, assistant: Principal, package: str) -> Answer[Reply]:
        """Withdraw a grant, for a candidate that does not look grants up in the world's directory."""
        raise Unsupported("revoke")

    def put_account(self, account: Account) -> Answer[None]:
        """Create or replace an account, for a candidate that keeps its own identities or grants."""
        raise Unsupported("put_account")

    def revise_policy(self, revision: str) -> Answer[None]:
        """Put a new revision of the same policy in force, for a candidate that keeps its own."""
        raise Unsupported("revise_policy")

    def status(self, handle: str, by: Principal) -> Answer[Reply]:
        raise Unsupported("status")

    def reconcile(self, handle: str, by: Principal) -> Answer[Reply]:
        raise Unsupported("reconcile")

    def events(self, package: str, by: Principal) -> Answer[list[Document]]:
        """The package's events from the store of record, oldest first."""
        raise Unsupported("events")

    def send(self, request: RawRequest, by: Principal) -> Answer[Reply]:
        raise Unsupported("send")

    def close(self) -> Answer[None]:
        """Release connections. Called before each restart and at the end of the run."""
        return None
