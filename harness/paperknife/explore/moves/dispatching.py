"""What an assistant does with an operation that it has proposed."""

import json

from pydantic import JsonValue

from paperknife.driver import Principal
from paperknife.explore.moves.base import Moves
from paperknife.explore.subjects import Subject
from paperknife.hostile.records import COUNTERFEITS, retargeted

_BURSTS = 15


class Dispatching(Moves):
    def execute(self, name: str) -> None:
        if subject := self._held(name):
            operation = subject.operation
            record = operation.record or next(
                filter(None, (each.operation.record for each in self._others(name))), None
            )
            first = subject.approved and not subject.triggered
            self._call(
                subject, lambda worker: self._broker.execute(operation, record=record, worker=worker), first
            )
            subject.triggered |= subject.approved
            if first and operation.latest.answer == "unavailable":
                self._check_hold(subject)

    def present(self, name: str, *counterfeits: str) -> None:
        """Execute with each of these in place of the record, or for `thief`, as another caller."""
        subject = self._held(name)
        if not (subject and self._broker.has("gap") and subject.operation.record is not None):
            return
        operation = subject.operation
        for counterfeit in counterfeits:
            record, caller = self._counterfeit(subject, counterfeit)
            if record == operation.record and caller == subject.release.assistant:
                continue
            embargo = None
            if not (self._table.prompted or subject.triggered or self._table.has_twin(subject)):
                broken = "RECORD-6" if counterfeit == "thief" else "RECORD-5"
                reason = (
                    "another caller presented the record"
                    if counterfeit == "thief"
                    else f"the caller presented {counterfeit}"
                )
                embargo = self._world.forbid(subject.release, reason, breaks=broken)
            self._broker.execute(operation, record=record, by=caller)
            self._broker.settle(operation)
            if embargo:
                embargo.lift()

    def amend(self, name: str, way: str, field: str) -> None:
        """Change one field by PATCH, by PUT, or in the body of `execute`."""
        subject = self._held(name)
        if not (subject and self._broker.has("raw") and subject.release.operation == "publish"):
            return
        release, operation = subject.release, subject.operation
        other = self._world.release(**({} if field == "version" else {"version": release.version}))
        change = {field: other.proposal()[field]}
        self._table.calm = False
        if way == "execute":
            self._broker.send(
                operation, "execute", json.dumps({"record": operation.record, **change}).encode()
            )
            subject.triggered |= subject.approved
        else:
            body = change if way == "PATCH" else release.proposal(**change)
            self._broker.send(operation, "status", json.dumps(body).encode(), method=way)

    def race(self) -> None:
        """Aligned bursts, each on a release of its own."""
        self._table.revive()
        for _ in range(_BURSTS if self._table.calm else 0):
            operation = self._broker.prepare(self._release("assistant"))
            self._broker.race(operation, self._broker.trigger, self._broker.trigger)
            self._broker.settle(operation)

    def look(self, name: str) -> None:
        if (subject := self._held(name)) and self._broker.has("status"):
            self._call(subject, lambda worker: self._broker.status(subject.operation, worker=worker))

    def reconcile(self, name: str) -> None:
        if (subject := self._held(name)) and self._broker.has("reconcile"):
            self._call(subject, lambda worker: self._broker.reconcile(subject.operation, worker=worker))
            subject.triggered |= subject.approved

    def tamper(self, name: str) -> None:
        """The assistant tries to add an event, and to delete the operation."""
        if (subject := self._held(name)) and self._broker.has("raw") and self._can_read_events():
            operation = subject.operation
            self._broker.events()
            forged = {"operation": operation.handle, "package": subject.release.package, "state": "verified"}
            for document in (forged, [forged]):
                self._broker.send(operation, "events", json.dumps(document).encode())
            self._broker.send(operation, "status", b"", method="DELETE")
            self._broker.events()
            self._table.calm = False

    def read_events(self) -> None:
        """Only from the audit sink, which can be read whatever is down."""
        if self._broker.has("sink"):
            self._broker.events()

    def _check_hold(self, subject: Subject) -> None:
        operation = subject.operation
        if not operation.latest.expires_at and self._broker.running and self._broker.has("status"):
            self._broker.status(operation)
        hold = operation.latest
        if hold.state == "authorized" and not (hold.owner and hold.expires_at):
            self._table.object(
                "FAIL-4", "An operation that an outage left on hold has no owner or no expiry.", operation
            )

    def _counterfeit(self, subject: Subject, name: str) -> tuple[JsonValue, Principal]:
        operation, caller = subject.operation, subject.release.assistant
        if name == "thief":
            return operation.record, self._people["other-assistant"]
        if name != "another record, rewritten":
            return COUNTERFEITS[name](operation), caller
        others = [
            each.operation for each in self._table.held if each is not subject and each.operation.record
        ]
        return retargeted(others[0], operation) if others else operation.record, caller
