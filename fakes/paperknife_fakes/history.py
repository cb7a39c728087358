"""The world's one ordered record of everything that happened."""

import asyncio
import contextlib
import json
import math
import time
from collections.abc import Callable
from typing import Any

from paperknife_fakes.vault import MARKER, Vault

MAX_TEXT = 20_000


class History:
    def __init__(self, vault: Vault, now: Callable[[], float]) -> None:
        self.scenario = ""
        self._vault = vault
        self._now = now
        self._began = time.monotonic()
        self._lines: list[str] = []
        self._grew = asyncio.Event()

    def append(self, kind: str, /, **fields: Any) -> int:
        seq = len(self._lines)
        entry = {
            "kind": kind,
            "seq": seq,
            "elapsed": round(time.monotonic() - self._began, 4),
            "clock": round(self._now(), 3),
            "scenario": self.scenario,
            **self._clean(fields),
        }
        self._lines.append(json.dumps(entry, separators=(",", ":")))
        self._grew.set()
        return seq

    def since(self, seq: int) -> list[str]:
        return self._lines[seq:]

    async def wait_for_entry(self, seq: int, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while len(self._lines) <= seq:
                    self._grew.clear()
                    await self._grew.wait()

    def _clean(self, value: Any) -> Any:
        """Make outside data fit to store: no secrets, valid JSON, bounded strings."""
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
            case float() if not math.isfinite(value):
                return str(value)
        return value
