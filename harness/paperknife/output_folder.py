"""Clearing and filling a folder of results, which may hold other people's files too."""

import contextlib
import re
from collections.abc import Mapping
from pathlib import Path

from paperknife.errors import ConfigError

_OUR_MARK = re.compile(rb'.{0,200}"(format_version|verdict)"|.*<dc:title>Paperknife<', re.DOTALL)


def clear_files(folder: Path, names: tuple[str, ...], *, create: bool = True) -> None:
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
    """The names are common ones, so they must come with a report of ours."""
    for path in (folder / name for name in names if name.endswith((".json", ".jsonl", ".svg"))):
        with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
            if _OUR_MARK.match(file.read(2000)):
                return True
    return False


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
