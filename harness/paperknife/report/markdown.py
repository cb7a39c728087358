"""`summary.md`, for a job summary or a pull request."""

import re
from collections.abc import Iterator
from itertools import groupby

from paperknife.report.model import Report
from paperknife.report.search import grid_lines
from paperknife.report.text import (
    finding_lines,
    identity_line,
    inert,
    label,
    short_digests,
    summary_lines,
    unproven_lines,
    verdict_line,
    verdict_word,
    waiver_line,
)

BROKEN_BAR = "\u00a6"
# Where a forge would make a link, a mention or an emoji even of escaped text.
_LIVE_WORD = re.compile(r"(\S*(?:://|www\.|@|#\d|:\w+:)\S*)")


def plain(text: str) -> str:
    """Outside text, so that Markdown shows it as it is."""
    parts = _LIVE_WORD.split(inert(text, 1000))
    return "".join(
        _code(part) if odd % 2 else re.sub(r"[\\`*_\[\]<>&|~#$!]", r"\\\g<0>", part)
        for odd, part in enumerate(parts)
    )


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    # Inside a table a pipe ends the cell even in a code span, so it is shown by its look-alike.
    return f"{_fence(text, 1)} {text.replace('|', BROKEN_BAR)} {_fence(text, 1)}"


def summary_markdown(report: Report) -> bytes:
    return "\n".join([*_lines(report), ""]).encode()


def _lines(report: Report) -> Iterator[str]:
    yield f"# Paperknife: {verdict_word(report)}\n"
    yield f"{plain(verdict_line(report))}\n"
    yield f"{plain(identity_line(report))}\n"
    for heading, lines in {
        "Not shown": [*report.problems, *([] if report.problems else unproven_lines(report))],
        "Waivers": list(map(waiver_line, report.waivers)),
    }.items():
        if lines:
            yield from [f"## {heading}\n", *(f"- {plain(line)}" for line in lines), ""]
    for finding in filter(lambda each: each.in_profile, report.findings):
        block = "\n".join(finding_lines(finding)[1:])
        yield f"## {label(finding)} {finding.requirement}: {plain(short_digests(finding.headline))}\n"
        yield f"{_fence(block, 3)}text\n{block}\n{_fence(block, 3)}\n"
    if report.search:
        grid = "\n".join(map(inert, grid_lines(report.search)))
        yield f"## Sweep\n\n{_fence(grid, 3)}text\n{grid}\n{_fence(grid, 3)}\n"
    yield "## Requirements\n\n| Theme | Pass | Other |\n|---|---|---|"
    for theme, grouped in groupby(report.requirements, lambda row: row.id.partition("-")[0]):
        rows = list(grouped)
        others = ", ".join(f"{row.id} {row.label}" for row in rows if row.outcome != "pass")
        yield f"| {theme} | {sum(row.outcome == 'pass' for row in rows)} of {len(rows)} | {others} |"
    yield from ["", "## Scope\n", *(f"- {plain(line)}" for line in summary_lines(report))]
