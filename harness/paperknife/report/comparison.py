"""Several runs side by side. Each later one is compared with the first."""

from collections.abc import Iterator
from dataclasses import dataclass

from paperknife.report.markdown import plain
from paperknife.report.model import Report
from paperknife.report.text import identity_line, inert, short_digests, verdict_word

_JUDGED = ("pass", "fail")
_NOT_RUN = "not run"


@dataclass(frozen=True)
class Changes:
    new_failures: list[str]
    fixes: list[str]
    lost_coverage: list[str]
    gained_coverage: list[str]

    @property
    def is_worse(self) -> bool:
        return bool(self.new_failures or self.lost_coverage)

    def lines(self) -> list[str]:
        lists = {name.replace("_", " "): items for name, items in vars(self).items()}
        return [f"{name}: {', '.join(items)}" for name, items in lists.items() if items] or ["no change"]


def changes(before: Report, after: Report) -> Changes:
    old, new = ({row.id: row for row in report.requirements} for report in (before, after))
    found = Changes([], [], [], [])
    for name in old | new:
        was, now = (rows[name].outcome if name in rows else _NOT_RUN for rows in (old, new))
        dropped = len(set(old[name].asked) - set(new[name].asked)) if name in old and name in new else 0
        if now == "fail" and was != "fail":
            found.new_failures.append(name)
        elif was in _JUDGED and now not in _JUDGED:
            found.lost_coverage.append(f"{name} ({was}, now {now})")
        elif was == "fail" and now == "pass" and not dropped:
            found.fixes.append(name)
        elif was in _JUDGED and dropped:
            # A failure that is gone along with its scenario has not been fixed.
            found.lost_coverage.append(f"{name} ({dropped} of its scenarios not asked)")
        elif was not in _JUDGED and now == "pass":
            found.gained_coverage.append(name)
    return found


class Comparison:
    def __init__(self, runs: list[tuple[str, Report]]) -> None:
        self._runs = runs
        self.changes = [changes(runs[0][1], report) for _, report in runs[1:]]

    def _table(self) -> list[list[str]]:
        reports = [report for _, report in self._runs]
        cells = [{row.id: row.label for row in each.requirements} for each in reports]
        names = dict.fromkeys(name for column in cells for name in column)
        rows = [[name, *(column.get(name, _NOT_RUN) for column in cells)] for name in names]
        return [
            ["", *(name for name, _ in self._runs)],
            ["candidate", *(each.candidate.name for each in reports)],
            [
                "profiles",
                *("+".join(each.profiles) + (", partial" if each.partial else "") for each in reports),
            ],
            ["verdict", *map(verdict_word, reports)],
            *(row for row in rows if set(row[1:]) != {"pass"}),
            ["pass in all", *[str(sum(set(row[1:]) == {"pass"} for row in rows))] * len(reports)],
        ]

    def _sections(self) -> Iterator[tuple[str, list[str]]]:
        first, baseline = self._runs[0]
        for (name, report), found in zip(self._runs[1:], self.changes, strict=True):
            old, new = baseline.assumptions.model_dump(), report.assumptions.model_dump()
            other = [f"assumes {key} {new[key]}, not {old[key]}" for key in old if old[key] != new[key]]
            same = report.identity == baseline.identity and report.identity.subjects
            yield (
                f"{name} against {first}",
                [*found.lines(), *other, "same digests" if same else short_digests(identity_line(report))],
            )

    def screen(self) -> Iterator[str]:
        table = [[inert(cell, 40) for cell in row] for row in self._table()]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for row in table:
            yield inert("  ".join(map(str.ljust, row, widths)).rstrip(), 2000)
        for heading, lines in self._sections():
            yield from ["", inert(heading), *(inert(f"  {line}", 4000) for line in lines)]

    def markdown(self) -> bytes:
        heading, *rows = (f"| {' | '.join(map(plain, row))} |" for row in self._table())
        lines = ["# Paperknife: comparison", "", heading, "|---" * (len(self._runs) + 1) + "|", *rows]
        for title, items in self._sections():
            lines += ["", f"## {plain(title)}", "", *(f"- {plain(item)}" for item in items)]
        return "\n".join([*lines, ""]).encode()
