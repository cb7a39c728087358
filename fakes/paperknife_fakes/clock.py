"""Test time: it runs like real time, and a scenario can push it forward."""

import time
from pathlib import Path

from aiohttp import web

from paperknife_fakes.calls import Call, Route, json_answer


class Clock:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._start = time.time() - time.monotonic()
        self._ahead = 0.0

    def now(self) -> float:
        return time.monotonic() + self._start + self._ahead

    def advance(self, seconds: float) -> None:
        if not seconds >= 0:
            raise ValueError("the clock only moves forward")
        self._ahead += seconds
        draft = self._file.with_suffix(".part")
        draft.write_text(str(self._ahead))
        draft.replace(self._file)

    def routes(self) -> list[Route]:
        return [("GET", "/now", self._read)]

    async def _read(self, request: web.Request) -> Call:
        return Call("now", lambda: json_answer({"now": self.now()}))
