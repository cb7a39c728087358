"""A run's output folder."""

import contextlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from paperknife.errors import ConfigError
from paperknife.history.saved import History
from paperknife.report.html import report_html
from paperknife.report.junit import junit_xml
from paperknife.report.markdown import summary_markdown
from paperknife.report.model import FORMAT_VERSION, Report
from paperknife.report.oscal import oscal_json
from paperknife.report.sarif import sarif_json

REPORT, HISTORY, ATTESTATION = "report.json", "history.jsonl", "attestation.json"
_WRITERS = {
    "junit.xml": junit_xml,
    "report.html": report_html,
    "report.sarif": sarif_json,
    "summary.md": summary_markdown,
    "oscal.json": oscal_json,
}
EVIDENCE = (HISTORY, *_WRITERS, REPORT)
_OUR_MARK = re.compile(rb'.{0,200}"(format_version|verdict)"|.*<dc:title>Paperknife<', re.DOTALL)


def clear_outputs(
    folder: Path, *, create: bool = True, names: tuple[str, ...] = (ATTESTATION, *EVIDENCE[::-1])
) -> None:
    """Done before anything else, so that a run that fails never leaves an earlier run's pass."""
    try:
        if (found := [name for name in names if (folder / name).exists()]) and not _is_ours(folder, names):
            raise ConfigError(f"{folder}: Paperknife did not write its {found[-1]}; name another folder")
        for name in names:
            (folder / name).unlink(missing_ok=True)
        if create:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as problem:
        raise ConfigError(
            f"{folder}: cannot write reports there ({problem.strerror}); name another folder"
        ) from None


def _is_ours(folder: Path, names: tuple[str, ...]) -> bool:
    """The names are common ones, so among other files they must come with a report of ours."""
    if all(path.name in names or path.name.startswith(".") for path in folder.iterdir()):
        return True
    for path in (folder / name for name in names if name.endswith((".json", ".jsonl", ".svg"))):
        with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
            if _OUR_MARK.match(file.read(2000)):
                return True
    return False


def render(report: Report) -> dict[str, bytes]:
    """Every form of the report. `report.json` comes last, so that it never stands without the rest."""
    derived = {name: write(report) for name, write in _WRITERS.items()}
    return derived | {REPORT: f"{report.model_dump_json(indent=2)}\n".encode()}


def write_files(folder: Path, contents: Mapping[str, bytes]) -> None:
    """A reader finds all of a file or none of it, and a full disk leaves none of them."""
    drafts = {name: folder / f".{name}.part" for name in contents}
    try:
        for name, draft in drafts.items():
            draft.write_bytes(contents[name])
        for name, draft in drafts.items():
            draft.replace(folder / name)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as problem:
        raise ConfigError(f"{path}: {problem.strerror}") from None


def read_report(place: Path) -> Report:
    path = place / REPORT if place.is_dir() else place
    content = read_bytes(path)
    _check_version(path, content)
    try:
        return Report.model_validate(json.loads(content))
    except ValidationError as problem:
        raise ConfigError(f"{path}: not a Paperknife report: {_first(problem)}") from None


def read_history(folder: Path) -> History:
    path = folder / HISTORY
    content = read_bytes(path)
    _check_version(path, content.partition(b"\n")[0])
    try:
        history = History.loads(content.decode("utf-8-sig"))
    except ValidationError as problem:
        raise ConfigError(f"{path}: cut short or damaged: {_first(problem)}") from None
    except (ValueError, LookupError):
        raise ConfigError(f"{path}: damaged: its entries do not fit together") from None
    for world in history.worlds:
        if [entry.seq for entry in world.entries] != list(range(len(world.entries))):
            raise ConfigError(f"{path}: damaged: entries are missing or out of order")
    if not history.worlds or any(
        world.entries[-1].kind not in ("end", "stopped") for world in history.worlds
    ):
        raise ConfigError(f"{path}: cut short: it has no last entry")
    return history


def _check_version(path: Path, document: bytes) -> None:
    try:
        version = json.loads(document)["format_version"]
    except (ValueError, RecursionError):
        raise ConfigError(f"{path}: cut short or damaged: it is not whole JSON") from None
    except (TypeError, KeyError):
        raise ConfigError(f"{path}: not a Paperknife file: it has no format_version") from None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ConfigError(
            f"{path}: its format is {version}, and this Paperknife reads up to {FORMAT_VERSION}; upgrade it"
        )


def _first(problem: ValidationError) -> str:
    error = problem.errors()[0]
    return f"{'.'.join(map(str, error['loc']))} {error['msg']}".strip()
