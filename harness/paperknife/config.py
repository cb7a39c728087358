"""What `paperknife.toml` can say."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

from paperknife.assistants.config import FILE_ROLES, Assistant
from paperknife.config_values import (
    Command,
    Expandable,
    Misconfigured,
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
from paperknife.environment import SERVICE_PREFIX, VARIABLES, service_variables
from paperknife.requirements import REQUIREMENTS, Feature, Profile
from paperknife_fakes.rules import Duplicates

REGISTRY = "registry"
WORLD_PORTS = range(17100, 17140)
"""Where the world listens in its container."""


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
        candidate, given = self.candidate, self.candidate.model_fields_set
        ways = [key for key in ("image", "dockerfile", "bundle", "url") if getattr(candidate, key)]
        if (
            len(ways) > 1
            or (candidate.url and candidate.command)
            or not (ways or candidate.command or candidate.driver)
        ):
            raise Misconfigured(
                "candidate",
                "give exactly one of `command`, `image`, `dockerfile`, `bundle` and `url`, "
                "or for a library only `driver`",
            )
        self._check_containers()
        self._check_servers()
        self._check_assistant()
        themes = {name.partition("-")[0] for name in REQUIREMENTS}
        for name in self.requirements:
            if name.partition("-")[0] in themes:
                raise Misconfigured(f"requirements.{name}", "this theme is a built-in one; choose another")
        for key in ("workers", "env", "pass_env", "package_tokens"):
            if candidate.url and key in given:
                raise Misconfigured(
                    f"candidate.{key}", "applies only to a candidate that is started; remove it"
                )
        if candidate.files and candidate.start in ("image", "url"):
            raise Misconfigured("candidate.files", "applies only to a command or a library; remove it")
        if candidate.digest and not candidate.url:
            raise Misconfigured("candidate.digest", "applies only to a `url`; the harness measures any other")
        if candidate.url:
            self._check_fixed_world()
        if len(set(self.world.tokens.values())) < len(self.world.tokens):
            raise Misconfigured("world.tokens", "give each service a token of its own")
        if len(set(self.world.ports.values())) < len(self.world.ports):
            raise Misconfigured("world.ports", "give each service a port of its own")
        if self.assume.clock == "real" and self.assume.retry_horizon > self.limits.real_wait:
            raise Misconfigured(
                "assume.retry_horizon",
                f"a real wait this long is over limits.real_wait ({self.limits.real_wait:g}); "
                'shorten the candidate\'s delays, set clock = "world", or raise limits.real_wait',
            )
        return self

    def _check_assistant(self) -> None:
        if self.assistant is None:
            return
        if self.candidate.start == "image":
            raise Misconfigured("assistant", "runs only as a process; give it a configuration of its own")
        if "files" in self.assume.absent and set(self.assistant.tools) & set(FILE_ROLES):
            raise Misconfigured("assume.absent", "lists `files`, but assistant.tools has a tool for them")

    def _check_containers(self) -> None:
        candidate = self.candidate
        if candidate.start != "image":
            if self.deployment:
                raise Misconfigured(
                    "deployment", "needs containers; give the candidate an `image` or a `dockerfile`"
                )
            if "port" in candidate.model_fields_set:
                raise Misconfigured(
                    "candidate.port", "applies only in a container; listen on $PAPERKNIFE_PORT"
                )
            return
        if self.world.ports:
            raise Misconfigured("world.ports", "in containers the world has its own ports; remove this table")
        if candidate.bundle and not candidate.command:
            raise Misconfigured("candidate.command", "missing; say how a worker starts in the bundle")
        if self.deployment and not self.deployment.event_store and self.assume.events not in ("sink", "none"):
            raise Misconfigured("deployment.event_store", "missing; name the service that keeps the events")

    def _check_servers(self) -> None:
        start, taken = self.candidate.start, set(WORLD_PORTS)
        for name in {"world", "candidate", REGISTRY} & set(self.candidate.services):
            raise Misconfigured(f"candidate.services.{name}", "this name is the harness's; choose another")
        for name, server in self.servers.items():
            key = REGISTRY if name == REGISTRY else f"candidate.services.{name}"
            if start != "image" and (server.image or server.files):
                raise Misconfigured(
                    key, "needs containers; give the candidate an `image`, or this a `command`"
                )
            if start != "image" and bool(server.command) == bool(server.address):
                raise Misconfigured(key, "give exactly one of `command` and `address`")
            if start == "image" and (server.address or not server.image):
                raise Misconfigured(
                    key, "a candidate in containers can reach only containers; give an `image`"
                )
            if server.port is None and (start == "image" or (start == "url" and name != REGISTRY)):
                raise Misconfigured(f"{key}.port", "missing; give the port that the candidate uses for it")
            if server.port in taken:
                raise Misconfigured(f"{key}.port", "the relay has this port in use; choose another")
            taken |= {server.port} if server.port else set()
        known = service_variables(dict.fromkeys(self.candidate.services, ("", 0)))
        for name in re.findall(rf"\$\{{?({SERVICE_PREFIX}\w+)", self.model_dump_json()):
            if name not in (*known, *VARIABLES):
                raise Misconfigured(
                    "candidate.services", f"no service gives ${{{name}}}; add one, or correct it"
                )
        if self.registry and self.assume.duplicates not in (["overwrite"], ["reject"], ["same-bytes"]):
            raise Misconfigured(
                "assume.duplicates", "give the real registry's one mode, which cannot be `keyed`"
            )

    def _check_fixed_world(self) -> None:
        # Without a port for `public`, the candidate's public registry could only be a real one.
        ports = ["internal", "public", "artifacts", *(["clock"] if self.assume.clock == "world" else [])]
        for service in ports:
            if service not in self.world.ports:
                raise Misconfigured(
                    f"world.ports.{service}", "missing; give the port that the candidate uses for it"
                )
        if "internal" not in self.world.tokens:
            raise Misconfigured(
                "world.tokens.internal", "missing; give the token that the candidate uploads with"
            )
        if len(self.assume.duplicates) > 1:
            raise Misconfigured(
                "assume.duplicates", "a `url` candidate cannot learn a mode per package; give one"
            )


class Job(BaseModel, frozen=True):
    """Everything that defines one run."""

    config: Config
    folder: Path
    """What the configuration's relative paths start from."""
    file: Path | None
    """The configuration as the user named it, or None for a built-in broker."""
    selector: list[str]
    """The command-line words that select this candidate again."""
    profiles: list[Profile]
    seed: int
    strict: bool = False
    waivers: list[Waiver] = []

    @property
    def assistant(self) -> Assistant | None:
        return self.config.assistant if "provenance" in self.profiles else None

    @property
    def judges_broker(self) -> bool:
        return not self.assistant or self.profiles != ["provenance"]

    @property
    def name(self) -> str:
        return (
            self.assistant.name if self.assistant and not self.judges_broker else self.config.candidate.name
        )

    @property
    def scenario_paths(self) -> list[Path]:
        return [self.folder / name for name in self.config.scenarios]

    @property
    def files(self) -> list[str]:
        """What is judged, where that is files."""
        broker = self.config.candidate.files if self.judges_broker else []
        return [*broker, *(self.assistant.files if self.assistant else [])]


class WaiverFile(Section):
    waivers: list[Waiver] = []
