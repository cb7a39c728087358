"""One ordinary `paperknife run` for each built-in broker."""

import contextlib
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, computed_field

from paperknife.built_in import specimens, suggestion
from paperknife.checks.scenario import Outcome
from paperknife.errors import ConfigError
from paperknife.report.model import Report
from paperknife.report.text import some
from paperknife.requirements import REQUIREMENTS
from paperknife.selftest.commands import run_commands

Kind = Literal["fault", "variant", "reference"]


@dataclass(frozen=True)
class Trial:
    id: str
    kind: Kind
    breaks: tuple[str, ...] = ()
    containers: bool = False
    profile: str | None = None

    def arguments(self, seed: int, *, full: bool) -> list[str]:
        words = ["--reference"] if self.kind == "reference" else [f"--{self.kind}", self.id]
        words += ["--seed", str(seed), *(["--profile", self.profile] if self.profile else [])]
        if any(REQUIREMENTS[name].level == "SHOULD" for name in self.breaks):
            words.append("--strict")
        return words + (["-x", "-k", " or ".join(self.breaks)] if self.breaks and not full else [])


class Result(BaseModel):
    id: str
    kind: Kind
    breaks: list[str]
    exit_code: int
    outcomes: dict[str, Outcome]
    findings: int
    reason: str
    repeat: str

    @computed_field  # type: ignore[prop-decorator]
    @property
    def as_expected(self) -> bool:
        if self.kind == "fault":
            return self.exit_code == 1 and all(self.outcomes.get(name) == "fail" for name in self.breaks)
        return self.exit_code == 0

    @property
    def word(self) -> str:
        if self.kind == "fault":
            return "caught" if self.as_expected else "MISSED"
        return {0: "passed", 1: "FALSE ALARM"}.get(self.exit_code, "NO VERDICT")


def choose_trials(names: list[str], *, containers: bool) -> tuple[list[Trial], list[str]]:
    """The trials to run, the long ones first, and the ids of those left out for needing containers."""
    listed = specimens()
    faults = [
        Trial(each["id"], "fault", tuple(each["breaks"]), each["containers"]) for each in listed["faults"]
    ]
    trials = [
        Trial("reference", "reference"),
        Trial("reference-assistant", "reference", profile="provenance"),
        *(Trial(each["id"], "variant") for each in listed["variants"]),
        *sorted(faults, key=lambda trial: list(REQUIREMENTS).index(trial.breaks[0])),
    ]
    known = {name for trial in trials for name in (trial.id, *trial.breaks)}
    for name in names:
        if name not in known:
            raise ConfigError(
                f"no built-in broker is called `{name}` or breaks it; {suggestion(name, known)}"
            )
    chosen = [trial for trial in trials if not names or {trial.id, *trial.breaks} & set(names)]
    left_out = [trial.id for trial in chosen if trial.containers and not containers]
    if len(left_out) == len(chosen):
        raise ConfigError(f"{some(left_out)}: only in containers; add --containers")
    return [trial for trial in chosen if trial.id not in left_out], left_out


def run_trials(trials: list[Trial], out: Path, *, seed: int, full: bool, workers: int) -> Iterator[Result]:
    arguments = {trial: ["run", *trial.arguments(seed, full=full)] for trial in trials}
    commands = {trial: [*words, "--out", str(out / trial.id)] for trial, words in arguments.items()}
    with contextlib.closing(run_commands(commands, workers)) as endings:
        for trial, exit_code, output in endings:
            yield _result(
                trial, exit_code, out / trial.id, output, shlex.join(["paperknife", *arguments[trial]])
            )


def _result(trial: Trial, exit_code: int, folder: Path, output: str, repeat: str) -> Result:
    path = folder / "report.json"
    report = Report.model_validate_json(path.read_bytes()) if path.exists() else None
    rows = report.requirements if report else []
    if trial.breaks:
        surprises = [row for row in rows if row.id in trial.breaks and row.outcome != "fail"]
    else:
        surprises = [row for row in rows if row.outcome not in ("pass", "not-applicable")]
    reasons = [*(report.problems if report else output.splitlines()[-1:])]
    reasons += [f"{row.id} is {row.outcome}. {row.reason}".strip() for row in surprises]
    return Result(
        id=trial.id,
        kind=trial.kind,
        breaks=list(trial.breaks),
        exit_code=exit_code,
        outcomes={row.id: row.outcome for row in rows},
        findings=sum(finding.in_profile for finding in report.findings) if report else 0,
        reason=" ".join(reasons[:3]),
        repeat=repeat,
    )
