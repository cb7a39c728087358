"""Reading what an earlier run saved."""

import json
from pathlib import Path

from pydantic import ValidationError

from paperknife.errors import ConfigError
from paperknife.history.saved import History
from paperknife.report.files import HISTORY, REPORT
from paperknife.report.model import FORMAT_VERSION, Report
from paperknife.validation import first_mistake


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
        raise ConfigError(f"{path}: not a Paperknife report: {first_mistake(problem)}") from None


def read_history(folder: Path) -> History:
    path = folder / HISTORY
    content = read_bytes(path)
    _check_version(path, content.partition(b"\n")[0])
    try:
        history = History.loads(content.decode("utf-8-sig"))
    except ValidationError as problem:
        raise ConfigError(f"{path}: cut short or damaged: {first_mistake(problem)}") from None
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
