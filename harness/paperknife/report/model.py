"""`report.json`. Every other form of the report derives from this one."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

from paperknife.checks.run import Verdict
from paperknife.checks.scenario import Outcome
from paperknife.checks.waivers import WaiverStatus
from paperknife.config import Assumptions
from paperknife.history.entries import Image
from paperknife.history.header import CandidateFacts, Search
from paperknife.identity import Identity, Subject
from paperknife.requirements import Profile

FORMAT_VERSION = 1
Lane = Literal["assistant", "approver", "workers", "registry", "faults"]


class RequirementResult(BaseModel):
    id: str
    level: Literal["MUST", "SHOULD"]
    outcome: Outcome
    text: str
    reason: str
    waived: bool
    asked: list[str]
    """The scenarios that put it to the candidate."""
    not_asked: list[str]
    """Those that could not, or had nothing to attack. Each has its reason under `scenarios`."""

    @property
    def label(self) -> str:
        return f"{self.outcome} (waived)" if self.waived else self.outcome


class ScenarioResult(BaseModel):
    id: str
    requirements: list[str]
    outcome: Outcome
    seconds: float
    theme: str
    description: str
    reason: str
    notes: list[str]


class Step(BaseModel):
    seq: int
    lane: Lane
    actor: str
    text: str
    answer: str = ""
    """For a call: which worker answered, and what."""
    violation: bool = False


class Finding(BaseModel):
    """One defect, however many scenarios met it."""

    requirement: str
    gates: bool
    """False if it is waived, a SHOULD without `--strict`, or outside the run's profiles."""
    waived: bool
    in_profile: bool
    headline: str
    sides: dict[str, str]
    scenario: str
    timeline: list[Step]
    broker_said: list[str]
    registry_saw: list[str]
    control: Literal["passed", "failed", "not reached"]
    fix: str
    repeat: str
    other_requirements: list[str]
    other_scenarios: list[str]


class WaiverResult(BaseModel):
    requirement: str
    reason: str
    owner: str
    expires: date
    status: WaiverStatus


class ControlResult(BaseModel):
    """What this run says about one control of a catalogue. It is evidence, not certification."""

    catalogue: str
    id: str
    title: str
    requirements: list[str]
    evidence: Literal["for", "partial", "against", "none"]


class Report(BaseModel):
    format_version: Literal[1] = 1
    paperknife_version: str
    verdict: Verdict
    exit_code: int
    seed: int
    started_at: str
    seconds: float
    profiles: list[Profile]
    profiles_not_run: list[Profile]
    partial: bool
    strict: bool
    candidate: CandidateFacts
    identity: Identity
    configuration: list[Subject]
    location: str
    command: str
    """Repeats the run."""
    images: dict[str, Image]
    """In containers: what ran as `candidate`, as `world` and as each side service."""
    assumptions: Assumptions
    capabilities: list[str]
    notes: list[str]
    problems: list[str]
    requirements: list[RequirementResult]
    scenarios: list[ScenarioResult]
    findings: list[Finding]
    waivers: list[WaiverResult]
    controls: list[ControlResult]
    search: Search | None = None
    log_tail: str
    """The end of the candidate's log, where the run reached no verdict or was stopped."""
