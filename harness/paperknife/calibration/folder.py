"""A calibration's output folder."""

from pathlib import Path

from paperknife.errors import ConfigError
from paperknife.output_folder import clear_files, write_files

RESULT, PLOT = "calibration.json", "calibration.svg"
SCORES, UNFINISHED = "scores.jsonl", "scores-unfinished.jsonl"


def clear_result(folder: Path, *, create: bool) -> None:
    """Saved scores stay: they name their own model and question, and may be this run's input."""
    clear_files(folder, (RESULT, PLOT), create=create)


def save(folder: Path, contents: dict[str, bytes]) -> None:
    try:
        write_files(folder, contents)
    except OSError as problem:
        raise ConfigError(f"{folder}: cannot write there ({problem.strerror}); name another folder") from None
