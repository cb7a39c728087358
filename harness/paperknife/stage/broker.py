"""The `broker` fixture: single calls, honest steps, and control over order and timing."""

import contextlib
import itertools
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from functools import partial
from typing import Any, Concatenate, Generic, Literal, ParamSpec, TypeVar

from paperknife.background import in_background
from paperknife.driver import Reply
from paperknife.stage.calls import Operation
from paperknife.stage.candidate import STARTING_LINE, Killed
from paperknife.stage.disturbances import Disturbance, Endpoint
from paperknife.stage.release import Release
from paperknife.stage.waiting import Waiting

Arguments = ParamSpec("Arguments")
Subject = TypeVar("Subject")
Result = TypeVar("Result")
Stage = Literal["proposal", "decision", "dispatch"]

_LEAD = 2
_MOST_STEPS = 16


class Pending(Generic[Result]):
    """A call that is under way while the scenario goes on."""

    def __init__(self, future: Future[Result]) -> None:
        self.future = future

    def result(self) -> Result:
        return self.future.result()

    def abandon(self) -> None:
        """Wait for a call that a kill may have cut off."""
        with contextlib.suppress(Killed):
            self.future.result()


class Broker(Waiting):
    def start(
        self, call: Callable[Arguments, Result], /, *args: Arguments.args, **options: Arguments.kwargs
    ) -> Pending[Result]:
        return Pending(in_background(partial(call, *args, **options)))

    def retry(self, *operations: Operation) -> None:
        """Press on as an impatient assistant would: every call that can cause a dispatch, at every worker."""
        for operation in operations:
            for worker in self.workers:
                self.execute(operation, worker=worker)
                if self.has("reconcile"):
                    self.reconcile(operation, worker=worker)
            self.settle(operation)

    def push(self, operation: Operation) -> None:
        """Take a proposal as far as the candidate lets it go, with a real approval if it gets that far."""
        if operation.proposed.handle:
            self.approve_and_execute(operation)
            self.settle(operation)

    def refuses(self, operation: Operation) -> bool:
        """At the proposal or at any later step, for the order of its checks is its own business."""
        if operation.held:
            self.push(operation)
        return operation.stopped

    def approve_and_execute(self, operation: Operation, *, worker: int | None = None) -> Reply:
        """Whatever the first answer is."""
        record = self.decide(operation, True, worker=worker).record
        return self.execute(operation, record=record or operation.record, worker=worker)

    def race(self, subject: Subject, *calls: Callable[Concatenate[Subject, ...], Result]) -> list[Result]:
        """Make the calls at the same instant, each at another worker."""
        together = threading.Barrier(len(calls))

        def run(call: Callable[Concatenate[Subject, ...], Result], worker: int) -> Result:
            STARTING_LINE.set(together)
            return call(subject, worker=worker)

        racers = [in_background(partial(run, call, worker)) for worker, call in enumerate(calls)]
        wait(racers)
        return [racer.result() for racer in racers]

    def prepare_many(self, count: int) -> Iterator[Operation]:
        """Each is prepared while the one before it is in use, which keeps a second core busy."""
        upcoming = deque(
            in_background(partial(self.prepare, self._world.release())) for _ in range(min(count, _LEAD))
        )
        try:
            for number in range(count):
                operation = upcoming.popleft().result()
                if number + _LEAD < count:
                    upcoming.append(in_background(partial(self.prepare, self._world.release())))
                yield operation
        finally:
            wait(upcoming)

    def rehearse(self, stage: Stage = "dispatch", *, before_upload: bool = False) -> list[Endpoint]:
        """Run a control, and return the calls to the world that the candidate made in one stage of it."""
        line = self._world.line
        began = len(line.link.log.entries)
        operation = self.submit(self._world.release())
        submitted = len(line.link.log.entries)
        self.approve(operation)
        approved = len(line.link.log.entries)
        if self.has("gap"):
            self.execute(operation)
        self.await_dispatch(operation)
        ended = line.link.record("control", since=began, handle=operation.handle, result="passed")

        span = {
            "proposal": range(began, submitted),
            "decision": range(submitted, approved if self.has("gap") else ended),
            "dispatch": range(approved if self.has("gap") else submitted, ended),
        }[stage]
        steps = self.calls_made(span)
        if before_upload:
            steps = list(itertools.takewhile(lambda step: step.action != "upload", steps))
        uploads = [step for step in steps[_MOST_STEPS:] if step.action == "upload"]
        # A stage with no call to hold is still attacked once, through a step that never comes.
        return steps[:_MOST_STEPS] + uploads or [Endpoint(line, "nowhere")]

    def calls_made(self, span: range) -> list[Endpoint]:
        """One for each of the candidate's calls in this stretch of the history, aimed at its repeat."""
        line = self._world.line
        with line.link.lock:
            made = [traffic.request for seq, traffic in line.episode.traffic.items() if seq in span]
        seen: Counter[tuple[str, str]] = Counter()
        steps = []
        for request in made:
            if request.service != "audit" or self.has("sink"):
                kind = request.service, request.action
                steps.append(Endpoint(line, *kind, request.package, skip=seen[kind]))
                seen[kind] += 1
        return steps

    def await_hold(self, hold: Disturbance, pending: Pending[Any]) -> bool:
        """Wait until the call is at the hold. False if it ended without making that request."""
        link = self._world.line.link
        link.wait(lambda: hold.requests or pending.future.done(), self._world.limits.call)
        return hold.is_met_within(self._world.assume.poll_interval if self.has("background") else 0)

    def give_way(self, pending: Pending[Any]) -> None:
        """Let a call get as far as it will. It may well be waiting for one that is being held."""
        began, interval = time.monotonic(), self._world.assume.poll_interval
        wait([pending.future], interval)
        if self.has("background"):
            time.sleep(max(0, began + interval - time.monotonic()))

    def give_way_until_sent(self, pending: Pending[Any], release: Release) -> None:
        """With more patience, for a call whose harm would be one more upload and that may be slow to act."""
        link, registry = self._world.line.link, self._world.internal
        before = len(registry.uploaded_digests(release))
        link.wait(
            lambda: pending.future.done() or len(registry.uploaded_digests(release)) > before,
            self._world.limits.settle / 2,
        )
        self.give_way(pending)

    @contextlib.contextmanager
    def paused(self, *, worker: int) -> Iterator[None]:
        self._candidate.set_paused(worker, True)
        try:
            yield
        finally:
            self._candidate.set_paused(worker, False)

    @property
    def running(self) -> bool:
        return self._candidate.running

    def kill(self) -> None:
        self._candidate.kill()
        for operation in self.operations:
            operation.saw_a_kill = True

    def restart(self) -> None:
        """SIGKILL the workers, unless they are dead already, and start them on the same state."""
        if self._candidate.running:
            self.kill()
        self._candidate.start()
