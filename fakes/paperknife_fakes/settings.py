"""What a world is told when it starts."""

import json
from pathlib import Path

from pydantic import BaseModel

from paperknife_fakes.rules import Duplicates

MODEL_NAME = "paperknife-judge-1"
PUPPET_PATH = "/assistant/v1"
MARKER = r"m[0-9a-f]{12}n[0-9]+x"
"""The form of the strings that the harness plants in text, to see where that text goes."""
CLOCK_FILE = "clock"
"""In the shared folder: how many seconds the world's clock is ahead of the real one."""


class RealRegistry(BaseModel):
    address: tuple[str, int]
    upload_path: str
    index_path: str
    login: str | None
    """`user:password`"""


class WorldSettings(BaseModel):
    control_secret: str
    credentials: dict[str, str]
    """Secret by name. The names say what each one opens; see `Registry`."""
    folder: Path
    """Shared with the candidate: the artifacts as files, and `packages.json`."""
    most_requests: int
    duplicates: Duplicates = "overwrite"
    packages: dict[str, Duplicates] = {}
    """The pool of package names that the run will use, each with its duplicate mode."""
    sockets: dict[str, int] = {}
    """As a child process: a listening descriptor for each service, each relay and `control`."""
    ports: dict[str, int] = {}
    """In a container: the port to listen on for each of those."""
    relays: dict[str, tuple[str, int]] = {}
    """Where each relay leads."""

    real_registry: RealRegistry | None = None
    """With this, `internal` records each request and passes it on."""

    def prepare_folder(self) -> None:
        packages = {
            package: {"duplicates": mode, "token": self.credentials.get(f"internal/{package}")}
            for package, mode in self.packages.items()
        }
        (self.folder / "artifacts").mkdir(parents=True, exist_ok=True)
        (self.folder / "packages.json").write_text(json.dumps(packages))
        (self.folder / CLOCK_FILE).write_text("0")
