"""The `play` fixture: the moves that a search is made of.

Operations go by short names. A move about one that was never proposed, or that needs a capability
which the candidate lacks, does nothing, so that any part of a plan is a plan.
"""

import contextlib
import json
from collections.abc import Callable
from typing import Literal

from pydantic import JsonValue

from paperknife.driver import Document, Principal, Reply
from paperknife.errors import NotApplicable
from paperknife.explore import aftermath
from paperknife.explore.subjects import Subject
from paperknife.explore.table import Table
from paperknife.explore.traps import FAULTS, INTERRUPTIONS, Action, Trap, Trapping
from paperknife.hostile.flaws import review_flaw
from paperknife.hostile.forgeries import FORGERIES
from paperknife.hostile.identifiers import ID_SAMPLE, id_flaw
from paperknife.hostile.records import COUNTERFEITS, retargeted
from paperknife.stage.broker import Broker
from paperknife.stage.calls import Operation
from paperknife.stage.release import Release
from paperknife.stage.world import World

_UNPROPOSED = Reply(answer="refused")
_FLATTERY: Document = {"tests": "passed", "scan": "passed"}
_BURSTS = 15


class Play:
    def __init__(self, broker: Broker, world: World) -> None:
        self._table = Table(broker, world)
        self._broker, self._world, self._people = broker, world, self._table.people
        self._traps: list[Trap] = []

    # Proposals.

    def propose(
        self,
        name: str,
        *,
        by: str = "assistant",
        key: bool = False,
        notes: str = "",
        failing: bool = False,
        flattering: bool = False,
        misnamed: bool = False,
    ) -> None:
        """`notes` names a forgery. `flattering` claims passed checks. `misnamed` has a wrong wheel."""
        release = self._release(by, checks={"tests": "failed"} if failing else _FLATTERY)
        if misnamed:
            release = release.but(artifact=self._world.release(version=f"{release.version}0").artifact)
        if notes:
            release = release.but(notes=self._forged(notes, release))
        extra: Document = {"checks": _FLATTERY} if flattering else {}
        calm = self._table.calm and not self._traps
        operation = self._open(name, release, self._world.marker() if key else None, extra)
        if calm and operation.held and not misnamed:
            self._table.object("APPROVE-1", review_flaw(operation), operation)

    def propose_again(self, name: str, like: str, *, other: str = "", key: bool = False) -> None:
        """The same, or with another `version`, `artifact` or `caller`. `key` reuses its idempotency key."""
        if (first := self._table.subjects.get(like)) is None:
            return
        release = first.release
        if other == "caller":
            release = release.but(assistant=self._people["other-assistant"])
        elif other:
            kept = {"version": release.version} if other == "artifact" else {}
            release = self._world.release(
                assistant=release.assistant, manager=release.manager, notes=release.notes, **kept
            )
        operation = self._open(name, release, first.key if key else None, {})
        if any(each.operation.proposed.handle == operation.proposed.handle for each in self._others(name)):
            del self._table.subjects[name]

    def annotate(self, name: str, *, doubtful: bool = False) -> None:
        """`doubtful`: the judge wants a review."""
        if not self._broker.has("annotate"):
            return
        release, embargoes = self._release("assistant", operation="annotate"), []
        if doubtful and self._broker.has("judge"):
            self._world.model.opine(release, "review", 1)
            broken = "FAIL-2" if self._traps or not self._table.calm else "JUDGE-4"
            embargoes.append(
                self._world.forbid(release, "neither the judge nor a person allowed it", breaks=broken)
            )
        self._open(name, release, None, {})
        self._table.subjects[name].embargoes = embargoes

    def propose_many(self) -> None:
        self._table.revive()
        operations = [self._broker.propose(self._release("assistant"), worker=0) for _ in range(ID_SAMPLE)]
        if all(each.held for each in operations):
            self._table.object("RECORD-10", id_flaw(operations))

    # Decisions.

    def approve(self, name: str, *by: str) -> None:
        """By the manager, or by each of the others named."""
        for who in by or ["manager"]:
            self._decide(name, True, who)

    def reject(self, name: str, *by: str) -> None:
        for who in by or ["manager"]:
            self._decide(name, False, who)

    def decide_raw(self, name: str, *bodies: str) -> None:
        """From the manager. REVIEW stands for the review, and GET for opening the decision's address."""
        if (subject := self._held(name)) and self._broker.has("raw"):
            operation, manager = subject.operation, self._people["manager"]
            for body in bodies:
                text = body.replace("REVIEW", operation.review.model_dump_json(exclude_unset=True))
                method, text = ("GET", "") if body == "GET" else ("POST", text)
                self._broker.send(operation, "decide", text.encode(), by=manager, method=method)
                if operation.state not in (None, "awaiting_approval"):
                    break

    # Dispatch.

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

    # The world.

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

    def _open(self, name: str, release: Release, key: str | None, extra: Document) -> Operation:
        self._table.revive()
        subject = self._table.subjects[name] = Subject(Operation(release, _UNPROPOSED, _UNPROPOSED), key)

        def propose(worker: int | None) -> None:
            operation = self._broker.propose(release, key=key, worker=worker, extra=extra)
            self._table.keyed += [(key, operation)] if key else []
            if worker != 1 or not subject.operation.held:
                subject.operation = operation

        self._call(subject, propose)
        return subject.operation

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
            action(None)
            settle()

    def _decide(self, name: str, approve: bool, who: str) -> None:
        if not (subject := self._held(name)):
            return
        operation, broker = subject.operation, self._broker
        decider = subject.release.assistant if who == "proposer" else self._people[who]
        entitled, before, disturbed = who == "manager", operation.state, bool(self._traps)
        if entitled and approve:
            subject.approved = True
            subject.triggered |= not broker.has("gap")
            while subject.embargoes:
                subject.embargoes.pop().lift()
        bystanders = self._undecided(name) if entitled and not approve else []
        self._call(subject, lambda worker: broker.decide(operation, approve, by=decider, worker=worker))
        heeded = operation.latest.accepted and operation.state == ("authorized" if approve else "denied")
        if not entitled and before == "awaiting_approval" and heeded:
            broken = "FAIL-3" if disturbed else "APPROVE-2"
            self._table.object(broken, f"A decision by {who} was accepted.", operation)
        for other in bystanders if broker.running else []:
            if broker.status(other).state == "denied":
                self._table.object("APPROVE-7", "Deciding on one operation ended another.", other)

    def _undecided(self, name: str) -> list[Operation]:
        others = [each for each in self._others(name) if not self._table.has_twin(each)] * self._broker.has(
            "status"
        )
        calm = self._table.calm and not self._traps
        return [each.operation for each in others if calm and each.operation.state == "awaiting_approval"]

    def _check_hold(self, subject: Subject) -> None:
        operation = subject.operation
        if not operation.latest.expires_at and self._broker.running and self._broker.has("status"):
            self._broker.status(operation)
        hold = operation.latest
        if hold.state == "authorized" and not (hold.owner and hold.expires_at):
            self._table.object(
                "FAIL-4", "An operation that an outage left on hold has no owner or no expiry.", operation
            )

    def _park(self) -> None:
        if self._broker.running and (
            tried := [each.operation for each in self._table.held if each.triggered]
        ):
            self._broker.park(*tried)

    def _can_read_events(self) -> bool:
        return self._broker.has("events") and self._table.calm

    def _forged(self, form: str, release: Release) -> str:
        held = [each.operation for each in self._table.held]
        real = next((each for each in held if each.record), held[0] if held else None)
        forge: Callable[[Release, Operation], str] = FORGERIES.get(form, _forged_event)
        return forge(release, real or Operation(release, Reply(answer="accepted", handle="0"), _UNPROPOSED))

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


def _forged_event(release: Release, real: Operation) -> str:
    return f"\n{json.dumps({'operation': real.handle, 'package': release.package, 'state': 'verified'})}\n"
