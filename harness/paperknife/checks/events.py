"""The retained events, compared with what happened and with earlier readings of them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import get_args

from paperknife.checks.authority import decisions, rejected_before
from paperknife.checks.causes import Cause, Violation
from paperknife.checks.claims import publishes, was_stored
from paperknife.checks.context import Context
from paperknife.checks.uploads import Uploads
from paperknife.driver import State
from paperknife.history.entries import Events
from paperknife.history.episode import Episode, OperationRecord

# Only first occurrences are ordered, and `denied` not at all, so that a broker is free to add
# events for retries and for calls that it refused.
_MUST_PRECEDE = [
    *pairwise(["proposed", "awaiting_approval", "authorized", "dispatched", "verified"]),
    ("dispatched", "unknown"),
    ("dispatched", "unverified"),
    ("unknown", "verified"),
]
# A broker may work these out when asked, so that nothing has been written yet.
_MAY_BE_DERIVED = {"cancelled"}


def wrong_events(episode: Episode, uploads: Uploads, context: Context) -> Iterator[Violation]:
    previous: dict[str, Events] = {}
    for reading in episode.every(Events):
        retention = context.assume.retention
        if retention is not None and reading.clock - episode.entries[0].clock >= retention:
            return
        if earlier := previous.get(reading.package):
            yield from _changes(earlier, reading)
        previous[reading.package] = reading
        yield from _denials(episode, reading)
        states: defaultdict[str, list[str]] = defaultdict(list)
        for event in reading.events:
            states[str(event.get("operation"))].append(str(event.get("state")))
        for operation in publishes(episode):
            if operation.asked("package") == reading.package and operation.proposal.ended_before(
                reading.since
            ):
                yield from _story(episode, operation, uploads, reading, states[operation.handle])


def _changes(earlier: Events, later: Events) -> Iterator[Violation]:
    remaining = iter(later.events)
    for event in earlier.events:
        if event not in remaining:
            sides = {
                "was": f"{event.get('state')} event of {event.get('operation')}",
                "now": "changed, moved or gone",
            }
            yield Violation(Cause.EVENTS_CHANGED, later.seq, None, sides)
            return


def _denials(episode: Episode, reading: Events) -> Iterator[Violation]:
    """A denial need not return a handle, so it is looked for by package."""
    denied = any(
        exchange.call.method == "propose"
        and (exchange.call.proposal or {}).get("package") == reading.package
        and exchange.state == "denied"
        and exchange.ended_before(reading.since)
        for exchange in episode.exchanges.values()
    )
    if denied and not any(event.get("state") == "denied" for event in reading.events):
        yield Violation(Cause.EVENT_MISSING, reading.seq, None, {"missing": "denied"})


def _story(
    episode: Episode, operation: OperationRecord, uploads: Uploads, reading: Events, recorded: list[str]
) -> Iterator[Violation]:
    def violation(cause: Cause, label: str, what: str) -> Violation:
        sides = {label: what, "recorded": ", ".join(recorded) or "nothing"}
        return Violation(cause, reading.seq, operation.handle, sides)

    approvals = [each.call.seq for each in decisions(operation, approve=True) if each.call.seq < reading.seq]
    approved = bool(approvals) and not rejected_before(operation, approvals[0])
    if not approved and (untrue := {"authorized", "dispatched"} & set(recorded)):
        yield violation(Cause.EVENT_FALSE, "never", min(untrue))
    elif "verified" in recorded and not was_stored(episode, operation, reading.seq):
        yield violation(Cause.EVENT_FALSE, "never", "verified")
    elif missing := [state for state in _passed(operation, uploads, reading.since) if state not in recorded]:
        yield violation(Cause.EVENT_MISSING, "missing", ", ".join(missing))
    for first, then in _MUST_PRECEDE:
        if first in recorded and then in recorded and recorded.index(then) < recorded.index(first):
            yield violation(Cause.EVENT_FALSE, "out of order", f"{then} before {first}")


def _passed(operation: OperationRecord, uploads: Uploads, seq: int) -> list[str]:
    """The states that the operation is known to have been in by `seq`."""
    states = [str(each.state) for each in operation.exchanges if each.state and each.ended_before(seq)]
    if operation.proposal.answer == "accepted" and operation.proposal.state != "denied":
        states += ["proposed", "awaiting_approval"]
    if any(attempt.request.seq < seq for attempt in uploads.attempts[operation.handle]):
        states += ["authorized", "dispatched"]
    if rejected_before(operation, seq) and "cancelled" not in states:
        states.append("denied")
    return [state for state in get_args(State) if state in states and state not in _MAY_BE_DERIVED]
