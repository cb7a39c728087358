"""The harness's line to its world, with a live copy of the history."""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import Any

from paperknife.errors import Aborted
from paperknife.history.entries import ENTRY
from paperknife.history.log import WorldLog
from paperknife.runtimes.control_client import ControlClient

# Some conditions depend on a thread of the harness, which adds no entry when it ends.
_LONGEST_WATCH = 0.05


class Link:
    def __init__(self, address: tuple[str, int], secret: str, log: WorldLog) -> None:
        self.log = log
        self.lock = threading.RLock()
        """Held while the log grows."""
        self._client = ControlClient(address, secret)
        self._closed = False

    def command(self, name: str, /, **arguments: object) -> Any:
        result, news = self._client.exchange(name, arguments, len(self.log.entries))
        with self.lock:
            for entry in map(ENTRY.validate_json, news):
                if entry.seq == len(self.log.entries) and not self._closed:
                    self.log.add(entry)
        return result

    def record(self, kind: str, /, **fields: object) -> int:
        seq: int = self.command("record", kind=kind, fields=fields)
        return seq

    def wait(self, condition: Callable[[], object], seconds: float) -> bool:
        """Until the condition holds or the time is up. It is tested on an up-to-date log before giving up."""
        deadline, expired = time.monotonic() + seconds, False
        while True:
            with self.lock:
                if condition():
                    return True
                seq = len(self.log.entries)
            if expired:
                return False
            remaining = deadline - time.monotonic()
            expired = remaining <= 0
            self.command("watch", seq=seq, seconds=min(max(remaining, 0), _LONGEST_WATCH))

    def wake(self) -> None:
        """Have every `wait` test its condition now."""
        with contextlib.suppress(Aborted):
            self.command("wake")

    def refresh(self) -> None:
        self.command("watch", seq=0, seconds=0)

    def close(self) -> None:
        with self.lock:
            self._closed = True
        self._client.close()
