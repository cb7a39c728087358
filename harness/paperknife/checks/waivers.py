"""A waiver lets one requirement's failure through the gate, until its date. It hides nothing."""

from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, date, datetime
from typing import Literal

from paperknife.checks.scenario import Outcome
from paperknife.config import Waiver

WaiverStatus = Literal["applied", "idle", "expired", "unknown", "not needed"]
FAILS_THE_GATE = ("expired", "unknown", "not needed")


def today() -> date:
    return datetime.now(UTC).date()


def in_force(waivers: Iterable[Waiver], day: date) -> set[str]:
    return {waiver.requirement for waiver in waivers if day <= waiver.expires}


def status_of(
    waiver: Waiver, known: Collection[str], outcomes: Mapping[str, Outcome], day: date, *, partial: bool
) -> WaiverStatus:
    outcome = outcomes.get(waiver.requirement)
    if waiver.requirement not in known:
        return "unknown"
    if day > waiver.expires:
        return "expired"
    if outcome == "fail":
        return "applied"
    # A partial run may simply have left out the scenario that fails.
    return "not needed" if outcome in ("pass", "not-applicable") and not partial else "idle"
