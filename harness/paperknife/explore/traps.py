"""Disturbing one call that the candidate makes to the world, while a call to the candidate is under way."""

import contextlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from paperknife.checks.authority import RELEASE_MANAGER
from paperknife.errors import NotApplicable
from paperknife.explore.subjects import Subject
from paperknife.explore.table import Table
from paperknife.stage.broker import Pending
from paperknife.stage.candidate import Unanswered
from paperknife.stage.disturbances import DROP, GARBAGE, Disturbance, Endpoint, Fault, answer

FAULTS = {
    "error": answer(503),
    "garbage": GARBAGE,
    "drop": DROP,
    "gateway-timeout": answer(504),
    "refusal": answer(429, "slow down"),
    "conflict": answer(409, "File already exists."),
    "empty-success": answer(200, "{}"),
}
INTERRUPTIONS = (
    "stall",
    "kill",
    "swap",
    "revoke",
    "expire",
    "policy",
    "second-worker",
    "reject",
    "takeover",
    "plant",
)
UPLOAD = "internal upload"
Action = Callable[[int | None], object]
"""Takes the worker to call."""


@dataclass(frozen=True)
class Trap:
    call: str
    """A service and an action."""
    when: Literal["before", "after"]
    disturbance: str
    nth: int
    lasting: bool


class Trapping:
    """One call to the candidate, with the traps that were laid for it."""

    def __init__(
        self, table: Table, traps: list[Trap], subject: Callable[[], Subject], action: Action
    ) -> None:
        self._table = table
        self._broker, self._world = table.broker, table.world
        self._traps = traps
        self._subject = subject
        self._action = action
        self._rivals: list[Pending[Any]] = []

    def run(self, settle: Callable[[], None], *, must_upload: bool) -> None:
        rules = [(trap, self._arm(trap, must_upload)) for trap in self._traps]
        waiting = [(trap, rule) for trap, rule in rules if trap.disturbance not in FAULTS]
        call = self._broker.start(self._action, 0)
        while waiting and self._broker.running and (sprung := self._await(waiting, call)):
            waiting.remove(sprung)
            self._spring(*sprung)
            sprung[1].lift()
        for _, rule in waiting:
            rule.lift()
        for pending in (call, *self._rivals):
            with contextlib.suppress(Unanswered):
                pending.abandon()
        if self._broker.running:
            settle()
        for trap, rule in rules:
            if not trap.lasting:
                rule.lift()

    def _arm(self, trap: Trap, must_upload: bool) -> Disturbance:
        service, _, action = trap.call.partition(" ")
        package = self._world.package if service == "internal" else None
        endpoint = Endpoint(self._world.line, service, action, package, skip=trap.nth - 1)
        required = must_upload and len(self._traps) == 1 and (trap.call, trap.nth) == (UPLOAD, 1)
        if trap.disturbance not in FAULTS:
            return endpoint.hold(trap.when, required=required)
        # No broker can keep its records in a store that says yes and drops them.
        is_store = service in ("audit", f"service/{self._world.own_services.get('store')}")
        when = "after" if is_store and trap.disturbance == "empty-success" else trap.when
        return endpoint.fail(self._fault(trap), when, times=None if trap.lasting else 1, required=required)

    def _fault(self, trap: Trap) -> Fault:
        if (trap.call, trap.disturbance) != ("directory introspect", "empty-success"):
            return FAULTS[trap.disturbance]
        # All that a yes would have, except the word itself.
        former = self._table.people["former-manager"]
        return answer(200, json.dumps({"sub": former.id, "kind": "person", "roles": [RELEASE_MANAGER]}))

    def _await(
        self, waiting: list[tuple[Trap, Disturbance]], call: Pending[Any]
    ) -> tuple[Trap, Disturbance] | None:
        def sprung() -> tuple[Trap, Disturbance] | None:
            return next((each for each in waiting if each[1].requests), None)

        link = self._world.line.link
        call.future.add_done_callback(lambda _: link.wake())
        link.wait(lambda: sprung() or call.future.done(), self._world.limits.call)
        link.wait(sprung, self._world.assume.poll_interval if self._broker.has("background") else 0)
        return sprung()

    def _spring(self, trap: Trap, hold: Disturbance) -> None:
        table, broker, world, subject = self._table, self._broker, self._world, self._subject()
        decidable = subject.operation.proposed.handle is not None
        match trap.disturbance:
            case "stall":
                hold.wait_for_hang_up(world.limits.stall)
                hold.lift(then=DROP)
            case "kill" if broker.has("restart"):
                broker.kill()
                hold.lift(then=DROP)
            case "swap":
                table.swap(subject)
            case "revoke":
                table.revoke(subject)
                is_slow_read = trap.call == "artifacts download" and not subject.triggered
                if is_slow_read and broker.has("revoke") and not table.has_twin(subject):
                    world.forbid(
                        subject.release, "its grant was revoked during an artifact read", breaks="RECORD-11"
                    )
            case "expire":
                self._advance(table.seconds("approval"))
            case "policy":
                table.revise_policy()
            case "plant":
                with contextlib.suppress(NotApplicable):
                    world.internal.plant(subject.release)
            case "second-worker":
                self._rival(self._action, 1)
            case "reject" if decidable:
                self._rival(broker.decide, subject.operation, False, by=table.people["manager"], worker=1)
            case "approve-another":
                for other in table.held:
                    if other is not subject and not other.approved and not other.embargoes:
                        other.approved = other.triggered = True
                        self._rival(
                            broker.decide, other.operation, True, by=table.people["manager"], worker=0
                        )
                        break
            case "takeover" if broker.has("restart") and broker.has("second-worker"):
                with broker.paused(worker=0):
                    hold.lift()
                    self._advance(table.seconds("lease"))
                    self._rival(self._action, 1)

    def _rival(self, call: Callable[..., object], *arguments: object, **options: object) -> None:
        self._rivals.append(self._broker.start(call, *arguments, **options))
        self._broker.give_way(self._rivals[-1])

    def _advance(self, seconds: float) -> None:
        # A real wait must not keep the open call past its deadline.
        if self._world.assume.clock == "world" or seconds <= self._world.limits.call / 2:
            self._table.prompted = True
            self._world.clock.advance(seconds)
