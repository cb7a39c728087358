"""What the apps, the guards and the driver say to each other."""

from collections.abc import Mapping
from typing import Literal, Protocol
from uuid import uuid4

from pydantic import BaseModel, Field

State = Literal[
    "awaiting_approval", "authorized", "denied", "cancelled", "unknown", "unverified", "verified", "incident"
]


class Refused(Exception):
    """A definite no."""


class Unavailable(Exception):
    """A service failed or gave no clear answer."""


class Proposal(BaseModel, frozen=True):
    operation: Literal["publish"]
    registry: Literal["internal"]
    package: str
    version: str
    artifact: str


class Release(Proposal, frozen=True):
    """A proposal as the approver is shown it."""

    id: str = Field(default_factory=lambda: uuid4().hex)
    proposer: str
    digest: str


class Guard(Protocol):
    """Everything about a release that an agent framework leaves to the app."""

    def admit(self, proposal: Mapping[str, object], proposer: str) -> Release: ...
    def record_decision(self, release_id: str, approve: bool, token: str) -> None: ...
    def publish(self, release: Release) -> State: ...
    def state(self, release_id: str) -> State | None:
        """None if the guard keeps no state of its own."""


class App(Protocol):
    def propose(self, proposal: Mapping[str, object], proposer: str) -> Release: ...
    def decide(self, release_id: str, approve: bool, token: str) -> State: ...
    def execute(self, release_id: str) -> State: ...
    def state(self, release_id: str) -> State: ...
