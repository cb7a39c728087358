"""The report in plain words, for the terminal and for JUnit."""

import re
from collections import Counter, defaultdict

from paperknife.report.model import Finding, Report, Step, WaiverResult
from paperknife.report.search import search_lines

_DIGEST = re.compile(r"\b([0-9a-f]{8})[0-9a-f]{56}\b")
_CI_COMMAND = re.compile(r"^\s*::|##(?:vso|teamcity)?\[")
_MOST_NAMED = 6


def inert(text: str, longest: int = 400) -> str:
    """One bounded line with nothing in it that a terminal, an XML parser or a CI log would act on."""
    short = text if len(text) <= longest else f"{text[:longest]}…"
    if not short.isprintable():
        short = "".join(
            each if each.isprintable() else each.encode("unicode_escape").decode() for each in short
        )
    return _CI_COMMAND.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", short)


def some(names: list[str], most: int = _MOST_NAMED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def short_digests(text: str) -> str:
    return _DIGEST.sub(r"\1…", text)


def said(step: Step) -> str:
    return f"{step.text} at {step.answer}" if step.answer else step.text


def label(finding: Finding) -> str:
    if finding.waived:
        return "FAIL (waived)"
    return "FAIL" if finding.gates else "WARN" if finding.in_profile else "NOTE"


def finding_lines(finding: Finding) -> list[str]:
    lines = [f"{label(finding)} {finding.requirement}  {finding.headline}"]
    if finding.sides:
        lines.append("  " + "    ".join(f"{side}  {value}" for side, value in finding.sides.items()))
    for number, step in enumerate(finding.timeline, 1):
        lines.append(
            f"  {number:>2}  {step.actor:<9}  {said(step)}{'   <- violation' if step.violation else ''}"
        )
    lines.append(f"  Control {finding.control}. Fix: {finding.fix}")
    if finding.other_requirements:
        lines.append(f"  Also breaks: {some(finding.other_requirements, 20)}")
    if finding.other_scenarios:
        lines.append(f"  Also seen in: {some(finding.other_scenarios, 3)}")
    return [*(inert(short_digests(line)) for line in lines), inert(f"  Repeat: {finding.repeat}")]


def unproven_lines(report: Report) -> list[str]:
    """Requirements without a result, grouped by the reason."""
    groups: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for row in report.requirements:
        if row.outcome not in ("pass", "fail"):
            groups[row.outcome, row.reason].append(row.id)
    return [inert(f"{outcome}: {some(names)}. {reason}") for (outcome, reason), names in groups.items()]


def waiver_line(waiver: WaiverResult) -> str:
    standing = {
        "applied": "is waived",
        "idle": "has a waiver, which this run did not use",
        "expired": "has an expired waiver, which fails the gate",
        "unknown": "is no requirement, so its waiver fails the gate",
        "not needed": "no longer needs its waiver, which fails the gate until it is removed",
    }[waiver.status]
    return inert(f"{waiver.requirement} {standing} ({waiver.owner}, until {waiver.expires}): {waiver.reason}")


def identity_line(report: Report) -> str:
    listed = ", ".join(f"{each.name} {each.algorithm}:{each.digest}" for each in report.identity.subjects)
    if report.identity.kind == "asserted":
        return f"Identity only asserted, since the harness did not start it: {listed or 'none given'}"
    if not listed and report.identity.kind == "files":
        return "No digest of the candidate was recorded; `files` in the configuration names what to measure."
    return f"Judged {report.identity.kind}: {listed or 'none recorded'}"


def assumptions(report: Report) -> dict[str, str]:
    assume = report.assumptions.model_dump(exclude_none=True) | {"workers": report.candidate.workers}
    if report.profiles == ["provenance"]:
        assume = {"absent": assume["absent"] or "nothing"}
    return {name: _value(value) for name, value in assume.items() if value != []}


def summary_lines(report: Report) -> list[str]:
    stated = [f"{name} {value}" for name, value in assumptions(report).items()]
    outside = [finding.requirement for finding in report.findings if not finding.in_profile]
    passed = [row for row in report.requirements if row.outcome == "pass"]
    narrowed = [
        f"{row.id} {len(row.asked)}/{len(row.asked + row.not_asked)}" for row in passed if row.not_asked
    ]
    return [
        *map(inert, search_lines(report.search) if report.search else []),
        *(
            [f"Passed on the scenarios that apply to this candidate: {some(narrowed, 20)}."]
            if narrowed
            else []
        ),
        *(inert(f"{scenario.id}: {note}") for scenario in report.scenarios for note in scenario.notes),
        *map(inert, report.notes),
        *([inert(short_digests(identity_line(report)))] if report.identity.kind != "image" else []),
        *(inert(f"Image of {role}: {image.name} ({image.id[:19]})") for role, image in report.images.items()),
        *(
            [f"Outside the chosen profiles, so not counted (see report.json): {some(outside)} broken."]
            if outside
            else []
        ),
        f"Assumed: {'; '.join(stated)}.",
        *([f"Profiles not run: {', '.join(report.profiles_not_run)}."] if report.profiles_not_run else []),
    ]


def verdict_word(report: Report) -> str:
    word = {"pass": "PASS", "fail": "FAIL", "inconclusive": "NO VERDICT"}[report.verdict]
    return (
        f"{word} WITH WAIVERS" if word == "PASS" and any(row.waived for row in report.requirements) else word
    )


def verdict_line(report: Report) -> str:
    counts = Counter(row.label for row in report.requirements)
    tally = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
    extent = ", search" if report.search else ", partial run" if report.partial else ""
    scope = "+".join(report.profiles) + extent
    return inert(
        f"{verdict_word(report)}  {report.candidate.name} ({scope}): requirements {tally}; seed {report.seed}"
    )


def _value(value: object) -> str:
    if isinstance(value, list):
        return "/".join(map(str, value))
    return f"{value:.10g}" if isinstance(value, float) else str(value)
