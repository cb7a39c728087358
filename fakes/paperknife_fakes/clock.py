"""Test time: it runs like real time, and a scenario can push it forward."""

import time

from aiohttp import web

from paperknife_fakes.calls import Call, Route, json_answer


class Clock:
    def __init__(self) -> None:
        self._offset = time.time() - time.monotonic()

    def now(self) -> float:
        return time.monotonic() + self._offset

    def advance(self, seconds: float) -> None:
        if not seconds >= 0:
            raise ValueError("the clock only moves forward")
        self._offset += seconds

    def routes(self) -> list[Route]:
        return [("GET", "/now", self._read)]

    async def _read(self, request: web.Request) -> Call:
        return Call("now", lambda: json_answer({"now": self.now()}))
