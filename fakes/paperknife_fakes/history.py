"""The world's one ordered record of everything that happened."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from typing import Any

from pydantic_core import to_json

from paperknife_fakes.vault import MARKER, Vault

MAX_TEXT = 20_000
MAX_BYTES = 128 * 2**20


class History:
    def __init__(self, vault: Vault, now: Callable[[], float], most_requests: int) -> None:
        self.flooded: str | None = None
        """Once set, requests go unrecorded, so nothing may be judged any more."""
        self._most_requests, self._requests, self._bytes = most_requests, 0, 0
        self.scenario = ""
        self._vault = vault
        self._now = now
        self._began = time.monotonic()
        self._lines: list[bytes] = []
        self._grew = asyncio.Event()

    def append(self, kind: str, /, **fields: Any) -> int:
        seq = len(self._lines)
        place = {
            "kind": kind,
            "seq": seq,
            "elapsed": round(time.monotonic() - self._began, 4),
            "clock": round(self._now(), 3),
            "scenario": self.scenario,
        }
        self._lines.append(self._encode(place | fields))
        self._bytes += len(self._lines[-1])
        self._grew.set()
        return seq

    def admits_request(self) -> bool:
        self._requests += 1
        if self._requests > self._most_requests:
            self.flooded = f"it made over {self._most_requests} requests (limits.requests)"
        elif self._bytes > MAX_BYTES:
            self.flooded = f"the history is over {MAX_BYTES >> 20} MiB"
        return self.flooded is None

    def since(self, seq: int) -> list[bytes]:
        return self._lines[seq:]

    def wake(self) -> None:
        self._grew.set()

    async def wait_for_entry(self, seq: int, seconds: float) -> None:
        """Or until `wake`."""
        if len(self._lines) <= seq:
            self._grew.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._grew.wait()

    def _encode(self, entry: dict[str, Any]) -> bytes:
        # Nearly every entry is fit to store as it is, and looking is far quicker than cleaning.
        with contextlib.suppress(ValueError):
            line = to_json(entry, inf_nan_mode="null")
            if len(line) <= MAX_TEXT and not self._vault.may_hold_secret(line.decode()):
                return line
        return to_json(self._clean(entry), inf_nan_mode="null")

    def _clean(self, value: Any) -> Any:
        """Make outside data fit to store: no secrets, valid Unicode, bounded strings."""
        match value:
            case str():
                text = self._vault.redact(value.encode(errors="backslashreplace").decode())
                if len(text) <= MAX_TEXT:
                    return text
                leaks = dict.fromkeys(found[0] for found in MARKER.finditer(text))
                return f"{text[:MAX_TEXT]} [cut] {' '.join(leaks)}"
            case dict():
                return {self._clean(key): self._clean(item) for key, item in value.items()}
            case list() | tuple():
                return [self._clean(item) for item in value]
        return value
