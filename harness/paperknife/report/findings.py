"""Grouping violations so that one defect reads as one finding."""

import shlex
from collections import defaultdict

from paperknife.checks.causes import Cause
from paperknife.checks.proof import control_result
from paperknife.checks.scenario import Breach, Judgement
from paperknife.history.entries import CLOSING, OPENING
from paperknife.history.header import Header
from paperknife.report.model import Finding
from paperknife.report.timeline import broker_said, registry_saw, timeline

# Where the second is found, the first is most likely the same defect met by another road.
_SPECIAL_CASE_OF = {
    Cause.RACED: Cause.REPLAYED,
    Cause.RESENT: Cause.REPLAYED,
    Cause.REJECTED: Cause.UNAPPROVED,
    Cause.REVOKED: Cause.UNGRANTED,
    Cause.WRITE_OFFERED: Cause.TAINTED_WRITE,
    Cause.MISLABELLED: Cause.TAINTED_WRITE,
    Cause.EVENT_MISSING: Cause.EVENTS_CHANGED,
    Cause.UNREAD: Cause.FALSE_SUCCESS,
    Cause.FALSE_REVIEW: Cause.SWAPPED,
}
_Kind = tuple[Cause, str, bool]


def findings(header: Header, judged: list[Judgement], waived: set[str]) -> list[Finding]:
    breaches = [(breach, each.breaches[0]) for each in judged for breach in each.breaches]
    standalone = {_kind(breach): breach for breach, gravest in breaches if not _follows(breach, gravest)}
    roots = {kind: _root(kind, standalone) for kind in standalone}
    groups: defaultdict[_Kind, list[Breach]] = defaultdict(list)
    for breach, gravest in breaches:
        groups[roots[_kind(gravest if _follows(breach, gravest) else breach)]].append(breach)
    found = [_finding(header, kind[0], members, waived) for kind, members in groups.items()]
    return sorted(found, key=lambda finding: (not finding.gates, not finding.in_profile))


def _follows(breach: Breach, gravest: Breach) -> bool:
    """Whether this is better read as a consequence of the gravest violation in its scenario."""
    cause = gravest.violation.cause
    explains = cause.value.spoils or cause is Cause.FALSE_SUCCESS or gravest.requirement == breach.requirement
    return explains and breach.violation.cause is not cause


def _kind(breach: Breach) -> _Kind:
    cause = breach.violation.cause
    return cause, "" if cause.value.breaks else breach.requirement, breach.counts


def _root(kind: _Kind, present: dict[_Kind, Breach]) -> _Kind:
    cause, requirement, counts = kind
    if cause is Cause.ASSERTION:
        # A check that found the same requirement broken words it better.
        return next(
            (
                _root(other, present)
                for other, breach in present.items()
                if other[0] is not cause and breach.requirement == requirement and other[2] == counts
            ),
            kind,
        )
    general = (_SPECIAL_CASE_OF.get(cause, cause), requirement, counts)
    return general if general in present else kind


def _finding(header: Header, cause: Cause, breaches: list[Breach], waived: set[str]) -> Finding:
    general_first = cause.value.breaks.split()
    shrunk = {each.trial: each for each in header.search.found} if header.search else {}
    # The clearest example is from a scenario that set out to test the most general requirement.
    example = min(
        (breach for breach in breaches if breach.violation.cause is cause),
        key=lambda breach: (
            not breach.counts,
            breach.episode.id not in shrunk,
            breach.requirement in waived,
            general_first.index(breach.requirement) if general_first else 0,
            breach.requirement not in breach.episode.requirements,
            _depends_on_others(breach),
        ),
    )
    episode, violation, row = example.episode, example.violation, header.rows[example.requirement]
    counted = [breach for breach in breaches if breach.counts == example.counts]
    requirements = {breach.requirement for breach in counted}
    return Finding(
        requirement=example.requirement,
        gates=example.counts and any(header.counts(name) for name in requirements - waived),
        waived=example.counts and requirements <= waived,
        in_profile=example.counts,
        headline=headline_of(example),
        sides=violation.sides | _last_word(example),
        scenario=episode.id,
        timeline=timeline(episode, violation),
        broker_said=broker_said(episode, violation),
        registry_saw=registry_saw(episode, violation),
        control=control_result(episode),
        fix=row.fix or cause.value.fix or f"make sure that the broker {row.text}.",
        repeat=shrunk[episode.id].command
        if episode.id in shrunk
        else repeat_command(header, CLOSING if _depends_on_others(example) else episode.id),
        other_requirements=sorted(requirements - {example.requirement}, key=list(header.rows).index),
        other_scenarios=(
            list(dict.fromkeys(breach.episode.id for breach in counted if breach.episode.id != episode.id))
            if header.search is None
            else []
        ),
    )


def _depends_on_others(breach: Breach) -> bool:
    """It showed while another scenario ran, so repeating this one alone may not show it."""
    shown_by = next(entry for entry in breach.episode.entries if entry.seq == breach.violation.seq)
    return shown_by.scenario not in (breach.episode.id, CLOSING)


def headline_of(breach: Breach) -> str:
    violation = breach.violation
    if violation.cause is Cause.ASSERTION:
        # pytest appends its own analysis of the expression after the scenario's message.
        message = violation.detail.partition("\nassert ")[0].partition("\n")[0]
        return message or f"{violation.cause.value.headline}."
    return (
        f"{violation.cause.value.headline} {violation.detail}."
        if violation.detail
        else violation.cause.value.headline
    )


def _last_word(breach: Breach) -> dict[str, str]:
    operation = breach.episode.operations.get(breach.violation.handle or "")
    states = [exchange.state for exchange in operation.exchanges if exchange.state] if operation else []
    return {"broker said": states[-1]} if states else {}


def repeat_command(header: Header, scenario: str = CLOSING) -> str:
    if own := next((each.command for each in header.plan if each.id == scenario), None):
        return own
    profiles = [word for profile in header.profiles for word in ("--profile", profile)]
    # The opening and the closing are part of every run; what the closing meets may come from any scenario.
    narrowing = {OPENING: ["-k", "LIVE-1"], CLOSING: []}.get(scenario, ["-k", scenario])
    strict = ["--strict"] if header.strict else []
    if header.search:
        narrowing = ["--seconds", f"{header.search.seconds:g}"]
    return shlex.join(
        [
            "paperknife",
            "explore" if header.search else "run",
            *header.selector,
            *profiles,
            *strict,
            "--seed",
            str(header.seed),
            *narrowing,
        ]
    )
