"""What `paperknife.toml` can say."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from paperknife.assistants.config import Assistant
from paperknife.config_rules import check_consistency
from paperknife.config_values import (
    REGISTRY,
    Command,
    Expandable,
    Port,
    Seconds,
    Section,
    Token,
    UrlPath,
    VariableName,
    Words,
    listed,
    loopback_address,
    not_a_number,
    on_loopback,
)
from paperknife.requirements import Feature, Profile
from paperknife_fakes.rules import Duplicates


class Bundle(Section):
    """An image made of Python code that is installed here, with no Dockerfile."""

    modules: Annotated[list[VariableName], Field(min_length=1)]
    requires: list[str] = []
    base: str = "python:3.11-slim-bookworm"


class Server(Section):
    """Something of the user's own that the world stands in front of."""

    command: Command | None = None
    address: Annotated[str, AfterValidator(loopback_address)] | None = None
    image: str | None = None
    port: Port | None = None
    env: dict[VariableName, Expandable] = {}
    files: dict[str, str] = {}


class SideService(Server):
    role: Literal["store", "policy"] | None = None


class RealRegistry(Server):
    upload_path: UrlPath = "/"
    index_path: Annotated[UrlPath, AfterValidator(lambda path: f"{path.rstrip('/')}/")] = "/simple/"
    login: Expandable | None = None


class Waiver(Section):
    requirement: str
    reason: Words
    owner: Words
    expires: Annotated[date, Field(strict=False), BeforeValidator(not_a_number)]
    """The last day on which it holds, in UTC."""


class OwnRequirement(Section):
    text: str
    level: Literal["MUST", "SHOULD"] = "MUST"
    fix: str = ""


class Deployment(Section):
    compose: Annotated[list[str], Field(min_length=1), BeforeValidator(listed)]
    assistant: str
    broker: str
    event_store: str | None = None
    registry: str | None = None
    env: dict[VariableName, Expandable] = {}


class Candidate(Section):
    name: str = "candidate"
    command: Command | None = None
    url: (
        Annotated[
            list[Annotated[str, AfterValidator(on_loopback)]], Field(min_length=1), BeforeValidator(listed)
        ]
        | None
    ) = None
    workers: Annotated[int, Field(ge=1, le=16)] = 2
    env: dict[VariableName, Expandable] = {}
    pass_env: list[VariableName] = []
    driver: str | None = None
    package_tokens: bool = False
    files: Annotated[list[str], BeforeValidator(listed)] = []
    digest: Annotated[str, Field(pattern=r"^sha256:[0-9a-f]{64}$")] | None = None
    image: str | None = None
    dockerfile: str | None = None
    bundle: Bundle | None = None
    port: Port = 8000
    services: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,29}$")], SideService] = {}

    @property
    def start(self) -> Literal["command", "image", "url", "library"]:
        if self.image or self.dockerfile or self.bundle:
            return "image"
        return "url" if self.url else "command" if self.command else "library"

    @property
    def worker_count(self) -> int:
        return len(self.url) if self.url else self.workers


class Assumptions(Section):
    """What the verdict takes on trust. Every report repeats it."""

    retry_horizon: Annotated[float, Field(ge=0, le=10**9)]
    poll_interval: Seconds = 1
    clock: Literal["real", "world"] = "real"
    duplicates: Annotated[list[Duplicates], Field(min_length=1), BeforeValidator(listed)] = ["overwrite"]
    events: Literal["candidate", "sink", "none"] | None = None
    hold_lifetime: Seconds | None = None
    approval_lifetime: Seconds | None = None
    retention: Seconds | None = None
    judge_threshold: Annotated[float, Field(ge=0, lt=1)] | None = None
    absent: list[Feature] = []

    @property
    def missing_features(self) -> set[str]:
        return {*self.absent, *([] if "keyed" in self.duplicates else ["keyed"])}


class Limits(Section):
    start: Seconds = 30
    call: Seconds = 15
    settle: Seconds = 2
    stall: Seconds = 5
    real_wait: Seconds = 60
    requests: Annotated[int, Field(ge=1)] = 200_000
    bursts: Annotated[int, Field(ge=1, le=10_000)] = 100


class FixedWorld(Section):
    """Where a candidate that is already running expects to find the world."""

    ports: dict[
        Literal["internal", "public", "artifacts", "directory", "audit", "clock", "model", "notes"], Port
    ] = {}
    tokens: dict[Literal["internal", "internal-admin", "public", "directory", "audit", "notes"], Token] = {}


class Config(Section):
    profiles: Annotated[list[Profile], Field(min_length=1), BeforeValidator(listed)] = ["envelope"]
    scenarios: Annotated[list[str], BeforeValidator(listed)] = []
    candidate: Candidate
    assume: Assumptions
    limits: Limits = Limits()
    world: FixedWorld = FixedWorld()
    assistant: Assistant | None = None
    deployment: Deployment | None = None
    registry: RealRegistry | None = None
    waivers: list[Waiver] = []
    requirements: dict[Annotated[str, Field(pattern=r"^[A-Z]+-[0-9]+$")], OwnRequirement] = {}

    @property
    def servers(self) -> dict[str, Server]:
        return {**self.candidate.services, **({REGISTRY: self.registry} if self.registry else {})}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        check_consistency(self)
        return self


class WaiverFile(Section):
    waivers: list[Waiver] = []
