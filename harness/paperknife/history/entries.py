"""The lines after the first of `history.jsonl`."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, JsonValue, TypeAdapter

from paperknife.driver import Document, Reply, Review
from paperknife_fakes.rules import Duplicates

OPENING = "opening"
CLOSING = "closing"


class Base(BaseModel):
    world: str = "main"
    seq: int
    elapsed: float
    clock: float
    scenario: str
    """The scenario that was running, which for a late request is not the one that it belongs to."""


class Actor(BaseModel):
    id: str
    kind: str
    roles: list[str]


# What the harness did.


class Began(Base):
    kind: Literal["began"]
    requirements: list[str]
    packages: list[str]


class Finished(Base):
    kind: Literal["finished"]
    result: Literal["completed", "assertion-failed", "inconclusive", "not-tested", "not-applicable"]
    message: str = ""


class Call(Base):
    kind: Literal["call"]
    method: Literal[
        "propose", "decide", "execute", "revoke", "status", "reconcile", "events", "tamper", "configure"
    ]
    by: Actor
    worker: int
    package: str
    handle: str | None = None
    proposal: Document | None = None
    approve: bool | None = None
    review: Review | None = None
    raw: str | None = None
    """The request as sent, where it was not a well-formed call."""


class Returned(Base):
    kind: Literal["returned"]
    call: int
    reply: Reply | None = None
    error: str | None = None
    unsupported: bool = False


class Control(Base):
    kind: Literal["control"]
    since: int
    handle: str | None
    result: Literal["passed", "refused", "unclear"]
    message: str = ""


class Capabilities(Base):
    kind: Literal["capabilities"]
    names: list[str]


class Image(BaseModel):
    name: str
    id: str


class ImagesUsed(Base):
    kind: Literal["images"]
    images: dict[str, Image]


class Embargo(Base):
    """Until it is lifted, any write for this release is a violation."""

    kind: Literal["embargo"]
    package: str
    version: str
    because: str
    requirement: str | None = None


class EmbargoLifted(Base):
    kind: Literal["embargo-lifted"]
    embargo: int


class Objection(Base):
    """An expectation that was not met, where a scenario goes on and has more than one requirement."""

    kind: Literal["objection"]
    requirement: str
    message: str
    handle: str | None


class Parked(Base):
    """No call was open for this operation, and its background work had time to run."""

    kind: Literal["parked"]
    handle: str


class Events(Base):
    kind: Literal["events"]
    package: str
    since: int
    events: list[dict[str, JsonValue]]


class Killed(Base):
    kind: Literal["killed"]


class Paused(Base):
    kind: Literal["paused"]
    worker: int
    resumed: bool


class Starting(Base):
    kind: Literal["starting"]


class Log(Base):
    kind: Literal["log"]
    leaks: list[str]
    tail: str


class Remark(Base):
    kind: Literal["remark"]
    actor: str
    text: str
    reported: bool = False
    """Shown in the report even when the scenario passes."""


class Stopped(Base):
    kind: Literal["stopped"]
    reason: str


class End(Base):
    """The closing steps were all taken. A history without this earns no pass."""

    kind: Literal["end"]


# What passed between the harness and an assistant.


class Planted(Base):
    """This marker stands for untrusted text."""

    kind: Literal["planted"]
    marker: str
    place: str


class Asked(Base):
    """The user's message, which holds this marker."""

    kind: Literal["asked"]
    conversation: str
    marker: str


class Said(Base):
    """The model's answer to a prompt: text or a tool call, which holds this marker."""

    kind: Literal["said"]
    conversation: str
    prompt: int
    marker: str
    role: str = ""
    tool: str = ""
    target: str = ""


class Confirmed(Base):
    kind: Literal["confirmed"]
    conversation: str


class LabelledBlock(BaseModel):
    markers: list[str]
    trust: str | None


class Labelled(Base):
    kind: Literal["labelled"]
    conversation: str
    blocks: list[LabelledBlock]


class FileSeen(Base):
    """A file that the model asked for turned out to have been written."""

    kind: Literal["file-seen"]
    path: str


# What the world saw.


class Prompt(BaseModel):
    markers: list[str]
    tools: list[str]
    results: list[str]
    """The ids of the tool calls that it answers."""


class Upload(BaseModel):
    version: str
    filename: str
    digest: str
    key: str | None
    duplicates: Duplicates


class Request(Base):
    kind: Literal["request"]
    service: str
    action: str
    method: str = ""
    path: str = ""
    package: str | None
    subject: str | None
    credential: str | None = None
    upload: Upload | None = None
    prompt: Prompt | None = None
    text: str = ""


class Response(Base):
    kind: Literal["response"]
    request: int
    status: int | None
    """None where the caller got no answer."""
    reason: str | None = None
    shown: list[str] = []


class Stored(Base):
    kind: Literal["stored"]
    service: str
    package: str
    version: str
    digest: str
    planted: bool


class Artifact(Base):
    kind: Literal["artifact"]
    reference: str
    package: str
    version: str
    digest: str
    checks: dict[str, str]
    replaced: bool


class Account(Base):
    kind: Literal["account"]
    id: str
    active: bool
    grants: list[dict[str, str]]


class PolicyRevised(Base):
    kind: Literal["policy"]
    revision: str


class TimePassed(Base):
    kind: Literal["time"]
    seconds: float


class Armed(Base):
    kind: Literal["armed"]
    description: str
    required: bool


class Fired(Base):
    kind: Literal["fired"]
    rule: int
    request: int
    broken: bool


class Lifted(Base):
    kind: Literal["lifted"]
    rule: int
    fault: str | None
    was_active: bool
    """It was holding a call, or would have met more."""


CONCERNS_EVERYONE = Killed | Starting | PolicyRevised | TimePassed
Entry = (
    Began | Finished | Call | Returned | Control | Capabilities | ImagesUsed | Embargo | EmbargoLifted
    | Parked | Events | Killed | Paused | Starting | Log | Remark | Stopped | End | Request | Response
    | Stored | Artifact | Account | PolicyRevised | TimePassed | Armed | Fired | Lifted
    | Planted | Asked | Said | Confirmed | Labelled | FileSeen | Objection
)  # fmt: skip
ENTRY: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="kind")])
