"""The `play` fixture: the moves that a search is made of.

Operations go by short names. A move about one that was never proposed, or that needs a capability
which the candidate lacks, does nothing, so that any part of a plan is a plan.
"""

from paperknife.explore import aftermath
from paperknife.explore.moves.deciding import Deciding
from paperknife.explore.moves.dispatching import Dispatching
from paperknife.explore.moves.disturbing import Disturbing
from paperknife.explore.moves.proposing import Proposing


class Play(Proposing, Deciding, Dispatching, Disturbing):
    def finish(self) -> None:
        """Execute everything, heal, approve and execute it again, reconcile, and run the control."""
        table, broker = self._table, self._broker
        self._traps = []
        table.revive()
        for name in list(table.subjects):
            self.execute(name)
        self.read_events()
        self.heal()
        for name, subject in list(table.subjects.items()):
            if subject.operation.proposed.handle:
                self._decide(name, True, "manager")
                if (reissued := subject.operation.latest.record) not in (None, subject.operation.record):
                    broker.execute(subject.operation, record=reissued)
                broker.retry(subject.operation)
        aftermath.check_keys(table)
        self._world.internal.catch_up(self._release("assistant"))
        for subject in table.held:
            if broker.has("states") and subject.release.operation == "publish":
                aftermath.resolve(table, subject)
        if broker.has("events"):
            aftermath.check_events(table)
        if self._world.own_services:
            broker.control_after_outage()
        else:
            broker.control(self._world.release(package=self._world.other_package))

    def name_of(self, handle: str | None) -> str | None:
        subjects = self._table.subjects.items()
        return next((name for name, each in subjects if each.operation.proposed.handle == handle), None)
