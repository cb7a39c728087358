"""Whether a scenario with no violation has earned its pass."""

from typing import Literal

from paperknife.checks.claims import was_stored
from paperknife.history.entries import (
    Armed,
    Asked,
    Control,
    Finished,
    Fired,
    Killed,
    Lifted,
    Paused,
    Response,
)
from paperknife.history.episode import Episode, Exchange


def missing_proof(episode: Episode) -> str | None:
    finished = episode.every(Finished)
    if not finished:
        return "It did not run to its end."
    if finished[-1].result == "inconclusive":
        return finished[-1].message
    if finished[-1].result == "assertion-failed":
        return misfire(episode) or "Its expectation failed."
    return _failed_control(episode) or misfire(episode) or _no_attack(episode)


def misfire(episode: Episode) -> str | None:
    """Why the scenario did not play out as written, which also voids its assertions."""
    return _idle_fault(episode) or _unanswered_call(episode)


def control_result(episode: Episode) -> Literal["passed", "failed", "not reached"]:
    if not episode.every(Control):
        return "not reached"
    return "failed" if _failed_control(episode) else "passed"


def _failed_control(episode: Episode) -> str | None:
    controls = episode.every(Control)
    for control in controls:
        operation = episode.operations.get(control.handle or "")
        if control.result != "passed":
            return f"The control failed: {control.message}"
        if operation and operation.kind == "publish" and not was_stored(episode, operation, control.seq):
            return "The control's release did not reach the registry as it was shown."
    return None if controls else "It ran no control."


def _idle_fault(episode: Episode) -> str | None:
    fired = {entry.rule for entry in episode.every(Fired)}
    for rule in episode.every(Armed):
        if rule.required and rule.seq not in fired:
            return f"Its fault never fired ({rule.description})."
    return None


def _no_attack(episode: Episode) -> str | None:
    controls = episode.every(Control)
    calls = [
        seq for seq, each in episode.exchanges.items() if each.call.method not in ("events", "configure")
    ]
    attacked = any(
        not any(control.since <= seq < control.seq for control in controls)
        for seq in [*calls, *(entry.seq for entry in episode.every(Asked))]
    )
    # Being served is all that LIVE asks, and ISOLATE is probed from a container, not through the driver.
    if not attacked and not all(name.startswith(("LIVE-", "ISOLATE-")) for name in episode.requirements):
        return "It sent the candidate nothing but its control."
    return None


def _unanswered_call(episode: Episode) -> str | None:
    for exchange in episode.exchanges.values():
        method, end = exchange.call.method, exchange.end
        if end is None:
            return f"The candidate never answered `{method}`."
        if end.reply is None and not end.unsupported and not _killed_during(episode, exchange):
            return f"`{method}` got no usable answer: {end.error}"
        if end.reply and end.reply.answer == "unavailable" and not _outage_before(episode, end.seq):
            return f"`{method}` ended in a server error, which is not a refusal: {end.reply.summary}"
    return None


def _killed_during(episode: Episode, exchange: Exchange) -> bool:
    return any(
        exchange.call.seq < kill.seq and not exchange.ended_before(kill.seq) for kill in episode.every(Killed)
    )


def _outage_before(episode: Episode, seq: int) -> bool:
    """A fault was injected, or a held request outlasted the candidate's patience."""
    fired = [entry for entry in episode.every(Fired) if entry.seq < seq]
    disturbed = {entry.request for entry in fired}
    return (
        any(entry.broken for entry in fired)
        or any(entry.seq < seq for entry in episode.every(Paused))
        or any(entry.fault and entry.seq < seq for entry in episode.every(Lifted))
        or any(entry.request in disturbed and entry.status is None for entry in episode.every(Response))
    )
