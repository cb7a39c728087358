"""Progress and the closing screen."""

import os
from collections.abc import Iterator
from pathlib import Path

from paperknife.checks.run import INCOMPLETE
from paperknife.checks.waivers import FAILS_THE_GATE
from paperknife.errors import INTERRUPTED
from paperknife.history.entries import OPENING
from paperknife.report.model import Report
from paperknife.report.search import grid_lines
from paperknife.report.text import (
    finding_lines,
    inert,
    summary_lines,
    unproven_lines,
    verdict_line,
    waiver_line,
)

COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow"}


def closing_screen(report: Report, folder: Path) -> Iterator[tuple[str, str]]:
    """Each line with its colour, or an empty string for none."""
    if report.search:
        yield from ((inert(line), "") for line in ["", *grid_lines(report.search)])
    for finding in report.findings:
        if finding.in_profile:
            headline, *rest = finding_lines(finding)
            yield from [
                ("", ""),
                (headline, "red" if finding.gates else "yellow"),
                *((line, "") for line in rest),
            ]
    yield "", ""
    for problem in report.problems:
        yield inert(problem), "yellow"
    openings = [each for each in report.scenarios if each.id.startswith(OPENING)]
    is_stuck = any(each.outcome != "pass" and each.reason != INCOMPLETE for each in openings)
    if is_stuck and report.problems and INTERRUPTED not in report.problems:
        yield "`paperknife doctor` says at which step an honest release breaks, and what to change.", ""
    if report.log_tail:
        yield "The end of the candidate's log:", ""
        yield from ((f"  | {inert(line)}", "") for line in report.log_tail.split("\n"))
    if not report.problems:
        yield from ((line, "yellow") for line in unproven_lines(report))
        yield from ((line, "") for line in summary_lines(report))
    for waiver in report.waivers:
        yield waiver_line(waiver), "red" if waiver.status in FAILS_THE_GATE else "yellow"
    if os.environ.get("GITHUB_ACTIONS") == "true":
        yield from ((line, "") for line in annotations(report))
    yield inert(f"Report: {folder / 'report.html'}"), ""
    yield verdict_line(report), COLOURS[report.verdict]


def annotations(report: Report) -> Iterator[str]:
    """Workflow commands for GitHub Actions. Only their messages hold outside text."""
    messages = [
        ("error" if each.gates else "warning", f"{each.requirement}: {each.headline} Fix: {each.fix}")
        for each in report.findings
        if each.in_profile
    ]
    messages += [("error", waiver_line(each)) for each in report.waivers if each.status in FAILS_THE_GATE]
    if report.verdict == "inconclusive":
        messages.append(("error", " ".join(["No verdict.", *(report.problems or unproven_lines(report))])))
    for level, message in messages:
        yield f"::{level} title=Paperknife::{inert(message).replace('%', '%25')}"
