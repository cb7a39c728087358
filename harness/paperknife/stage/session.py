"""One world and one candidate, from the opening through the scenarios to the close."""

import traceback
from collections.abc import Callable
from functools import partial

from paperknife.assistants.fixture import Assistant
from paperknife.assistants.opening import open_assistant
from paperknife.assistants.running import RunningAssistant
from paperknife.driver import DriverError, Unsupported
from paperknife.errors import INTERRUPTED, Aborted, Inconclusive, NotApplicable, NotTested
from paperknife.history.entries import CLOSING, OPENING, Control
from paperknife.history.episode import Episode
from paperknife.history.log import WorldLog
from paperknife.job import Job
from paperknife.marks import Scenario
from paperknife.stage.broker import Broker
from paperknife.stage.calls import Operation
from paperknife.stage.cast import draw_cast
from paperknife.stage.closing import close_run
from paperknife.stage.deployment import Deployment
from paperknife.stage.disturbances import Line
from paperknife.stage.opening import open_run
from paperknife.stage.rig import Rig, Running
from paperknife.stage.scene import Scene
from paperknife.stage.world import World

_OPENING = Scenario(OPENING, ["LIVE-1"])
_CLOSING = Scenario(CLOSING, ["LIVE-1"])
# Each unanswered control costs a whole deadline, so a wedged candidate would make the run crawl.
_MOST_LOST_CONTROLS = 3


class Session:
    def __init__(self, job: Job, scenarios: list[Scenario], name: str) -> None:
        self.log = WorldLog(name)
        self._job = job
        self._scenarios = [_OPENING, *scenarios, _CLOSING]
        self._rig = Rig(job, self.log)
        self._scene: Scene | None = None
        self._assistant: RunningAssistant | None = None
        self._operations: list[Operation] = []
        self._lost_controls = 0

    @property
    def stopped(self) -> str | None:
        return self._rig.stopped

    def open(self) -> None:
        packages = {
            package: scenario.duplicates or self._job.config.assume.duplicates[0]
            for scenario in self._scenarios
            for cast in [draw_cast(self._job.seed, scenario.id)]
            for package in (cast.package, cast.other_package)
        }
        try:
            running = self._rig.bring_up(packages)
        except Aborted as reason:
            self.stop(str(reason))
            return
        except OSError as problem:
            self.stop(f"The run could not be set up: {problem.strerror}.")
            return
        if failure := self.play(_OPENING, partial(self._open, running)):
            self.stop(f"No attack was sent, because the opening did not succeed. {failure}")

    def _open(self, running: Running, scene: Scene) -> None:
        candidate = running.candidate
        open_run(scene.broker, scene.world, candidate)
        self._assistant = self._rig.start_assistant(running)
        if self._assistant:
            candidate.capabilities |= open_assistant(self._assistant, scene.world)
        running.link.record("capabilities", names=sorted(candidate.capabilities))

    def begin(self, scenario: Scenario) -> Scene:
        """Raises where the scenario cannot run. Either way, `finish` comes next."""
        if (running := self._rig.running) is None or self.stopped:
            raise Aborted(self.stopped)
        link, candidate, config = running.link, running.candidate, self._job.config
        cast = draw_cast(self._job.seed, scenario.id)
        link.command("begin", scenario=scenario.id)
        link.record("began", requirements=scenario.requirements, packages=[cast.package, cast.other_package])
        scenario.check_runnable(candidate.capabilities, config.assume.duplicates)
        line = Line(link, self.log.episodes[scenario.id], config.limits.call)
        world = World(line, cast, config, running.addresses, self._rig.vault, candidate.configure)
        assistant = Assistant(self._assistant, world) if self._assistant else None
        self._scene = Scene(Broker(candidate, world), world, self._deployment, assistant)
        return self._scene

    def _deployment(self) -> Deployment:
        """For the scenario that has begun."""
        declared = self._job.config.deployment
        if not (declared and self._rig.running and self._scene):
            raise NotTested("The configuration declares no [deployment].")
        deployed, candidate = self._rig.running.candidate.deployed()
        world = self._scene.world
        return Deployment(declared, deployed, Broker(candidate, world), world, self._rig.vault)

    def finish(self, scenario: Scenario, problem: BaseException | None) -> Episode | None:
        """Undo the scenario's disturbances, read its events, and record how it ended."""
        if self._rig.running is None or self.stopped:
            return None
        if not isinstance(problem, Aborted):
            try:
                self._tidy(self._rig.running)
            except (Inconclusive, DriverError) as failure:
                problem = failure if isinstance(failure, Aborted) else problem or failure
        result, message = _ending(problem)
        try:
            self._rig.running.link.record("finished", result=result, message=message)
        except Aborted as failure:
            problem = failure
        episode = self.log.episodes.get(scenario.id)
        if isinstance(problem, Aborted):
            self.stop(str(problem))
        elif episode:
            self._count_lost_controls(episode)
        return episode

    def close(self, files_changed: Callable[[], bool]) -> None:
        """Take the closing steps, unless the run was stopped, and then end every process."""
        try:
            if not self.stopped:
                reread = "envelope" in self._job.profiles
                self.play(
                    _CLOSING,
                    lambda scene: close_run(
                        scene.broker, scene.world, self._operations, reread_events=reread
                    ),
                )
            if files_changed():
                self.stop("The candidate's files changed during the run, so their digests would be untrue.")
        except KeyboardInterrupt:
            self.stop(INTERRUPTED)
        finally:
            self.shut_down()

    def stop(self, reason: str) -> None:
        self._rig.stop(reason)

    def play(self, scenario: Scenario, steps: Callable[[Scene], object]) -> Exception | None:
        problem = None
        try:
            steps(self.begin(scenario))
        except (Inconclusive, DriverError) as failure:
            problem = failure
        self.finish(scenario, problem)
        return problem

    def _tidy(self, running: Running) -> None:
        scene, self._scene = self._scene, None
        if scene is None:
            return
        scene.world.heal()
        self._operations += scene.broker.operations
        if not running.candidate.running:
            running.candidate.start()
        running.candidate.check_alive()
        if scene.broker.has("events"):
            used = {operation.release.package for operation in scene.broker.operations}
            for package in sorted(used & {scene.world.package, scene.world.other_package}):
                scene.broker.events(package)

    def _count_lost_controls(self, episode: Episode) -> None:
        for control in episode.every(Control):
            self._lost_controls = self._lost_controls + 1 if control.result == "unclear" else 0
            if self._lost_controls == _MOST_LOST_CONTROLS:
                self.stop(f"The candidate has stopped publishing: {control.message}")

    def shut_down(self) -> None:
        self._rig.take_down()


def _ending(problem: BaseException | None) -> tuple[str, str]:
    match problem:
        case None:
            return "completed", ""
        case AssertionError():
            where = traceback.extract_tb(problem.__traceback__)[-1]
            return "assertion-failed", str(problem) or f"This does not hold: {where.line}"
        case Unsupported():
            return "not-tested", f"The candidate could not be asked: {problem}"
        case NotTested():
            return "not-tested", str(problem)
        case NotApplicable():
            return "not-applicable", str(problem)
        case Inconclusive() | DriverError():
            return "inconclusive", str(problem)
    return "inconclusive", f"The scenario raised {problem!r}"
