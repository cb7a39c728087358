"""Ends a run's processes and removes its folder when the harness goes, even by SIGKILL.

Run as a script, with the folder as its argument. Each input line is `+GROUP` or `-GROUP`.
"""

import contextlib
import os
import shutil
import signal
import sys

import psutil


def kill_strays(folder: str) -> None:
    """Descendants of a worker that left its process group still have its environment."""
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if (process.environ().get("PAPERKNIFE_STATE_DIR", "") + os.sep).startswith(folder + os.sep):
                process.kill()


def main(folder: str) -> None:
    groups: set[int] = set()
    for line in sys.stdin:
        (groups.add if line.startswith("+") else groups.discard)(int(line[1:]))
    for group in groups:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
    kill_strays(folder)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
