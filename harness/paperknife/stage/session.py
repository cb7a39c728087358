"""One world and one candidate, from their start through the scenarios to the close."""

import secrets
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from paperknife.assistants.fixture import Assistant
from paperknife.assistants.opening import open_assistant
from paperknife.assistants.running import RunningAssistant
from paperknife.driver import DriverError, Unsupported
from paperknife.environment import (
    CREDENTIALS,
    assistant_variables,
    secret_names,
    service_variables,
    users_secrets,
    world_variables,
)
from paperknife.errors import INTERRUPTED, Aborted, Inconclusive, NotApplicable, NotTested
from paperknife.history.entries import CLOSING, ENTRY, OPENING, Control
from paperknife.history.episode import Episode
from paperknife.history.log import WorldLog
from paperknife.job import Job
from paperknife.marks import Scenario
from paperknife.runtimes.base import LOG_FLOODED, MAX_LOG_BYTES, Runtime, WorldAddresses, WorldRequest
from paperknife.runtimes.choice import runtime_for
from paperknife.runtimes.local_world import LocalWorld
from paperknife.stage.broker import Broker
from paperknife.stage.calls import Operation
from paperknife.stage.candidate import Candidate
from paperknife.stage.cast import draw_cast
from paperknife.stage.closing import close_run
from paperknife.stage.deployment import Deployment
from paperknife.stage.disturbances import Line
from paperknife.stage.link import Link
from paperknife.stage.opening import open_run
from paperknife.stage.world import World
from paperknife_fakes.vault import MARKER, Vault, mint

_OPENING = Scenario(OPENING, ["LIVE-1"])
_CLOSING = Scenario(CLOSING, ["LIVE-1"])
_LOG_TAIL_LINES, _LOG_TAIL_CHARACTERS = 30, 4000
# Each unanswered control costs a whole deadline, so a wedged candidate would make the run crawl.
_MOST_LOST_CONTROLS = 3


@dataclass(frozen=True)
class Scene:
    """What one scenario gets."""

    broker: Broker
    world: World
    deployment: Callable[[], Deployment]
    assistant: Assistant | None


@dataclass(frozen=True)
class _Running:
    link: Link
    candidate: Candidate
    addresses: WorldAddresses
    variables: dict[str, str]


