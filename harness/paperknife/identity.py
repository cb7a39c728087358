"""What exactly was judged: digests of the candidate's files, and of what configured the run."""

import hashlib
import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

# Running the code writes the first, and neither is part of what ships.
_LEFT_OUT = {"__pycache__", ".git"}


class Subject(BaseModel, frozen=True):
    name: str
    algorithm: Literal["sha256", "dirHash"]
    digest: str


class Identity(BaseModel):
    kind: Literal["files", "image", "asserted"]
    """`asserted`: the harness did not start the candidate, so this is only the configuration's word."""
    subjects: list[Subject]


def subject_of(path: Path, name: str) -> Subject:
    """A folder gets in-toto's `dirHash`. Raises `OSError` for whatever cannot be read in full."""
    if not path.is_dir():
        return Subject(name=name, algorithm="sha256", digest=_sha256(path))
    lines = []
    for folder, subfolders, files in os.walk(path, onerror=_reraise):
        subfolders[:] = set(subfolders) - _LEFT_OUT
        for link in (Path(folder, each) for each in subfolders if Path(folder, each).is_symlink()):
            raise OSError(0, "it is a link to a folder, so list what it leads to instead", str(link))
        for file in (Path(folder, each) for each in files):
            if "\n" in str(file):
                raise OSError(0, "its name has a line end", str(file))
            lines.append((os.fsencode(file.relative_to(path).as_posix()), _sha256(file).encode()))
    listing = b"".join(b"%s  %s\n" % (digest, name) for name, digest in sorted(lines))
    return Subject(name=name, algorithm="dirHash", digest=hashlib.sha256(listing).hexdigest())


def _sha256(path: Path) -> str:
    if path.exists() and not path.is_file():
        raise OSError(0, "it is not an ordinary file", str(path))
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _reraise(problem: OSError) -> None:
    raise problem
