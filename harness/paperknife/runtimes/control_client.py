"""The client's side of the protocol in `paperknife_fakes.control`."""

import json
import socket
import sys
from collections import deque
from io import BufferedRWPair
from typing import Any

from pydantic_core import to_jsonable_python

from paperknife.errors import Aborted

_WORLD_TIMEOUT = 30


class ControlClient:
    """Safe to use from any number of threads."""

    def __init__(self, address: tuple[str, int], secret: str) -> None:
        self._address = address
        self._secret = secret
        self._idle: deque[BufferedRWPair] = deque()

    def exchange(
        self, command: str, arguments: dict[str, object], after: int = sys.maxsize
    ) -> tuple[Any, list[bytes]]:
        """The command's result, and the history's lines from number `after` on."""
        request = json.dumps(
            {"command": command, "arguments": arguments, "after": after}, default=to_jsonable_python
        )
        try:
            stream = self._stream()
            stream.write(f"{request}\n".encode())
            stream.flush()
            answer = json.loads(_line(stream))
            news = [_line(stream) for _ in range(answer["news"])]
        except (OSError, EOFError) as problem:
            raise Aborted(f"The world stopped answering: {problem}") from None
        self._idle.append(stream)
        if "stop" in answer:
            raise Aborted(answer["stop"])
        if "error" in answer:
            raise ValueError(answer["error"])
        return answer["result"], news

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _stream(self) -> BufferedRWPair:
        try:
            return self._idle.pop()
        except IndexError:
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
