"""From a CSV or JSON Lines file to rows of text cells, by column."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from paperknife.errors import ConfigError

MAX_BYTES = 2**25
MAX_CASES = 50_000
MAX_LINES = 2_000_000
_HEADER_WITHIN = 20
_COLUMNS = (
    *("id", "label", "labelled_by", "package", "version", "notes"),
    *("decision", "risk", "model", "policy", "question_sha256"),
)
_SPELLINGS = {name: name for name in _COLUMNS} | {"score": "risk", "labeled_by": "labelled_by"}


@dataclass(frozen=True)
class Row:
    place: str
    cells: dict[str, str]


def read_rows(path: Path) -> list[Row]:
    match path.suffix.lower():
        case ".csv" | ".tsv" | ".txt":
            found = _table_rows(path, _text(path))
        case ".jsonl" | ".ndjson":
            found = _json_rows(path, _text(path))
        case _:
            raise ConfigError(f"{path}: name a .csv or .jsonl file; a spreadsheet can save as CSV UTF-8")
    rows = list(islice(found, MAX_CASES + 1))
    if len(rows) > MAX_CASES:
        raise ConfigError(f"{path}: has over {MAX_CASES:,} cases; take a random sample of them")
    if not rows:
        raise ConfigError(f"{path}: has no cases")
    return rows


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as problem:
        raise ConfigError(f"{path}: {problem.strerror}") from None
    if len(content) > MAX_BYTES or max(content.count(b"\n"), content.count(b"\r")) > MAX_LINES:
        limits = f"{MAX_BYTES >> 20} MiB or {MAX_LINES:,} lines"
        raise ConfigError(f"{path}: is over {limits}; take a random sample of the cases")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as problem:
        line = problem.object.count(b"\n", 0, problem.start) + 1
        raise ConfigError(f"{path}, line {line}: not UTF-8; save the file as UTF-8") from None


def _lines(text: str) -> Iterator[str]:
    """Unlike `splitlines`, this leaves a Unicode line separator inside its cell."""
    return io.StringIO(text, newline=None)


def _column(heading: str) -> str | None:
    return _SPELLINGS.get(re.sub(r"[\s-]+", "_", heading.strip().lower()))


def _cells(place: str, given: Iterable[tuple[str, str]]) -> dict[str, str]:
    cells: dict[str, str] = {}
    for heading, value in given:
        if column := _column(heading):
            if column in cells:
                raise ConfigError(f"{place}: `{heading}` gives the {column} a second time; remove one")
            cells[column] = value
    return cells


def _find_header(path: Path, text: str) -> tuple[str, int, list[str]]:
    """The delimiter, the row and the headings. The header is the first row with a `label` cell."""
    found = []
    for delimiter in ",;\t|":
        # What is malformed under one delimiter may be well formed under the next.
        with suppress(csv.Error):
            records = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True)
            for number, record in enumerate(islice(records, _HEADER_WITHIN), 1):
                if "label" in map(_column, record):
                    found.append((delimiter, number, record))
                    break
    if not found:
        raise ConfigError(
            f"{path}, row 1: no header with a `label` column here or in the first {_HEADER_WITHIN} rows; "
            "add one, such as id,label,decision,risk"
        )
    return min(found, key=lambda each: each[1])


def _table_rows(path: Path, text: str) -> Iterator[Row]:
    delimiter, header_row, headings = _find_header(path, text)
    width = len(headings)
    while not headings[-1].strip():
        headings.pop()
    _cells(f"{path}, row {header_row}", ((heading, "") for heading in headings))
    columns = [_column(heading) for heading in headings]
    records = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, record in enumerate(records, 1):
            if number <= header_row or not "".join(record).strip():
                continue
            place = f"{path}, row {number}"
            # An unquoted decimal comma shifts the cells, and may push only an empty one off the end.
            shifted = delimiter == "," and len(record) > width and _splits_a_risk(columns, record)
            if shifted or "".join(record[len(columns) :]).strip():
                raise ConfigError(
                    f"{place}: has more cells than the header's {len(columns)}; "
                    f"put quotes around a cell with {delimiter!r} in it"
                )
            yield Row(place, {name: cell for name, cell in zip(columns, record, strict=False) if name})
    except csv.Error as problem:
        raise ConfigError(
            f"{path}, row {number + 1}: a quote is stray or never closed, or a cell is too long ({problem})"
        ) from None


def _splits_a_risk(columns: list[str | None], record: list[str]) -> bool:
    return any(
        column == "risk" and cell.isdigit() and following[:1].isdigit()
        for column, cell, following in zip(columns, record, record[1:], strict=False)
    )


def _json_rows(path: Path, text: str) -> Iterator[Row]:
    for number, line in enumerate(_lines(text), 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            # Numbers stay as written, like a table's cells, and pairs show a key that is given twice.
            pairs = json.loads(
                line, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=tuple
            )
        except json.JSONDecodeError as problem:
            raise ConfigError(f"{place}: not JSON ({problem.msg}); write one object on each line") from None
        except RecursionError:
            raise ConfigError(f"{place}: nested too deeply") from None
        if not isinstance(pairs, tuple):
            raise ConfigError(f"{place}: not a JSON object; write one object on each line")
        for key, value in pairs:
            if _column(key) and not isinstance(value, str | None):
                raise ConfigError(f"{place}: `{key}` must be text or a number")
        yield Row(place, _cells(place, ((key, value or "") for key, value in pairs)))
