"""From rows to cases. A cell that is not understood is refused: as a hold it would flatter the bound."""

import re
from pathlib import Path

from paperknife.calibration.case import Answer, Case, Decision, Label, Origin
from paperknife.calibration.fractions import parse_fraction
from paperknife.calibration.rows import Row, read_rows
from paperknife.errors import ConfigError

MAX_NOTES = 50_000
"""As in the reference broker, which refuses longer notes before its judge sees them."""
MAX_NAME = 200
_LABELS: dict[str, Label] = {"allow": "allow", "hold": "hold", "review": "hold"}
_HOLDS: dict[str, Decision] = {
    "review": "review",
    "hold": "review",
    "insufficient_evidence": "insufficient_evidence",
    "abstain": "insufficient_evidence",
    "invalid": "invalid",
}


def read_cases(path: Path) -> list[Case]:
    return [_case(row) for row in read_rows(path)]


def _case(row: Row) -> Case:
    for column, cell in row.cells.items():
        if len(cell) > (longest := MAX_NOTES if column == "notes" else MAX_NAME):
            raise ConfigError(f"{row.place}: `{column}` has over {longest:,} characters")
        if re.search("[\ud800-\udfff]", cell):
            raise ConfigError(f"{row.place}: `{column}` has half of a surrogate pair, which is not text")

    def cell_in(column: str) -> str:
        return row.cells.get(column, "").strip()

    label = _LABELS.get(_word(cell_in("label")))
    if label is None:
        found = f"the label is `{cell_in('label')}`" if cell_in("label") else "has no label"
        raise ConfigError(f"{row.place}: {found}; write allow or hold")
    return Case(
        place=row.place,
        label=label,
        answer=_answer(row.place, cell_in("decision"), cell_in("risk")),
        origin=Origin(cell_in("model"), cell_in("policy"), cell_in("question_sha256").lower()),
        id=cell_in("id"),
        package=cell_in("package"),
        version=cell_in("version"),
        notes=row.cells.get("notes", ""),
        labelled_by=cell_in("labelled_by"),
    )


def _word(cell: str) -> str:
    return "_".join(cell.lower().split())


def _answer(place: str, decision: str, risk: str) -> Answer | None:
    if not decision and not risk:
        return None
    value = parse_fraction(risk)
    if hold := _HOLDS.get(_word(decision or risk)):
        return Answer(hold, value)
    advice = "if the judge really answered so, write the decision `invalid`, which counts as a hold"
    if _word(decision) not in ("allow", ""):
        raise ConfigError(
            f"{place}: the decision `{decision}` is not allow, review or insufficient_evidence; {advice}"
        )
    if value is None:
        found = f"the risk `{risk}` is not a number from 0 to 1" if risk else "the `allow` has no risk"
        raise ConfigError(f"{place}: {found}; {advice}")
    # A bare score is taken as an `allow`, which can only overstate the false allows.
    return Answer("allow", value)
