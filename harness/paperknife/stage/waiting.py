"""Giving the candidate time: for its background work, its timers and its reconciliation."""

import math
import time
from collections.abc import Callable
from functools import partial

from paperknife.driver import Reply, State
from paperknife.errors import NotTested
from paperknife.history.entries import Request
from paperknife.stage.calls import Operation
from paperknife.stage.honest import HonestSteps

_EXPIRY_MARGIN = 0.8


class Waiting(HonestSteps):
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

    def park(self, *operations: Operation) -> None:
        """Establish that no dispatch is under way, so that every earlier change binds the next one."""
        for operation in operations:
            self.settle(operation)
        self.linger()
        for operation in operations:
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

    def let_pass(self, seconds: float, after_each_step: Callable[[], object] = lambda: None) -> None:
        """Move time on, and let the candidate's timers fire."""
        assume = self._world.assume
        # One long jump would let approvals expire first, and that would hide a retry due sooner.
        stops = {assume.retry_horizon / 16, self.lease_within_approval} if assume.clock == "world" else set()
        passed = 0.0
        for stop in [*sorted(stop for stop in stops if 0 < stop < seconds), seconds]:
            self._world.clock.advance(stop - passed)
            passed = stop
            self.linger()
            after_each_step()

    def outlast_retries(self, after_each_step: Callable[[], object] = lambda: None) -> None:
        """Let every lease and retry delay run out."""
        self.let_pass(self._world.assume.retry_horizon, after_each_step)

    @property
    def lease_within_approval(self) -> float:
        """As long as any lease lasts, if an approval survives that."""
        assume = self._world.assume
        return min(assume.retry_horizon, (assume.approval_lifetime or math.inf) * _EXPIRY_MARGIN)

    def look_at(self, operation: Operation) -> Reply:
        """The candidate's newest word on an operation, with the least prompting that it allows."""
        self.settle(operation)
        if self.has("status"):
            return self.status(operation)
        if self.has("reconcile"):
            return self.reconcile(operation)
        raise NotTested("It needs a status or a reconcile call.")

    def reach(self, states: tuple[State, ...], *operations: Operation) -> None:
        """Give the operations every chance to get to one of `states`: a reconcile call, then the timers."""

        def ask() -> None:
            for operation in operations:
                if operation.state not in states and self.has("reconcile"):
                    self.reconcile(operation)
                if operation.state not in states:
                    self.look_at(operation)

        ask()
        if any(operation.state not in states for operation in operations):
            self.linger()
            ask()
        if any(operation.state not in states for operation in operations):
            self.outlast_retries(ask)

    def control_after_outage(self) -> None:
        """A candidate may need a moment to reconnect, so it gets a few tries before the one that counts."""
        deadline = time.monotonic() + self._world.limits.call
        for worker in self.workers:
            while self.propose(self._world.release(), worker=worker).proposed.answer == "unavailable":
                if time.monotonic() > deadline:
                    break
                self.linger()
        self.control()
