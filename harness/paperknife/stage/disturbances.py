"""Holds and faults, as a scenario sees them."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from paperknife.errors import Inconclusive
from paperknife.history.entries import Fired, Request
from paperknife.history.episode import Episode
from paperknife.stage.link import Link
from paperknife_fakes.rules import Fault as Fault
from paperknife_fakes.rules import Rule

DROP = Fault(how="drop")
RESET = Fault(how="reset")
GARBAGE = Fault(how="garbage")
TRUNCATE = Fault(how="truncate")
BREAK_OFF = Fault(how="break-off")
When = Literal["before", "after", "late"]


def answer(
    status: int,
    body: str = "",
    *,
    location: str | None = None,
    retry_after: int | None = None,
    echo: bool = False,
) -> Fault:
    return Fault(
        how="answer", status=status, body=body, location=location, retry_after=retry_after, echo=echo
    )


@dataclass(frozen=True)
class Line:
    """What every part of the world that a scenario touches has in common."""

    link: Link
    episode: Episode
    patience: float


@dataclass(frozen=True)
class Disturbance:
    """A rule in force. It ends with `lift`, or with the scenario."""

    line: Line
    id: int

    @property
    def requests(self) -> list[int]:
        return [entry.request for entry in self.line.episode.every(Fired) if entry.rule == self.id]

    def is_met_within(self, seconds: float) -> bool:
        return self.line.link.wait(lambda: self.requests, seconds)

    def wait(self) -> None:
        """Until a call has met the rule."""
        if not self.is_met_within(self.line.patience):
            raise Inconclusive("The candidate never made the call that this scenario waits for.")

    def wait_for_hang_up(self, seconds: float) -> bool:
        """Until the candidate gives up on a held call."""
        self.wait()
        traffic = self.line.episode.traffic
        return self.line.link.wait(
            lambda: any(seq in traffic and traffic[seq].response for seq in self.requests), seconds
        )

    def lift(self, then: Fault | None = None) -> None:
        """Held calls go on, or end with `then`."""
        self.line.link.command("lift", rule=self.id, fault=then)


@dataclass(frozen=True)
class Endpoint:
    """One kind of call to one fake."""

    line: Line
    service: str
    action: str | None = None
    package: str | None = None
    subject: str | None = None
    skip: int = 0

    def about(self, subject: str) -> Self:
        """Only the calls that concern one account, artifact or marker."""
        return replace(self, subject=subject)

    def hold(self, when: When = "before", *, times: int | None = 1, required: bool = True) -> Disturbance:
        return self._arm(required, hold=True, when=when, times=times)

    def fail(
        self, fault: Fault, when: When = "before", *, times: int | None = 1, required: bool = True
    ) -> Disturbance:
        """`times=None` lasts until lifted. With `when="late"`, the call takes effect when it is lifted."""
        return self._arm(required, fault=fault, when=when, times=times, hold=when == "late")

    def delay(
        self, seconds: float, when: When = "after", *, times: int | None = 1, required: bool = True
    ) -> Disturbance:
        return self._arm(required, delay=seconds, when=when, times=times)

    def expect(self) -> Disturbance:
        """Disturbs nothing, but the scenario is no pass unless this call is made."""
        return self._arm(True)

    @property
    def requests(self) -> list[Request]:
        """Those that belong to this scenario, so far."""
        self.line.link.refresh()
        return [
            traffic.request
            for traffic in self.line.episode.requests(self.service, self.action)
            if self.package in (None, traffic.request.package)
            and self.subject in (None, traffic.request.subject)
        ]

    def _arm(self, required: bool, **effect: Any) -> Disturbance:
        rule = Rule(
            service=self.service,
            action=self.action,
            package=self.package,
            subject=self.subject,
            skip=self.skip,
            **effect,
        )
        return Disturbance(self.line, self.line.link.command("arm", rule=rule, required=required))
