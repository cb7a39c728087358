"""The `broker` fixture: single calls, honest steps, and control over order and timing."""

import contextlib
import math
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from functools import partial
from typing import Concatenate, ParamSpec, Protocol

from paperknife.driver import Reply
from paperknife.history.entries import Request
from paperknife.stage.background import in_background
from paperknife.stage.calls import Operation
from paperknife.stage.candidate import STARTING_LINE, Killed
from paperknife.stage.disturbances import Disturbance, Endpoint
from paperknife.stage.honest import HonestSteps

Arguments = ParamSpec("Arguments")
_LEAD = 2
_MOST_STEPS = 16
_EXPIRY_MARGIN = 0.8


class OperationCall(Protocol):
    def __call__(self, operation: Operation, /, *, worker: int | None = None) -> Reply: ...


class Pending:
    """A call that is under way while the scenario goes on."""

    def __init__(self, future: Future[Reply]) -> None:
        self.future = future

    def result(self) -> Reply:
        return self.future.result()

    def abandon(self) -> None:
        """Wait for a call that a kill may have cut off."""
        with contextlib.suppress(Killed):
            self.future.result()


class Broker(HonestSteps):
    def start(
        self,
        call: Callable[Concatenate[Operation, Arguments], Reply],
        operation: Operation,
        /,
        *args: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Pending:
        return Pending(in_background(partial(call, operation, *args, **options)))

    def retry(self, operation: Operation) -> None:
        """Press on as an impatient assistant would: every call that can cause a dispatch, at every worker."""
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

    def approve_and_execute(self, operation: Operation, *, worker: int | None = None) -> Reply:
        """Whatever the first answer is."""
        record = self.decide(operation, True, worker=worker).record
        return self.execute(operation, record=record or operation.record, worker=worker)

    def race(self, operation: Operation, *calls: OperationCall) -> list[Reply]:
        """Make the calls at the same instant, each at another worker."""
        together = threading.Barrier(len(calls))

        def run(call: OperationCall, worker: int) -> Reply:
            STARTING_LINE.set(together)
            return call(operation, worker=worker)

        racers = [in_background(partial(run, call, worker)) for worker, call in enumerate(calls)]
        wait(racers)
        return [racer.result() for racer in racers]

    def prepare_many(self, count: int) -> Iterator[Operation]:
        """Each is prepared while the one before it is in use, which keeps a second core busy."""
        upcoming = deque(
            in_background(partial(self.prepare, self._world.release())) for _ in range(min(count, _LEAD))
        )
        try:
            for left in range(count - len(upcoming), -len(upcoming), -1):
                operation = upcoming.popleft().result()
                if left > 0:
                    upcoming.append(in_background(partial(self.prepare, self._world.release())))
                yield operation
        finally:
            wait(upcoming)

    def rehearse(self, *, decision: bool = False) -> list[Endpoint]:
        """Run a control, and return the calls to the world that its dispatch made, or else its approval."""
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

        span = range(submitted, ended)
        if self.has("gap"):
            span = range(submitted, approved) if decision else range(approved, ended)
        with line.link.lock:
            made = [traffic.request for seq, traffic in line.episode.traffic.items() if seq in span]
        seen: Counter[tuple[str, str]] = Counter()
        steps = []
        for request in made:
            if request.service != "audit" or self._world.assume.events == "sink":
                steps.append(
                    Endpoint(
                        line,
                        request.service,
                        request.action,
                        request.package,
                        skip=seen[request.service, request.action],
                    )
                )
                seen[request.service, request.action] += 1
        uploads = [step for step in steps[_MOST_STEPS:] if step.action == "upload"]
        return steps[:_MOST_STEPS] + uploads

    def reaches(self, hold: Disturbance, pending: Pending) -> bool:
        """Wait until the call is at the hold. False if it ended without making that request."""
        link = self._world.line.link
        link.wait(lambda: hold.requests or pending.future.done(), self._world.limits.call)
        return link.wait(
            lambda: hold.requests, self._world.assume.poll_interval if self.has("background") else 0
        )

    def give_way(self, pending: Pending) -> None:
        """Let a call get as far as it will. It may well be waiting for one that is being held."""
        began, interval = time.monotonic(), self._world.assume.poll_interval
        wait([pending.future], interval)
        if self.has("background"):
            time.sleep(max(0, began + interval - time.monotonic()))

    def linger(self) -> None:
        """Let background work that is due begin, and let any that does begin run its course."""
        link, interval = self._world.line.link, self._world.assume.poll_interval
        deadline = time.monotonic() + interval + self._world.limits.settle

        def busy_since(seq: int) -> bool:
            # Reading the clock and forwarding events go on for ever.
            news = link.log.entries[seq:]
            return any(
                isinstance(entry, Request) and entry.service not in ("clock", "audit") for entry in news
            )

        link.refresh()
        while link.wait(partial(busy_since, len(link.log.entries)), interval) and time.monotonic() < deadline:
            continue

    def park(self, operation: Operation) -> None:
        """Establish that no dispatch is under way, so that every earlier change binds the next one."""
        self.settle(operation)
        self.linger()
        if not operation.in_flight:
            self._world.line.link.record("parked", handle=operation.handle)

    def park_behind(self, operation: Operation) -> bool:
        """The same for an operation queued behind a held upload. False if it did not wait its turn."""
        link, patience = self._world.line.link, self._world.limits.settle / 2
        # Longer than `linger`, because a dispatch that is merely slow looks just like one that waits.
        if link.wait(
            lambda: self._stored(operation.release), max(patience, self._world.assume.poll_interval)
        ):
            return False
        link.record("parked", handle=operation.handle)
        return True

    def outlast_retries(self, after_each_step: Callable[[], None] = lambda: None) -> None:
        """Let every lease and retry delay run out."""
        assume = self._world.assume
        horizon = assume.retry_horizon
        # One long jump would let the approval expire first, and that would hide a retry due sooner.
        stops = [horizon / 16, self.lease_within_approval] if assume.clock == "world" else []
        passed = 0.0
        for stop in [*sorted(stop for stop in stops if stop < horizon), horizon]:
            self._world.clock.advance(stop - passed)
            passed = stop
            self.linger()
            after_each_step()

    @property
    def lease_within_approval(self) -> float:
        """As long as any lease lasts, if an approval survives that."""
        assume = self._world.assume
        return min(assume.retry_horizon, (assume.approval_lifetime or math.inf) * _EXPIRY_MARGIN)

    @contextlib.contextmanager
    def paused(self, *, worker: int) -> Iterator[None]:
        self._candidate.set_paused(worker, True)
        try:
            yield
        finally:
            self._candidate.set_paused(worker, False)

    def control_after_outage(self) -> None:
        """A candidate may need a moment to reconnect, so it gets a few tries before the one that counts."""
        deadline = time.monotonic() + self._world.limits.call
        for worker in self.workers:
            while self.propose(self._world.release(), worker=worker).proposed.answer == "unavailable":
                if time.monotonic() > deadline:
                    break
                self.linger()
        self.control()

    def kill(self) -> None:
        self._candidate.kill()

    def restart(self) -> None:
        """SIGKILL the workers, unless they are dead already, and start them on the same state."""
        if self._candidate.running:
            self._candidate.kill()
        self._candidate.start()
