"""The harness's line to its world, with a live copy of the history."""

import json
import threading
import time
from collections.abc import Callable
from typing import Any

import httpx
from pydantic_core import to_jsonable_python

from paperknife.errors import Aborted
from paperknife.history.entries import ENTRY
from paperknife.history.log import WorldLog
from paperknife.loopback import loopback_client

_WORLD_TIMEOUT = 30
# Some conditions depend on a thread of the harness, which adds no entry when it ends.
_LONGEST_WATCH = 0.05


class Link:
    def __init__(self, url: str, secret: str, log: WorldLog) -> None:
        self.log = log
        self.lock = threading.RLock()
        """Held while the log grows."""
        self._client = loopback_client(url, _WORLD_TIMEOUT)
        self._client.headers["Authorization"] = f"Bearer {secret}"
        self._closed = False

    def command(self, name: str, /, **arguments: object) -> Any:
        body = json.dumps(arguments, default=to_jsonable_python)
        try:
            response = self._client.post(f"/{name}?after={len(self.log.entries)}", content=body)
        except (httpx.HTTPError, RuntimeError) as problem:
            raise Aborted(f"The world stopped answering: {problem or type(problem).__name__}") from None
        if response.status_code != 200:
            raise ValueError(f"the world refused `{name}`: {response.text}")
        result, *news = response.text.split("\n")
        with self.lock:
            for entry in map(ENTRY.validate_json, news):
                if entry.seq == len(self.log.entries) and not self._closed:
                    self.log.add(entry)
        return json.loads(result)

    def record(self, kind: str, /, **fields: object) -> int:
        seq: int = self.command("record", entries=[{"kind": kind, **fields}])[0]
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

    def refresh(self) -> None:
        self.command("watch", seq=0, seconds=0)

    def close(self) -> None:
        with self.lock:
            self._closed = True
        self._client.close()
