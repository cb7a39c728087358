"""A whole examination: the start, the opening, and then each capability."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from paperknife.doctor.assistant_probes import ASSISTANT_PROBES
from paperknife.doctor.probes import PROBES
from paperknife.doctor.walk import Step, walk
from paperknife.errors import NotTested
from paperknife.history.entries import OPENING, Log
from paperknife.job import Job
from paperknife.marks import Scenario
from paperknife.requirements import REQUIREMENTS, Feature
from paperknife.stage.session import Session

_WITHOUT_REAL_WAITS = ("RECORD-4", "RECORD-7", "FAIL-4", "AUDIT-6")


@dataclass(frozen=True)
class Capability:
    name: str
    condition: Literal["working", "broken", "absent"]
    remark: str
    unlocks: list[str]


class Examination:
    def __init__(self, job: Job, suite: list[Scenario]) -> None:
        self._job = job
        self._suite = suite
        self._probes = (PROBES if job.judges_broker else {}) | (ASSISTANT_PROBES if job.assistant else {})
        self._trials = {name: Scenario(f"probe-{name}", ["LIVE-1"]) for name in self._probes}
        self._session = Session(job, list(self._trials.values()), "doctor")

    def honest_release(self) -> list[Step]:
        session, config = self._session, self._job.config
        session.open()
        opening = session.log.episodes.get(OPENING)
        if opening is None:
            return [
                Step("start", session.stopped or "", "correct that; the end of its log, if any, is below")
            ]
        steps = [Step("start", f"{config.candidate.worker_count} worker(s) listen"), *walk(opening, config)]
        if steps[-1].change is None and session.stopped:
            steps.append(
                Step("opening", session.stopped.partition("succeed. ")[2] or session.stopped, "correct that")
            )
        elif steps[-1].change is None:
            found = session.log.capabilities
            when = "on `execute`" if "gap" in found else "on approval"
            steps.append(
                Step("dispatch", when + (", in the background" if {"background", "status"} <= found else ""))
            )
        return steps

    def capabilities(self) -> Iterator[Capability]:
        for name, probe in self._probes.items():
            unlocks = self._unlocked_by(name)
            if name not in self._session.log.capabilities:
                yield Capability(name, "absent", f"To get it, {probe.to_get_it}.", unlocks)
                continue
            try:
                problem = self._session.play(self._trials[name], probe.run)
            except NotTested as limit:
                problem = limit
                self._session.finish(self._trials[name], limit)
            if problem is None:
                yield Capability(name, "working", "", unlocks)
                continue
            advice = " If it has none, list it in assume.absent." if name in get_args(Feature) else ""
            # Only `envelope` asks anyone to declare these, so under `core` they were merely presumed.
            presumed = (
                name in ("raw", "revisions", *get_args(Feature)) and "envelope" not in self._job.profiles
            )
            if presumed:
                yield Capability(name, "absent", f"Only `envelope` needs it.{advice}", unlocks)
            else:
                yield Capability(name, "broken", f"{problem}{advice}", unlocks)

    def close(self) -> str:
        """Returns the end of the candidate's log."""
        self._session.shut_down()
        return "".join(entry.tail for entry in self._session.log.entries if isinstance(entry, Log))

    def _unlocked_by(self, capability: str) -> list[str]:
        asked = {capability, "states"} if capability in ("status", "reconcile") else {capability}
        names = {
            name
            for each in self._suite
            if asked & {*each.needs, *each.only_with}
            for name in each.requirements
        }
        names |= set(_WITHOUT_REAL_WAITS if capability == "clock" else ())
        return [name for name in REQUIREMENTS if name in names]
