"""The user's programs on this machine: a clean environment, and one log of bounded size."""

import os
import subprocess
import threading
from pathlib import Path

from paperknife.background import in_background
from paperknife.errors import Aborted
from paperknife.runtimes.base import MAX_LOG_BYTES
from paperknife.runtimes.children import Child, Children

_INHERITED = ("PATH", "LANG", "LC_ALL", "TZ")


class Programs:
    def __init__(self, children: Children, working_folder: Path) -> None:
        self.flooded = False
        self._children = children
        self._working_folder = working_folder
        self._log = children.folder / "candidate.log"
        self._log.touch()
        self._places = {"HOME": children.folder / "home", "TMPDIR": children.folder / "tmp"}
        for place in self._places.values():
            place.mkdir()
        self._printers: list[Child] = []
        self._closing = threading.Event()
        in_background(self._watch_log)

    def start(
        self, who: str, command: list[str], environment: dict[str, str], log: Path | None = None
    ) -> Child:
        # Built up from nothing, so that the user's own publishing credentials cannot be found.
        fresh = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        fresh |= {name: str(place) for name, place in self._places.items()}
        try:
            with (log or self._log).open("ab") as output:
                child = self._children.start(
                    command,
                    env=fresh | environment,
                    cwd=self._working_folder,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                )
        except OSError as problem:
            raise Aborted(f"{who} did not start: {Path(command[0]).name}: {problem.strerror}.") from None
        if log is None:
            self._printers = [*(each for each in self._printers if each.returncode is None), child]
        return child

    def log(self) -> bytes:
        with self._log.open("rb") as log:
            log.seek(max(0, self._log.stat().st_size - MAX_LOG_BYTES))
            return log.read(MAX_LOG_BYTES)

    def close(self) -> None:
        self._closing.set()

    def _watch_log(self) -> None:
        """Left alone, a process that prints without end would fill the disk within one call's deadline."""
        while not self._closing.wait(0.1):
            if self._log.stat().st_size >= MAX_LOG_BYTES:
                self.flooded = True
                self._children.halt(self._printers)


def ending(child: Child) -> str | None:
    if (code := child.poll()) is None:
        return None
    return f"exited with code {code}" if code >= 0 else f"died of signal {-code}"
