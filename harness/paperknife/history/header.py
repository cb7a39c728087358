"""The first line of `history.jsonl`."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from paperknife.config import Assumptions, Waiver
from paperknife.identity import Identity, Subject
from paperknife.requirements import REQUIREMENTS, Profile, Requirement


class Planned(BaseModel):
    id: str
    requirements: list[str]
    description: str
    theme: str
    command: str | None = None
    """Repeats it, where `paperknife run` cannot."""


class CandidateFacts(BaseModel):
    name: str
    start: str
    workers: int
    driver: str | None
    package_tokens: bool


class AssistantFacts(BaseModel):
    name: str
    direct_writes: list[str]
    other_reads: list[str]


class Found(BaseModel):
    trial: str
    """A run of the shrunk steps."""
    requirement: str
    steps: list[str]
    repeats: int
    runs: int
    file: str
    command: str


class Search(BaseModel):
    """What `explore` tried. Its trials cover no requirement, so they can fail one but never pass one."""

    seconds: float
    trials: dict[str, int] = {}
    proved_nothing: int = 0
    states: dict[str, int] = {}
    """How many generated examples reached each."""
    faults_armed: int = 0
    faults_fired: int = 0
    grid: dict[str, dict[str, Literal["clean", "violation", "not reached", "no proof", "not tried"]]] = {}
    found: list[Found] = []


class Header(BaseModel):
    """The first line: all that the checks need besides the entries."""

    kind: Literal["run"] = "run"
    format_version: Literal[1] = 1
    paperknife_version: str
    started_at: str
    seed: int
    selector: list[str]
    profiles: Annotated[list[Profile], Field(min_length=1)]
    strict: bool
    partial: bool
    candidate: CandidateFacts
    assume: Assumptions
    plan: list[Planned]
    assistant: AssistantFacts | None = None
    search: Search | None = None
    own_requirements: list[Requirement] = []
    identity: Identity = Identity(kind="files", subjects=[])
    configuration: list[Subject] = []
    location: str = "paperknife.toml"
    """The configuration's path from where the run was started, for formats that need a place."""
    waivers: list[Waiver] = []

    @property
    def rows(self) -> dict[str, Requirement]:
        return REQUIREMENTS | {row.id: row for row in self.own_requirements}

    def counts(self, requirement: str) -> bool:
        """Whether its outcome bears on the verdict."""
        return self.strict or self.rows[requirement].level == "MUST"
