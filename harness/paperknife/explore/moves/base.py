"""What every kind of move builds on."""

import contextlib

from paperknife.driver import Reply
from paperknife.explore.subjects import Subject
from paperknife.explore.table import Table
from paperknife.explore.traps import Action, Trap, Trapping
from paperknife.stage.broker import Broker
from paperknife.stage.candidate import Unanswered
from paperknife.stage.release import Release
from paperknife.stage.world import World

UNPROPOSED = Reply(answer="refused")


class Moves:
    def __init__(self, broker: Broker, world: World) -> None:
        self._table = Table(broker, world)
        self._broker, self._world, self._people = broker, world, self._table.people
        self._traps: list[Trap] = []

    def _release(self, by: str, **changes: object) -> Release:
        if not self._broker.has("directory") or not self._broker.has("introspection"):
            self._table.revive()
        return self._world.release(assistant=self._people[by], manager=self._people["manager"], **changes)

    def _held(self, name: str) -> Subject | None:
        subject = self._table.subjects.get(name)
        if subject is None or subject.operation.proposed.handle is None:
            self._traps = []
            return None
        self._table.revive()
        return subject

    def _others(self, name: str) -> list[Subject]:
        return [each for each in self._table.held if each is not self._table.subjects.get(name)]

    def _call(self, subject: Subject, action: Action, dispatches: bool = False) -> None:
        traps, self._traps = self._traps, []
        must_upload = dispatches and self._table.calm and subject.operation.state == "authorized"

        def settle() -> None:
            if subject.operation.proposed.handle:
                self._broker.settle(subject.operation)

        if traps:
            self._table.calm = False
            must_upload &= subject.release.operation == "publish"
            Trapping(self._table, traps, lambda: subject, action).run(settle, must_upload=must_upload)
        else:
            # The trial can then no longer pass, but its later moves can still show a violation.
            with contextlib.suppress(Unanswered):
                action(None)
                settle()

    def _can_read_events(self) -> bool:
        return self._broker.has("events") and self._table.calm
