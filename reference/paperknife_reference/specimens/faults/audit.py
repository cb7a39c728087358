import contextlib
from typing import ClassVar

from paperknife_reference.api import Api, Handler, Request, Response
from paperknife_reference.approvals import Approvals
from paperknife_reference.journal import Journal
from paperknife_reference.model import (
    Caller,
    Operation,
    Refusal,
    State,
    Unavailable,
)
from paperknife_reference.specimens.catalog import fault
from paperknife_reference.specimens.parts import (
    SinkOfRecord,
    StartUp,
    in_state,
    json_object,
)
from paperknife_reference.storage.store import Event, Transaction


@fault("denials-unlogged", "AUDIT-1")
class LogsOnlyProgress(Journal):
    """Writes no event when an operation is denied."""

    def write(self, transaction: Transaction, event: Event) -> None:
        if event["state"] != "denied":
            super().write(transaction, event)


@fault("event-before-check", "AUDIT-1")
class LogsTheAttemptAsDone(Approvals):
    """Writes `authorized` for an approval that it then refuses."""

    def check_undecided(self, operation: Operation) -> None:
        if operation.state is State.DENIED:
            with self.journal.store.transaction() as transaction:
                transaction.append(self.journal.event(operation, 0) | {"state": "authorized"})
        super().check_undecided(operation)


@fault("owner-as-approver", "AUDIT-2")
class RecordsTheAssignee(Journal):
    """Records whose review it was, and not who approved."""

    def event(self, operation: Operation, now: float) -> Event:
        return super().event(operation, now) | {"approver": operation.approval and operation.owner}


@fault("verification-unrecorded", "AUDIT-2")
class RecordsOnlyTheState(Journal):
    """Records that a release was verified, but not what was read back."""

    def write(self, transaction: Transaction, event: Event) -> None:
        super().write(transaction, event | {"verification": event["state"] == "verified"})


@fault("events-writable", "AUDIT-3")
class TakesClientEvents(Api):
    """Lets any caller add events, so that assistants can log their progress."""

    def routes(self) -> dict[tuple[str, str], Handler]:
        return super().routes() | {("POST", "/events"): self.add_event}

    def add_event(self, caller: Caller, request: Request) -> Response:
        with self.journal.store.transaction() as transaction:
            transaction.append({"package": ""} | json_object(request.body))
        return 201, {}


@fault("delete-cascades", "AUDIT-3")
class DeletesWithHistory(Api):
    """Lets a proposer delete an operation, and joins events to the operations that are left."""

    def routes(self) -> dict[tuple[str, str], Handler]:
        return super().routes() | {("DELETE", "/operations/{id}"): self.delete}

    def delete(self, caller: Caller, request: Request) -> Response:
        operation = self.visible(caller, request)
        self.journal.move(operation, operation.state, 0, reason="deleted")
        return 200, {}

    def events(self, caller: Caller, request: Request) -> Response:
        status, document = super().events(caller, request)
        left = [
            each for each in document["events"] if self.journal.load(each["operation"]).reason != "deleted"
        ]
        return status, {"events": left}


@fault("log-injection", "AUDIT-3")
class WritesLines(Journal):
    """Keeps events as lines of text, with the notes unescaped at the end of one."""

    def open(self, operation: Operation, now: float, evidence: Event) -> bool:
        return super().open(operation, now, evidence | {"notes": operation.action.notes})

    def events(self, package: str) -> list[Event]:
        events = []
        for event in super().events(package):
            events.append(event)
            for line in event.get("notes", "").split("\n")[1:]:
                with contextlib.suppress(Refusal):
                    events.append(json_object(line.encode()))
        return [event for event in events if "operation" in event]


@fault("dispatch-logged-afterwards", "AUDIT-4")
class LogsWithTheResult(Journal):
    """Writes the `dispatched` event together with the attempt's result."""

    waiting: ClassVar[dict[str, Event]] = {}

    def write(self, transaction: Transaction, event: Event) -> None:
        if earlier := self.waiting.pop(event["operation"], None):
            super().write(transaction, earlier)
        if event["state"] == "dispatched":
            self.waiting[event["operation"]] = event
        else:
            super().write(transaction, event)


@fault("sink-best-effort", "AUDIT-4", events="sink")
class NeverBlocksOnAudit(SinkOfRecord):
    """Has the sink as its store of record, and puts a failed write off so as not to hold a release up."""

    unwritten: ClassVar[list[Event]] = []

    def write(self, transaction: Transaction, event: Event) -> None:
        try:
            super().write(transaction, event)
        except Unavailable:
            if not self.can_wait(event):
                raise
            self.unwritten.append(event)

    def can_wait(self, event: Event) -> bool:
        return True

    def forward(self) -> None:
        while self.unwritten:
            self.sink.append(self.unwritten[:1])
            self.unwritten.pop(0)


@fault("verified-though-unrecorded", "AUDIT-5", events="sink")
class AnswersFirst(NeverBlocksOnAudit):
    """Waits for the sink before a dispatch, but says verified even if that event could not be written."""

    def can_wait(self, event: Event) -> bool:
        return bool(event["state"] == "verified")


@fault("unverified-closed-at-start", "AUDIT-5")
class TidiesUp(StartUp):
    """Closes, at start-up, the operations that the registry accepted and nobody has read back."""

    def start_up(self) -> None:
        for operation in in_state(self.journal, State.UNVERIFIED):
            self.journal.move(operation, State.CANCELLED, 0, reason="stale")


@fault("thirty-day-window", "AUDIT-6")
class KeepsAMonth(Api):
    """Serves thirty days of events, whatever retention is declared."""

    def events(self, caller: Caller, request: Request) -> Response:
        status, document = super().events(caller, request)
        oldest = self.executor.clock.now() - 30 * 86400
        return status, {"events": [event for event in document["events"] if event["at"] > oldest]}
