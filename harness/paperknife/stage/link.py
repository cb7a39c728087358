"""The harness's line to its world, with a live copy of the history."""

import json
import socket
import threading
import time
from collections.abc import Callable
from io import BufferedRWPair
from typing import Any

from pydantic_core import to_jsonable_python

from paperknife.errors import Aborted
from paperknife.history.entries import ENTRY
from paperknife.history.log import WorldLog

_WORLD_TIMEOUT = 30
# Some conditions depend on a thread of the harness, which adds no entry when it ends.
_LONGEST_WATCH = 0.05


class Link:
    """Speaks the protocol of `paperknife_fakes.control`, from any number of threads."""

    def __init__(self, address: tuple[str, int], secret: str, log: WorldLog) -> None:
        self.log = log
        self.lock = threading.RLock()
        """Held while the log grows."""
        self._address = address
        self._secret = secret
        self._idle: list[BufferedRWPair] = []
        self._closed = False

    def command(self, name: str, /, **arguments: object) -> Any:
        request = {"command": name, "arguments": arguments, "after": len(self.log.entries)}
        try:
            answer, news = self._exchange(json.dumps(request, default=to_jsonable_python))
        except (OSError, EOFError) as problem:
            raise Aborted(f"The world stopped answering: {problem}") from None
        with self.lock:
            for entry in map(ENTRY.validate_json, news):
                if entry.seq == len(self.log.entries) and not self._closed:
                    self.log.add(entry)
        if "error" in answer:
            raise ValueError(f"the world refused `{name}`: {answer['error']}")
        return answer["result"]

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

    def refresh(self) -> None:
        self.command("watch", seq=0, seconds=0)

    def close(self) -> None:
        with self.lock:
            self._closed = True
            while self._idle:
                self._idle.pop().close()

    def _exchange(self, request: str) -> tuple[dict[str, Any], list[bytes]]:
        with self.lock:
            stream = self._idle.pop() if self._idle else None
        stream = stream or self._connect()
        stream.write(f"{request}\n".encode())
        stream.flush()
        answer = json.loads(_line(stream))
        news = [_line(stream) for _ in range(answer["news"])]
        self._idle.append(stream)
        return answer, news

    def _connect(self) -> BufferedRWPair:
        with socket.create_connection(self._address, _WORLD_TIMEOUT) as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            stream = connection.makefile("rwb")
        stream.write(f"{self._secret}\n".encode())
        return stream


def _line(stream: BufferedRWPair) -> bytes:
    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError("it closed the connection")
    return line
