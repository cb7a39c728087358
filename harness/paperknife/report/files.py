"""A run's output folder."""

from pathlib import Path

from paperknife.errors import ConfigError
from paperknife.history.saved import History
from paperknife.report.junit import junit_xml
from paperknife.report.model import Report

_REPORT, _JUNIT, _HISTORY = "report.json", "junit.xml", "history.jsonl"


def clear_outputs(
    folder: Path, *, create: bool = True, names: tuple[str, ...] = (_REPORT, _JUNIT, _HISTORY)
) -> None:
    """Done before anything else, so that a run that fails never leaves an earlier run's pass."""
    try:
        for name in names:
            (folder / name).unlink(missing_ok=True)
        if create:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as problem:
        raise ConfigError(
            f"{folder}: cannot write reports there ({problem.strerror}); name another folder"
        ) from None


def write_outputs(folder: Path, history: History, report: Report) -> None:
    """The report comes last, so that it never stands without its evidence."""
    contents = {
        _HISTORY: history.dumps().encode(),
        _JUNIT: junit_xml(report),
        _REPORT: f"{report.model_dump_json(indent=2)}\n".encode(),
    }
    for name, content in contents.items():
        write_whole(folder / name, content)


def write_whole(path: Path, content: bytes) -> None:
    """A reader finds all of the file or none of it."""
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
