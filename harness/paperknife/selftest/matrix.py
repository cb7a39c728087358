"""The fault-by-requirement matrix, for the screen and for files."""

import csv
import io
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, computed_field

from paperknife.output_folder import clear_files, write_files
from paperknife.requirements import REQUIREMENTS
from paperknife.selftest.trials import Result

_JSON, _CSV = "matrix.json", "matrix.csv"
_MARKS = {"fail": "x", "pass": ".", "inconclusive": "?", "not-tested": "?", "not-applicable": "-", None: " "}
_LEGEND = "X caught, ! missed, x also broken, . pass, ? no result, - not applicable, blank: not run"


def clear_matrix(folder: Path) -> None:
    clear_files(folder, (_JSON, _CSV))


class Matrix(BaseModel):
    format_version: Literal[1] = 1
    seed: int
    full: bool
    partial: bool
    not_run: list[str]
    results: list[Result]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return all(result.as_expected for result in self.results)

    @property
    def columns(self) -> list[str]:
        seen = {name for result in self.results for name in (*result.outcomes, *result.breaks)}
        return [name for name in REQUIREMENTS if name in seen]

    def grid(self) -> list[str]:
        """One character for each requirement. Each column is headed by the last digit of its number."""
        themes = [
            (theme, list(names)) for theme, names in groupby(self.columns, lambda name: name.split("-")[0])
        ]
        width = max(len(result.id) for result in self.results)

        def line(label: str, cell: Callable[[str, list[str]], str]) -> str:
            cells = [cell(theme, names).ljust(max(len(theme), len(names))) for theme, names in themes]
            return " ".join([label.ljust(width), *cells]).rstrip()

        def row(result: Result) -> str:
            return line(result.id, lambda _, names: "".join(_mark(result, name) for name in names))

        heading = [
            line("", lambda theme, _: theme),
            line("", lambda _, names: "".join(name[-1] for name in names)),
        ]
        return [*heading, *map(row, self.results), _LEGEND]

    def verdict_line(self) -> str:
        faulty = [result.as_expected for result in self.results if result.kind == "fault"]
        correct = [result.as_expected for result in self.results if result.kind != "fault"]
        return (
            f"{'PASS' if self.passed else 'FAIL'}  {sum(faulty)} of {len(faulty)} faulty ones caught, "
            f"{sum(correct)} of {len(correct)} correct ones passed; seed {self.seed}"
        )

    def save(self, folder: Path) -> None:
        table, columns = io.StringIO(), self.columns
        csv.writer(table).writerows(
            [
                ["broker", "kind", "breaks", *columns],
                *(
                    [each.id, each.kind, " ".join(each.breaks), *map(each.outcomes.get, columns)]
                    for each in self.results
                ),
            ]
        )
        write_files(
            folder, {_CSV: table.getvalue().encode(), _JSON: f"{self.model_dump_json(indent=2)}\n".encode()}
        )


def _mark(result: Result, requirement: str) -> str:
    outcome = result.outcomes.get(requirement)
    if requirement in result.breaks:
        return "X" if outcome == "fail" else "!"
    return _MARKS[outcome]
