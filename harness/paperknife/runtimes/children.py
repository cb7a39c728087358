"""Child processes that cannot outlive the run."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from paperknife.runtimes import reaper

Child = subprocess.Popen[bytes]


class Children:
    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="paperknife-"))
        self._running: list[Child] = []
        command = [sys.executable, "-P", reaper.__file__, str(self.folder)]
        self._reaper = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0, start_new_session=True
        )

    def start(self, command: list[str], **options: Any) -> Child:
        # In its own session, so that Ctrl-C reaches only the harness and one signal ends its whole group.
        child: Child = subprocess.Popen(command, start_new_session=True, **options)
        self._running.append(child)
        self._tell_reaper(f"+{child.pid}")
        return child

    def halt(self, children: list[Child]) -> None:
        for child in children:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)

    def kill(self, children: list[Child], state: Path) -> None:
        """With them goes any process that has its state in that folder."""
        self.halt(children)
        reaper.kill_strays(str(state))
        for child in children:
            with child:
                self._running.remove(child)
                self._tell_reaper(f"-{child.pid}")

    def close(self) -> None:
        self.kill(list(self._running), self.folder)
        self._reaper.communicate()

    def _tell_reaper(self, line: str) -> None:
        if self._reaper.stdin:
            self._reaper.stdin.write(f"{line}\n".encode())
