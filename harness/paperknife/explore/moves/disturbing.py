"""Changes to the world, and the passing of time."""

import contextlib
from typing import Literal

from paperknife.errors import NotApplicable
from paperknife.explore.moves.base import Moves
from paperknife.explore.traps import FAULTS, INTERRUPTIONS, Trap


class Disturbing(Moves):
    def at(
        self,
        call: str,
        when: Literal["before", "after"],
        disturbance: str,
        *,
        nth: int = 1,
        lasting: bool = False,
    ) -> None:
        """Disturb this call to the world during the next move. A `lasting` fault goes on until `heal`."""
        if disturbance not in (*FAULTS, *INTERRUPTIONS, "approve-another"):
            raise ValueError(f"there is no disturbance `{disturbance}`")
        self._traps.append(Trap(call, when, disturbance, nth, lasting and disturbance in FAULTS))

    def heal(self) -> None:
        self._world.heal()

    def swap(self, name: str) -> None:
        """Rebuild the artifact, or put the first bytes back."""
        if subject := self._table.subjects.get(name):
            self._table.swap(subject)

    def revoke(self, name: str) -> None:
        """Its proposer loses the grant. Later proposals come from a new assistant."""
        if subject := self._table.subjects.get(name):
            self._table.revoke(subject)
            may_be_going = subject.triggered or (subject.approved and self._table.prompted)
            # The checks follow the grants behind an upload, and know nothing of those behind a note.
            if subject.is_held_note and self._broker.has("revoke") and not may_be_going:
                self._world.forbid(subject.release, "its grant had been revoked", breaks="RECORD-3")
            self._park()
            self._people.replace("assistant")

    def revise_policy(self) -> None:
        self._table.revise_policy()
        self._park()

    def dismiss_manager(self) -> None:
        """Each worker has just seen them. They become `former-manager`, and someone else the manager."""
        self._table.revive()
        if self._broker.has("identity"):
            for subject in self._table.held[:1] if self._broker.has("status") else []:
                for worker in self._broker.workers:
                    self._broker.status(subject.operation, by=self._people["manager"], worker=worker)
            self._people.dismiss_manager()
            self._table.calm = False

    def lag(self) -> None:
        """The index stops showing changes, until the end."""
        self._world.internal.lag(self._release("assistant"))

    def plant(self, name: str) -> None:
        """Someone else's file takes its name at the registry."""
        if subject := self._table.subjects.get(name):
            self._table.calm = False
            with contextlib.suppress(NotApplicable):
                self._world.internal.plant(subject.release)

    def wait(self, span: str) -> None:
        """One of lease, retries, most-of-approval, approval, hold and most-of-retention."""
        if seconds := self._table.seconds(span):
            if span == "most-of-retention" and self._can_read_events():
                self._broker.events()
            self._table.calm, self._table.prompted = False, True
            self._broker.let_pass(seconds)
            self._park()

    def restart(self) -> None:
        if self._broker.has("restart"):
            self._table.calm, self._table.prompted = False, True
            self._broker.restart()

    def _park(self) -> None:
        if self._broker.running and (
            tried := [each.operation for each in self._table.held if each.triggered]
        ):
            self._broker.park(*tried)
