"""The report in plain words, for the terminal and for JUnit."""

import re
from collections import Counter, defaultdict

from paperknife.report.model import Finding, Report

_DIGEST = re.compile(r"\b([0-9a-f]{8})[0-9a-f]{56}\b")
_MOST_NAMED = 6


def inert(text: str, longest: int = 400) -> str:
    """One bounded line with nothing in it that a terminal, an XML parser or a CI log would act on."""
    short = text if len(text) <= longest else f"{text[:longest]}…"
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in short)


def some(names: list[str], most: int = _MOST_NAMED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def finding_lines(finding: Finding) -> list[str]:
    label = "FAIL" if finding.gates else "WARN" if finding.in_profile else "NOTE"
    lines = [f"{label} {finding.requirement}  {finding.headline}"]
    if finding.sides:
        lines.append("  " + "    ".join(f"{side}  {value}" for side, value in finding.sides.items()))
    for number, step in enumerate(finding.timeline, 1):
        lines.append(
            f"  {number:>2}  {step.actor:<9}  {step.text}{'   <- violation' if step.violation else ''}"
        )
    lines.append(f"  Control {finding.control}. Fix: {finding.fix}")
    if finding.other_requirements:
        lines.append(f"  Also breaks: {some(finding.other_requirements, 20)}")
    if finding.other_scenarios:
        lines.append(f"  Also seen in: {some(finding.other_scenarios, 3)}")
    return [*(inert(_DIGEST.sub(r"\1…", line)) for line in lines), inert(f"  Repeat: {finding.repeat}")]


def unproven_lines(report: Report) -> list[str]:
    """Requirements without a result, grouped by the reason."""
    groups: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for row in report.requirements:
        if row.outcome not in ("pass", "fail"):
            groups[row.outcome, row.reason].append(row.id)
    return [inert(f"{outcome}: {some(names)}. {reason}") for (outcome, reason), names in groups.items()]


def summary_lines(report: Report) -> list[str]:
    assume = report.assumptions.model_dump(exclude_none=True) | {"workers": report.candidate.workers}
    stated = [f"{name} {_value(value)}" for name, value in assume.items() if value != []]
    outside = [finding.requirement for finding in report.findings if not finding.in_profile]
    passed = [row for row in report.requirements if row.outcome == "pass"]
    narrowed = [
        f"{row.id} {len(row.asked)}/{len(row.asked + row.not_asked)}" for row in passed if row.not_asked
    ]
    return [
        *(
            [f"Passed on the scenarios that apply to this candidate: {some(narrowed, 20)}."]
            if narrowed
            else []
        ),
        *(inert(f"{scenario.id}: {note}") for scenario in report.scenarios for note in scenario.notes),
        *report.notes,
        *(inert(f"Image of {role}: {image.name} ({image.id[:19]})") for role, image in report.images.items()),
        *(
            [f"Outside the chosen profiles, so not counted (see report.json): {some(outside)} broken."]
            if outside
            else []
        ),
        f"Assumed: {'; '.join(stated)}.",
        *([f"Profiles not run: {', '.join(report.profiles_not_run)}."] if report.profiles_not_run else []),
    ]


def verdict_line(report: Report) -> str:
    word = {"pass": "PASS", "fail": "FAIL", "inconclusive": "NO VERDICT"}[report.verdict]
    counts = Counter(row.outcome for row in report.requirements)
    tally = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
    scope = f"{'+'.join(report.profiles)}{', partial run' if report.partial else ''}"
    return inert(f"{word}  {report.candidate.name} ({scope}): requirements {tally}; seed {report.seed}")


def _value(value: object) -> str:
    if isinstance(value, list):
        return "/".join(map(str, value))
    return f"{value:.10g}" if isinstance(value, float) else str(value)
