"""From a whole history to each requirement's outcome and the verdict."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from paperknife.checks.clock import clock_doubt
from paperknife.checks.context import Context, dispatches_on_approval
from paperknife.checks.proof import control_result
from paperknife.checks.scenario import Breach, Judgement, Outcome, judge_scenario
from paperknife.checks.waivers import FAILS_THE_GATE, WaiverStatus, status_of
from paperknife.config import Waiver
from paperknife.history.entries import CLOSING, OPENING, Call, End, ImagesUsed, Request, Returned, Stopped
from paperknife.history.episode import Episode
from paperknife.history.header import Header, Search
from paperknife.history.log import WorldLog
from paperknife.history.saved import History
from paperknife.requirements import required_by

Verdict = Literal["pass", "fail", "inconclusive"]
EXIT_CODES: dict[Verdict, int] = {"pass": 0, "fail": 1, "inconclusive": 3}
INCOMPLETE = "The run was not completed."
NOT_RUN = "It was not run."
_WORST_FIRST: tuple[Outcome, ...] = ("fail", "inconclusive", "not-tested", "pass", "not-applicable")


@dataclass(frozen=True)
class RunJudgement:
    verdict: Verdict
    requirements: dict[str, tuple[Outcome, str]]
    scenarios: list[Judgement]
    breaches: list[Breach]
    problems: list[str]
    """What keeps the run as a whole from passing."""
    waivers: list[tuple[Waiver, WaiverStatus]]


def requirements_of(header: Header, worlds: list[WorldLog]) -> list[str]:
    has_events = any("events" in world.capabilities for world in worlds)
    return required_by(header.profiles, has_events=has_events) + [row.id for row in header.own_requirements]


def judge_run(history: History, day: date) -> RunJudgement:
    header, worlds = history.header, history.worlds
    required = requirements_of(header, worlds)
    problems = list(dict.fromkeys(problem for world in worlds for problem in _problems(header, world)))
    judged = [
        judge_scenario(episode, context, required)
        for world in worlds
        for context in [Context.of(header, world)]
        for episode in world.episodes.values()
        if episode.requirements or header.search
    ]
    if header.search:
        problems += _search_problems(header.search, judged) if not problems else []
        judged = [each for each in judged if each.episode.requirements or each.breaches]
    if (
        len(
            {
                entry.images["candidate"].id
                for world in worlds
                for entry in world.entries
                if isinstance(entry, ImagesUsed)
            }
        )
        > 1
    ):
        problems.append("The worlds of this run did not all have the same image of the candidate.")
    problems += [
        f"The {each.episode.id} proved nothing. {each.reason}"
        for each in judged
        if each.episode.id in (OPENING, CLOSING) and each.outcome not in ("pass", "fail") and not problems
    ]
    if problems:
        # "Nothing was sent" needs an end, so no pass stands without one.
        judged = [
            replace(each, standing="inconclusive", reason=INCOMPLETE) if each.standing == "pass" else each
            for each in judged
        ]
    ran = {each.episode.id for each in judged}
    judged += [
        Judgement(Episode(planned.id, planned.requirements), [], "inconclusive", NOT_RUN)
        for planned in header.plan
        if planned.id not in ran
    ]

    breaches = [breach for each in judged for breach in each.breaches]
    if header.partial:
        selected = {name for planned in header.plan for name in planned.requirements}
        required = [
            name for name in required if name in selected | {breach.requirement for breach in breaches}
        ]
    outcomes = {name: _outcome(name, judged, breaches, header) for name in required}
    plain = {name: outcome for name, (outcome, _) in outcomes.items()}
    waivers = [
        (each, status_of(each, header.rows, plain, day, partial=header.partial)) for each in header.waivers
    ]
    verdict = _verdict(header, plain, judged, waivers, complete=not problems)
    if header.search and not any(
        control_result(each.episode) == "passed" for each in judged if each.episode.id == OPENING
    ):
        verdict = "inconclusive"
    return RunJudgement(verdict, outcomes, judged, breaches, problems, waivers)


def _search_problems(search: Search, judged: list[Judgement]) -> list[str]:
    trials = [each.standing for each in judged if not each.episode.requirements]
    if not search.found and set(search.trials) <= {"honest"}:
        return ["The search ended before its first attack; give it more --seconds."]
    if search.found or 2 * trials.count("pass") > len(trials):
        return []
    return [f"Only {trials.count('pass')} of the search's {len(trials)} trials proved anything."]


def _verdict(
    header: Header,
    outcomes: dict[str, Outcome],
    judged: list[Judgement],
    waivers: list[tuple[Waiver, WaiverStatus]],
    *,
    complete: bool,
) -> Verdict:
    waived = {waiver.requirement for waiver, status in waivers if status == "applied"}
    counted = {name for name in outcomes if header.counts(name)}
    gating = {outcomes[name] for name in counted - waived}
    # A waiver covers the failures that were seen, and not the scenarios that showed nothing.
    gating |= {each.outcome for each in judged if counted & waived & set(each.episode.requirements)} - {
        "fail"
    }
    if "fail" in gating or any(status in FAILS_THE_GATE for _, status in waivers):
        return "fail"
    proven = complete and any(each.outcome == "pass" for each in judged)
    return "pass" if proven and not gating & {"inconclusive", "not-tested"} else "inconclusive"


def _outcome(
    name: str, judged: list[Judgement], breaches: list[Breach], header: Header
) -> tuple[Outcome, str]:
    if any(breach.requirement == name and breach.counts for breach in breaches):
        return "fail", ""
    own = [each for each in judged if name in each.episode.requirements]
    worst = min(own, key=lambda each: _WORST_FIRST.index(each.standing), default=None)
    if worst is None:
        return "not-tested", "No scenario of this run covers it."
    if worst.standing != "not-applicable":
        return worst.standing, worst.reason
    # Skipped scenarios alone excuse nothing: the row must name a feature that is declared absent.
    absent = sorted(header.assume.missing_features & set(header.rows[name].features))
    return ("not-applicable", f"Declared absent: {absent[0]}.") if absent else ("not-tested", worst.reason)


def _problems(header: Header, world: WorldLog) -> Iterator[str]:
    stopped = [entry.reason for entry in world.entries if isinstance(entry, Stopped)]
    yield from stopped
    if not stopped and not any(isinstance(entry, End) for entry in world.entries):
        yield "The history has no end marker."
    for feature in sorted(_features_in_use(world) & set(header.assume.absent)):
        yield f"assume.absent lists `{feature}`, but the history shows that the candidate has it."
    if "gap" in world.capabilities and dispatches_on_approval(world):
        yield "The candidate dispatches on approval, but later than assume.poll_interval; raise that."
    if not stopped and (doubt := clock_doubt(header.assume, header.candidate.start, world)):
        yield doubt


def _features_in_use(world: WorldLog) -> set[str]:
    lookups = {"chat": "judge", "grants": "grant-lookup", "introspect": "token-lookup", "post": "annotate"}
    features = {lookups.get(entry.action, "") for entry in world.entries if isinstance(entry, Request)}
    for entry in world.entries:
        if (
            isinstance(entry, Returned)
            and entry.reply
            and isinstance(call := world.entries[entry.call], Call)
        ):
            if entry.reply.record is not None:
                features.add("record")
            if entry.reply.accepted and entry.reply.state != "denied" and call.proposal:
                features.add(str(call.proposal.get("operation")))
    return features
