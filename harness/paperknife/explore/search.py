"""The search itself: share the time between sweep and generation, and work up what is found."""

import hashlib
import itertools
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import get_args

from paperknife.checks.scenario import Breach
from paperknife.checks.waivers import in_force, today
from paperknife.driver import State
from paperknife.errors import INTERRUPTED, Aborted
from paperknife.explore.generation import generated
from paperknife.explore.plan import Plan, move
from paperknife.explore.shrinking import shrink
from paperknife.explore.sweep import Cell, Point, by_promise, cells, pairs, record_points
from paperknife.explore.trials import Trial, Trials
from paperknife.explore.writing import scenario_source
from paperknife.history.entries import OPENING, Armed, Fired
from paperknife.history.header import Found, Planned, Search
from paperknife.history.saved import History
from paperknife.job import Job
from paperknife.report.findings import headline_of
from paperknife.running.header import header_for

_SWEEPS_SHARE = 0.25
_SECONDS_TO_SHRINK = 90
_CONFIRMATIONS = 5
_TRIES_FOR_A_RACE = 4
_HONEST = (move("propose", "a"), move("approve", "a"), move("execute", "a"))


class Explorer:
    def __init__(self, job: Job, seconds: float, out: Path, tell: Callable[[str], None]) -> None:
        self.files: dict[str, bytes] = {}
        self._job, self._out, self._tell = job, out, tell
        self._search = Search(seconds=seconds, states=dict.fromkeys(get_args(State)[1:], 0))
        plan = [Planned(id=OPENING, requirements=["LIVE-1"], description="An honest release.", theme="run")]
        self._header = header_for(job).model_copy(update={"search": self._search, "plan": plan})
        self._trials = Trials(job, self._header)
        self._known: set[object] = set()

    def run(self, *, keep_going: bool) -> History:
        try:
            self._explore(keep_going)
            self._trials.close()
            for trial in list(self._trials.late):
                later = (*trial.plan.moves, move("wait", "retries"), move("restart"))
                self._work_up(replace(trial, plan=replace(trial.plan, moves=later)))
            self._trials.close()
        except Aborted:
            pass
        except KeyboardInterrupt:
            self._trials.close(INTERRUPTED)
        finally:
            self._trials.close("The search ended in an error.")
        return History(self._header, self._trials.worlds)

    def _explore(self, keep_going: bool) -> None:
        began, points = time.monotonic(), list[Point]()
        recording = self._trials.perform(lambda scene: points.extend(record_points(scene)))
        if not points:
            self._trials.close(f"No honest release could be recorded. {recording.reason}")
            return
        self._tell(f"An honest release makes {len(points)} calls to the world.")
        streams = {"sweep": self._sweep(points), "generate": self._generate(points)}
        spent, told = Counter[str](), began
        while (now := time.monotonic()) < began + self._search.seconds:
            source = "sweep" if spent["sweep"] <= _SWEEPS_SHARE * (now - began) * 1000 else "generate"
            kind, trial = next(streams[source])
            spent[source] += round((time.monotonic() - now) * 1000)
            self._count(kind, trial)
            if self._work_up(trial, found_after=time.monotonic() - began) and not keep_going:
                return
            if now - told > 5:
                told = now
                self._tell(
                    f"{now - began:5.0f} s  {', '.join(f'{n} {k}' for k, n in self._search.trials.items())}"
                )

    def _sweep(self, points: list[Point]) -> Iterator[tuple[str, Trial]]:
        grid = cells(points)
        for cell in grid:
            self._search.grid.setdefault(cell.row, {})[cell.disturbance] = "not tried"
        for mode in (None, *self._job.config.assume.duplicates[1:]):
            yield "honest", self._trials.run(Plan(_HONEST, mode))
        for cell in by_promise(grid):
            yield "single", self._try_cell(cell)
        for plan in pairs(grid, random.Random(self._job.seed)):
            yield "paired", self._trials.run(plan)

    def _try_cell(self, cell: Cell) -> Trial:
        trial = self._trials.run(cell.plan())
        judgement = trial.judgement
        self._search.grid[cell.row][cell.disturbance] = (
            "violation"
            if judgement.outcome == "fail"
            else "not reached"
            if not judgement.episode.every(Fired)
            else "clean"
            if judgement.outcome == "pass"
            else "no proof"
        )
        return trial

    def _generate(self, points: list[Point]) -> Iterator[tuple[str, Trial]]:
        for plan in generated(points, self._job.config.assume.duplicates, self._job.seed):
            yield "generated", self._trials.run(plan)

    def _count(self, kind: str, trial: Trial) -> None:
        search, episode = self._search, trial.judgement.episode
        search.trials[kind] = search.trials.get(kind, 0) + 1
        search.proved_nothing += trial.judgement.outcome not in ("pass", "fail")
        search.faults_armed += len(episode.every(Armed))
        search.faults_fired += len({each.rule for each in episode.every(Fired)})
        if kind == "generated":
            control = max(
                episode.operations,
                key=lambda handle: episode.operations[handle].proposal.call.seq,
                default="",
            )
            states = {each.state for each in episode.exchanges.values() if each.call.handle != control}
            for state in states & set(search.states):
                search.states[str(state)] += 1

    def _work_up(self, trial: Trial, found_after: float | None = None) -> bool:
        """Shrink, confirm and write out what is new in this trial. True if that fails the gate."""
        waived = in_force(self._job.waivers, today())
        gates = False
        for breach in trial.judgement.breaches:
            if breach.counts and _signature(breach) not in self._known and not gates:
                self._known |= set(map(_signature, trial.judgement.breaches[:1])) | {_signature(breach)}
                when = f" after {found_after:.1f} s" if found_after else ""
                self._tell(f"Found{when}: {breach.requirement}  {headline_of(breach)} Shrinking it.")
                self._write(*self._shrunk(trial, breach))
                gates = self._header.counts(breach.requirement) and breach.requirement not in waived
        return gates

    def _shrunk(self, trial: Trial, breach: Breach) -> tuple[Plan, Breach, int]:
        deadline, wanted, shown = time.monotonic() + _SECONDS_TO_SHRINK, _signature(breach), breach

        def repeats(plan: Plan) -> bool:
            nonlocal shown
            same = [each for each in self._trials.run(plan).judgement.breaches if _signature(each) == wanted]
            shown = same[0] if same else shown
            return bool(same)

        def still_fails(plan: Plan) -> bool:
            return any(time.monotonic() < deadline and repeats(plan) for _ in range(tries))

        tries = 1 if all(repeats(trial.plan) for _ in range(2)) else _TRIES_FOR_A_RACE
        plan = shrink(trial.plan, still_fails, trial.name_of(breach.violation.handle))
        count = sum(map(repeats, itertools.repeat(plan, _CONFIRMATIONS)))
        return plan, shown, count

    def _write(self, plan: Plan, breach: Breach, repeats: int) -> None:
        tag = hashlib.sha256(repr(plan).encode()).hexdigest()[:6]
        name = f"test_found_{breach.requirement.lower().replace('-', '_')}_{tag}"
        source = scenario_source(
            name, breach.requirement, headline_of(breach), plan, repeats / _CONFIRMATIONS
        )
        # The name stands for these steps, so a file that has it differs only by someone's edits.
        if not (self._out / f"{name}.py").exists():
            self.files[f"{name}.py"] = source.encode()
        found = Found(
            trial=breach.episode.id,
            requirement=breach.requirement,
            steps=[str(each) for each in plan.moves],
            repeats=repeats,
            runs=_CONFIRMATIONS,
            file=f"{name}.py",
            command=self._job.pytest_command(str(self._out / f"{name}.py")),
        )
        self._search.found.append(found)
        for step in (*found.steps, "play.finish()"):
            self._tell(f"  {step}")


def _signature(breach: Breach) -> object:
    return breach.violation.cause, breach.requirement
