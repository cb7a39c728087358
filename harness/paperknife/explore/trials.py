"""Running plans, each under fresh names, in one world after another."""

import itertools
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from paperknife.checks.context import Context
from paperknife.checks.run import requirements_of
from paperknife.checks.scenario import Judgement, judge_scenario
from paperknife.errors import Aborted
from paperknife.explore.plan import Plan
from paperknife.explore.play import Play
from paperknife.history.header import Header
from paperknife.history.log import WorldLog
from paperknife.job import Job
from paperknife.marks import Scenario
from paperknife.stage.scene import Scene
from paperknife.stage.session import Session
from paperknife_fakes.rules import Duplicates

# A candidate gets its package names when it starts, and each kill or clock jump concerns every earlier trial.
_NAMES_IN_A_WORLD = 300


@dataclass(frozen=True)
class Trial:
    plan: Plan
    judgement: Judgement
    name_of: Callable[[str | None], str | None] = lambda handle: None
    """The name in the plan of the operation with this handle."""


class Trials:
    def __init__(self, job: Job, header: Header) -> None:
        self.worlds: list[WorldLog] = []
        self._job, self._header = job, header
        self._numbers = itertools.count(1)
        self._session: Session | None = None
        self._unused: defaultdict[Duplicates | None, list[Scenario]] = defaultdict(list)
        self._plans: dict[str, Plan] = {}
        self.late: list[Trial] = []
        """Those that showed a violation only when their world was closed."""

    def run(self, plan: Plan) -> Trial:
        plays: list[Play] = []

        def steps(scene: Scene) -> None:
            plays.append(play := Play(scene.broker, scene.world))
            for each in plan.moves:
                getattr(play, each.method)(*each.arguments, **dict(each.options))
            play.finish()

        judgement = self.perform(steps, plan.duplicates)
        if not judgement.breaches:
            self._plans[judgement.episode.id] = plan
        return Trial(plan, judgement, plays[0].name_of)

    def perform(self, steps: Callable[[Scene], object], mode: Duplicates | None = None) -> Judgement:
        """Raises `Aborted` once the search cannot go on."""
        if self._session is None or not self._unused[mode]:
            self.close()
            self._session = self._open()
        session, scenario = self._session, self._unused[mode].pop(0)
        if not session.stopped:
            session.play(scenario, steps)
        if session.stopped:
            raise Aborted(session.stopped)
        return self._judge(session.log, scenario.id)

    def close(self, reason: str | None = None) -> None:
        session, self._session = self._session, None
        if session:
            if reason:
                session.stop(reason)
            session.close(lambda: False)
            judged = [Trial(plan, self._judge(session.log, name)) for name, plan in self._plans.items()]
            self.late += [trial for trial in judged if trial.judgement.breaches]
            self._plans.clear()

    def _open(self) -> Session:
        others = self._job.config.assume.duplicates[1:]
        shares: dict[Duplicates | None, int] = {None: _NAMES_IN_A_WORLD}
        for mode, count in (shares | dict.fromkeys(others, _NAMES_IN_A_WORLD // 4)).items():
            names = (f"trial-{number}" for number in itertools.islice(self._numbers, count))
            self._unused[mode] = [Scenario(name, [], duplicates=mode) for name in names]
        pool = [scenario for each in self._unused.values() for scenario in each]
        # Each world has names of its own, since a `url` candidate keeps its state from one to the next.
        job = self._job.model_copy(update={"seed": self._job.seed + len(self.worlds)})
        self._session = Session(job, pool, f"world-{len(self.worlds) + 1}")
        self.worlds.append(self._session.log)
        self._session.open()
        return self._session

    def _judge(self, world: WorldLog, name: str) -> Judgement:
        required = requirements_of(self._header, [world])
        return judge_scenario(world.episodes[name], Context.of(self._header, world), required)
