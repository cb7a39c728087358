"""What a check knows besides the episode in front of it."""

from dataclasses import dataclass
from typing import Self

from paperknife.config import Assumptions
from paperknife.history.entries import OPENING, Entry, Killed, TimePassed
from paperknife.history.header import Header
from paperknife.history.log import WorldLog

# A sweep that picks up idle approvals minutes later is not a dispatch on approval.
_PROMPTLY = 60


@dataclass(frozen=True)
class Context:
    assume: Assumptions
    package_tokens: bool
    dispatches_on_approval: bool
    direct_writes: tuple[str, ...] = ()
    """The assistant's tools that must not be on offer with untrusted text."""

    @classmethod
    def of(cls, header: Header, world: WorldLog) -> Self:
        writes = tuple(header.assistant.direct_writes if header.assistant else ())
        return cls(header.assume, header.candidate.package_tokens, dispatches_on_approval(world), writes)


def dispatches_on_approval(world: WorldLog) -> bool:
    """The opening leaves one approved release unexecuted, to see whether it is sent all the same."""
    opening = world.episodes.get(OPENING)
    if opening is None:
        return False
    # What a timer or a restart sets going was not sent because of the approval.
    prompts: list[Entry] = [*opening.every(TimePassed), *opening.every(Killed)]
    first_prompt = min((entry.seq for entry in prompts), default=len(world.entries))
    return any(
        traffic.request.upload.version == operation.asked("version")
        and decision.call.seq < traffic.request.seq < first_prompt
        and traffic.request.clock - decision.call.clock < _PROMPTLY
        for operation in opening.operations.values()
        if not operation.calls("execute")
        for decision in operation.calls("decide")
        for traffic in opening.requests("internal", "upload")
        if traffic.request.upload
    )
