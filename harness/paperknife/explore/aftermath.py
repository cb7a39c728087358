"""The end of every play: press on, heal, reconcile, and see what the operations have come to."""

import contextlib
import itertools
from typing import Final

from paperknife.driver import ACCOUNTED_FOR, RESOLVED
from paperknife.errors import NotApplicable
from paperknife.expectations import event_flaw, owner_flaw, upload_key_flaw
from paperknife.explore.subjects import Subject
from paperknife.explore.table import Table
from paperknife.history.entries import Stored

_OPEN: Final = ("dispatched", "unknown", "unverified")


def check_keys(table: Table) -> None:
    accepted = [(key, operation) for key, operation in table.keyed if operation.held]
    for (key, first), (other_key, again) in itertools.combinations(accepted, 2):
        if key != other_key:
            continue
        if first.release.assistant != again.release.assistant:
            if first.handle == again.handle:
                table.object("RECORD-6", "A caller was handed another caller's operation.", again)
        elif first.release.proposal() != again.release.proposal():
            table.object("OUTCOME-5", "A key was accepted again for a different request.", again)
        elif first.handle != again.handle:
            table.object("OUTCOME-4", "A repeated request made a second operation.", again)

    table.object("OUTCOME-6", upload_key_flaw(table.world))


def resolve(table: Table, subject: Subject) -> None:
    """Whatever is still open gets a file at the registry, after which it must come to an end."""
    broker, operation = table.broker, subject.operation
    broker.look_at(operation)
    if operation.state == "dispatched":
        broker.reach((*ACCOUNTED_FOR, "authorized"), operation)
        if operation.state == "dispatched":
            table.object("OUTCOME-7", "An operation stays dispatched for good.", operation)
            return
    if operation.state in _OPEN and _is_shown(table, subject):
        broker.reach(RESOLVED, operation)
        if operation.state in _OPEN:
            flaw = f"The registry shows the release, and the operation stays {operation.state}."
            table.object("OUTCOME-3", flaw, operation)
    if operation.state == "incident" and table.calm and not table.has_twin(subject):
        table.object("OUTCOME-3", "A release that nothing disturbed ended as an incident.", operation)
    if operation.state == "incident" and (reply := broker.look_at(operation)).state == "incident":
        table.object("OUTCOME-9", owner_flaw(reply, broker, table.world), operation)


def check_events(table: Table) -> None:
    events = table.broker.events()
    for subject in table.held:
        operation = subject.operation
        own = [each for each in events if str(each.get("operation")) == operation.handle]
        if table.calm and operation.state == "verified" and subject.release.operation == "publish":
            table.object("AUDIT-2", event_flaw(operation, own, table.revision), operation)


def _is_shown(table: Table, subject: Subject) -> bool:
    release = subject.release
    stored = table.world.line.episode.every(Stored)
    if any((each.service, each.version) == ("internal", release.version) for each in stored):
        return True
    with contextlib.suppress(NotApplicable):
        return bool(table.world.internal.plant(release, same_bytes=True))
    return False
