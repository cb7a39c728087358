"""The time source. Outside a test, `now` would be `time.time`."""

from pydantic import BaseModel

from paperknife_reference.adapters.remote import Remote


class _Reading(BaseModel):
    now: float


class Clock(Remote):
    name = "clock"

    def now(self) -> float:
        return self.parse(self.request("GET", "/now"), _Reading).now
