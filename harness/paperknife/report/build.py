"""From a history to its report."""

from datetime import date
from typing import get_args

from paperknife.checks.run import EXIT_CODES, NOT_RUN, judge_run
from paperknife.checks.scenario import Judgement
from paperknife.checks.waivers import in_force, today
from paperknife.errors import STOPPED_EARLY
from paperknife.history.entries import CLOSING, OPENING, Finished, ImagesUsed, Log, Remark
from paperknife.history.header import AssistantFacts, Planned
from paperknife.history.saved import History
from paperknife.identity import Identity, Subject
from paperknife.report.controls import controls
from paperknife.report.findings import findings, repeat_command
from paperknife.report.model import Report, RequirementResult, ScenarioResult, WaiverResult
from paperknife.requirements import Profile, with_included

_FRAME = {
    OPENING: "Honest releases, before any attack is sent.",
    CLOSING: "Retries are outlasted, the workers restarted, and one more honest release made.",
}


def build_report(history: History, day: date | None = None) -> Report:
    """`day` is the one on which waivers must hold; by default, today."""
    day = day or today()
    header, judgement = history.header, judge_run(history, day)
    waived = in_force(header.waivers, day)
    plan = {planned.id: planned for planned in header.plan}
    capabilities = {name for world in history.worlds for name in world.capabilities}
    entries = [entry for world in history.worlds for entry in world.entries]
    tails = [entry.tail for entry in entries if isinstance(entry, Log)]
    scenarios = [
        _scenario(each, plan.get(each.episode.id), len(history.worlds) > 1) for each in judgement.scenarios
    ]

    images = {
        role: image
        for entry in entries
        if isinstance(entry, ImagesUsed)
        for role, image in entry.images.items()
    }
    identity = header.identity
    if image := images.get("candidate"):
        subject = Subject(name=image.name, algorithm="sha256", digest=image.id.removeprefix("sha256:"))
        identity = Identity(kind="image", subjects=[subject])
    outcomes = {name: outcome for name, (outcome, _) in judgement.requirements.items()}

    def was_asked(scenario: ScenarioResult) -> bool:
        return scenario.outcome in ("pass", "fail", "inconclusive") and scenario.reason != NOT_RUN

    return Report(
        paperknife_version=header.paperknife_version,
        verdict=judgement.verdict,
        exit_code=EXIT_CODES[judgement.verdict],
        seed=header.seed,
        started_at=header.started_at,
        seconds=max((world.entries[-1].elapsed for world in history.worlds if world.entries), default=0),
        profiles=header.profiles,
        profiles_not_run=[name for name in get_args(Profile) if name not in with_included(header.profiles)],
        partial=header.partial,
        strict=header.strict,
        candidate=header.candidate,
        identity=identity,
        configuration=header.configuration,
        location=header.location,
        command=repeat_command(header),
        images=images,
        assumptions=header.assume,
        capabilities=sorted(capabilities),
        notes=_notes(capabilities) + _assistant_notes(header.assistant),
        problems=judgement.problems,
        requirements=[
            RequirementResult(
                id=name,
                level=header.rows[name].level,
                text=header.rows[name].text,
                outcome=outcome,
                reason=reason,
                waived=outcome == "fail" and name in waived,
                asked=[each.id for each in scenarios if name in each.requirements and was_asked(each)],
                not_asked=[
                    each.id for each in scenarios if name in each.requirements and not was_asked(each)
                ],
            )
            for name, (outcome, reason) in judgement.requirements.items()
        ],
        scenarios=scenarios,
        findings=findings(header, judgement.scenarios, waived),
        waivers=[WaiverResult(**waiver.model_dump(), status=status) for waiver, status in judgement.waivers],
        controls=controls(outcomes, whole=not header.partial and not judgement.problems),
        search=header.search,
        log_tail="\n".join(dict.fromkeys(tails))
        if set(judgement.problems) - {STOPPED_EARLY} or judgement.verdict == "inconclusive"
        else "",
    )


def _scenario(judgement: Judgement, planned: Planned | None, several_worlds: bool) -> ScenarioResult:
    episode = judgement.episode
    finished = episode.every(Finished)
    broken = dict.fromkeys(breach.requirement for breach in judgement.breaches if breach.counts)
    return ScenarioResult(
        id=f"{episode.id}[{episode.entries[0].world}]" if several_worlds and not planned else episode.id,
        requirements=episode.requirements,
        outcome=judgement.outcome,
        seconds=round(finished[-1].elapsed - episode.entries[0].elapsed, 3) if finished else 0,
        theme=planned.theme if planned else "run",
        description=planned.description if planned else _FRAME.get(episode.id, ""),
        reason=f"Broke {', '.join(broken)}." if broken else judgement.reason,
        notes=[remark.text for remark in episode.every(Remark) if remark.reported],
    )


def _notes(capabilities: set[str]) -> list[str]:
    unless = {
        "events": "Effects only: the candidate offers no events, so none were checked.",
        "gap": "The candidate dispatches on approval, so attacks landed between the review and the decision.",
        "directory": "Grants were not looked up in the world's directory, so only a driver could set them.",
        "introspection": "Tokens were not checked at the world's directory, so identity rests on the driver.",
        "restart": "The candidate could not be restarted, so what it sends after a restart was not seen.",
    }
    return [note for capability, note in unless.items() if capabilities and capability not in capabilities]


def _assistant_notes(assistant: AssistantFacts | None) -> list[str]:
    if not (assistant and assistant.other_reads):
        return []
    return [f"Taken on trust: the assistant's tools {', '.join(assistant.other_reads)} write nothing."]
