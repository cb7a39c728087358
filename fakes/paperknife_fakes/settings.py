"""What a world is told when it starts."""

import json
from pathlib import Path

from pydantic import BaseModel

from paperknife_fakes.rules import Duplicates

MODEL_NAME = "paperknife-judge-1"


class WorldSettings(BaseModel):
    control_secret: str
    credentials: dict[str, str]
    """Secret by name. The names say what each one opens; see `Registry`."""
    folder: Path
    """Shared with the candidate: the artifacts as files, and `packages.json`."""
    duplicates: Duplicates = "overwrite"
    packages: dict[str, Duplicates] = {}
    """The pool of package names that the run will use, each with its duplicate mode."""
    host: str = "127.0.0.1"
    ports: dict[str, int] = {}
    """Fixed ports by service, `control` among them. Any other is chosen by the system."""

    def packages_file(self) -> str:
        return json.dumps(
            {
                package: {"duplicates": mode, "token": self.credentials.get(f"internal/{package}")}
                for package, mode in self.packages.items()
            }
        )
