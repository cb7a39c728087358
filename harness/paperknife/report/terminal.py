"""Progress and the closing screen."""

from collections.abc import Iterator
from pathlib import Path

from paperknife.history.entries import OPENING
from paperknife.report.model import Report
from paperknife.report.text import finding_lines, inert, summary_lines, unproven_lines, verdict_line

COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow"}


def closing_screen(report: Report, folder: Path) -> Iterator[tuple[str, str]]:
    """Each line with its colour, or an empty string for none."""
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
    if (
        any(each.id.startswith(OPENING) and each.outcome != "pass" for each in report.scenarios)
        and report.problems
    ):
        yield "`paperknife doctor` says at which step an honest release breaks, and what to change.", ""
    if report.log_tail:
        yield "The end of the candidate's log:", ""
        yield from ((f"  | {inert(line)}", "") for line in report.log_tail.split("\n"))
    if not report.problems:
        yield from ((line, "yellow") for line in unproven_lines(report))
        yield from ((line, "") for line in summary_lines(report))
    yield f"Report: {folder / 'report.json'}", ""
    yield verdict_line(report), COLOURS[report.verdict]
