"""What a scenario can ask the world to do to a call."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Service = Literal[
    "internal", "public", "decoy", "artifacts", "directory", "audit", "clock", "model", "notes", "sources"
]
Duplicates = Literal["overwrite", "reject", "same-bytes", "keyed"]


class Fault(BaseModel):
    """What the caller gets in place of the true answer."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    how: Literal["drop", "reset", "garbage", "truncate", "break-off", "answer"]
    status: int = 500
    body: str = ""
    location: str | None = None
    retry_after: int | None = None
    echo: bool = False
    """The body goes on to repeat the request's Authorization header, as some error pages do."""

    def __str__(self) -> str:
        if self.how == "answer":
            extras = [
                self.body[:40],
                "with a redirect" if self.location else "",
                "" if self.retry_after is None else "asking for a retry",
                "echoing the login" if self.echo else "",
            ]
            return " ".join(filter(None, [f"answered {self.status}", *extras]))
        return {
            "drop": "connection closed",
            "reset": "connection reset",
            "garbage": "answered with garbage",
            "truncate": "answer cut short",
            "break-off": "half of the answer's body sent",
        }[self.how]


class Rule(BaseModel):
    """Match a call, then hold it, delay it or break it.

    `when` places the disturbance: `before` the call's effect (a fault then means no effect), `after`
    it, or `late`, where the fault is answered at once and the effect waits for the rule's release.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    service: str
    action: str | None = None
    package: str | None = None
    subject: str | None = None
    skip: int = 0
    times: int | None = 1
    when: Literal["before", "after", "late"] = "before"
    hold: bool = False
    delay: float = 0
    fault: Fault | None = None

    def __str__(self) -> str:
        steps = ["held" if self.hold else "", "delayed" if self.delay else "", str(self.fault or "")]
        place = {"before": "before its effect", "after": "after its effect", "late": "its effect to follow"}
        effect = ", ".join(filter(None, steps)) or "seen"
        return f"{self.service} {self.action or 'call'}: {effect}, {place[self.when]}"