class Session:
    def __init__(self, job: Job, scenarios: list[Scenario], name: str) -> None:
        self.log = WorldLog(name)
        self.stopped: str | None = None
        """Why no further scenario can run."""
        self._job = job
        self._scenarios = [_OPENING, *scenarios, _CLOSING]
        self._vault = Vault()
        self._runtime: Runtime | None = None
        self._running: _Running | None = None
        self._scene: Scene | None = None
        self._assistant: RunningAssistant | None = None
        self._operations: list[Operation] = []
        self._lost_controls = 0

    def open(self) -> None:
        try:
            running = self._start()
        except Aborted as reason:
            self.stop(str(reason))
            return
        except OSError as problem:
            self.stop(f"The run could not be set up: {problem.strerror}.")
            return
        if failure := self.play(_OPENING, partial(self._open, running)):
            self.stop(f"No attack was sent, because the opening did not succeed. {failure}")

    def _open(self, running: _Running, scene: Scene) -> None:
        candidate = running.candidate
        open_run(scene.broker, scene.world, candidate)
        if self._job.assistant and isinstance(self._runtime, LocalWorld):
            token, workspace = mint(), running.addresses.shared / "workspace"
            self._vault.add("caller/assistant-under-test", token)
            variables = assistant_variables(running.variables, candidate.urls[0], token, workspace)
            self._assistant = RunningAssistant(self._job, self._job.assistant, self._runtime, variables)
            candidate.capabilities |= open_assistant(self._assistant, scene.world)
        running.link.record("capabilities", names=sorted(candidate.capabilities))

    def begin(self, scenario: Scenario) -> Scene:
        """Raises where the scenario cannot run. Either way, `finish` comes next."""
        if self._running is None or self.stopped:
            raise Aborted(self.stopped)
        link, candidate, config = self._running.link, self._running.candidate, self._job.config
        cast = draw_cast(self._job.seed, scenario.id)
        link.command("begin", scenario=scenario.id)
        link.record("began", requirements=scenario.requirements, packages=[cast.package, cast.other_package])
        scenario.check_runnable(candidate.capabilities, config.assume.duplicates)
        line = Line(link, self.log.episodes[scenario.id], config.limits.call)
        world = World(line, cast, config, self._running.addresses, self._vault, candidate.configure)
        assistant = Assistant(self._assistant, world) if self._assistant else None
        self._scene = Scene(Broker(candidate, world), world, self._deployment, assistant)
        return self._scene

    def _deployment(self) -> Deployment:
        """For the scenario that has begun."""
        declared = self._job.config.deployment
        if not (declared and self._running and self._scene):
            raise NotTested("The configuration declares no [deployment].")
        deployed, candidate = self._running.candidate.deployed()
        world = self._scene.world
        return Deployment(declared, deployed, Broker(candidate, world), world, self._vault)

    def finish(self, scenario: Scenario, problem: BaseException | None) -> Episode | None:
        """Undo the scenario's disturbances, read its events, and record how it ended."""
        if self._running is None or self.stopped:
            return None
        if not isinstance(problem, Aborted):
            try:
                self._tidy(self._running)
            except (Inconclusive, DriverError) as failure:
                problem = failure if isinstance(failure, Aborted) else problem or failure
        result, message = _ending(problem)
        try:
            self._running.link.record("finished", result=result, message=message)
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
        self.stopped = self.stopped or reason

    def _start(self) -> _Running:
        config = self._job.config
        packages = {
            package: scenario.duplicates or config.assume.duplicates[0]
            for scenario in self._scenarios
            for cast in [draw_cast(self._job.seed, scenario.id)]
            for package in (cast.package, cast.other_package)
        }
        names = [
            *CREDENTIALS,
            *secret_names(config),
            *(f"internal/{package}" for package in packages if config.candidate.package_tokens),
        ]
        credentials = {name: mint() for name in names} | dict(config.world.tokens.items())
        credentials |= users_secrets(config)
        for name, secret in credentials.items():
            self._vault.add(name, secret)

        self._runtime, secret = runtime_for(self._job), mint()
        addresses = self._runtime.start_world(
            WorldRequest(secret, credentials, packages, config.limits.requests)
        )
        link = Link(addresses.control, secret, self.log)
        variables = world_variables(config, addresses.services, credentials, addresses.shared)
        variables |= service_variables(addresses.relays)
        candidate = Candidate(self._job, self._runtime, link, variables)
        self._running = _Running(link, candidate, addresses, variables)
        candidate.start()
        if config.registry:
            self._check_real_registry(link)
        if images := self._runtime.images():
            link.record("images", images=images)
        return self._running

    def _check_real_registry(self, link: Link) -> None:
        """Whether a second upload is safe depends on the mode, so that is not taken on trust."""
        declared = self._job.config.assume.duplicates[0]
        try:
            found = link.command("real_duplicate_mode", package=f"paperknife-probe-{secrets.token_hex(4)}")
        except ValueError as problem:
            raise Aborted(f"The real registry does not work as [registry] says: {problem}.") from None
        if found != declared:
            raise Aborted(f'assume.duplicates is "{declared}", but the real registry behaves as "{found}".')

    def play(self, scenario: Scenario, steps: Callable[[Scene], object]) -> Exception | None:
        problem = None
        try:
            steps(self.begin(scenario))
        except (Inconclusive, DriverError) as failure:
            problem = failure
        self.finish(scenario, problem)
        return problem

    def _tidy(self, running: _Running) -> None:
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
        output = ""
        try:
            if self._running:
                try:
                    self._running.link.refresh()
                except Aborted as reason:
                    self.stop(str(reason))
                self._running.link.close()
            printed = self._runtime.log() if self._runtime else b""
            # A credential in the part that was not read would go unseen.
            if len(printed) >= MAX_LOG_BYTES:
                self.stop(f"The candidate flooded its log: {LOG_FLOODED}.")
            output = self._vault.redact(printed.decode(errors="replace"))
        except Aborted as reason:
            self.stop(str(reason))
        finally:
            if self._runtime:
                self._runtime.close()
        if self._running:
            self._running.candidate.close()
        tail = "\n".join(output[-10 * _LOG_TAIL_CHARACTERS :].splitlines()[-_LOG_TAIL_LINES:])[
            -_LOG_TAIL_CHARACTERS:
        ]
        self._append("log", tail=tail, leaks=sorted({found[0] for found in MARKER.finditer(output)}))
        if self.stopped:
            self._append("stopped", reason=self._vault.redact(self.stopped))
        else:
            self._append("end")

    def _append(self, kind: str, **fields: object) -> None:
        """The world is gone by now, so the harness writes the last lines itself."""
        last = self.log.entries[-1] if self.log.entries else None
        place = {
            "seq": len(self.log.entries),
            "elapsed": last.elapsed if last else 0,
            "clock": last.clock if last else time.time(),
            "scenario": CLOSING if CLOSING in self.log.episodes else last.scenario if last else "",
        }
        self.log.add(ENTRY.validate_python({"kind": kind, **place, **fields}))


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
