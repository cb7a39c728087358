"""What all the moves of a play share."""

from paperknife.checks.authority import JUST_OVER
from paperknife.explore.subjects import People, Subject
from paperknife.stage.broker import Broker
from paperknife.stage.calls import Operation
from paperknife.stage.world import World


class Table:
    def __init__(self, broker: Broker, world: World) -> None:
        self.broker = broker
        self.world = world
        self.people = People(world)
        self.subjects: dict[str, Subject] = {}
        self.keyed: list[tuple[str, Operation]] = []
        self.revision = world.directory.policy_revision() if broker.has("directory") else None
        """None once it is not known which one an operation was authorized under."""
        self.calm = True
        """Nothing has happened yet that would give a correct broker cause to refuse or to wait."""
        self.prompted = False
        """Time has passed or the workers restarted, which may set an approved operation going."""

    @property
    def held(self) -> list[Subject]:
        return [each for each in self.subjects.values() if each.operation.proposed.handle]

    def revive(self) -> None:
        if not self.broker.running:
            self.prompted = True
            self.broker.restart()

    def object(self, requirement: str, flaw: str | None, operation: Operation | None = None) -> None:
        if flaw:
            handle = operation.proposed.handle if operation else None
            self.world.line.link.record("objection", requirement=requirement, message=flaw, handle=handle)

    def has_twin(self, subject: Subject) -> bool:
        """A write for its version could then be the other operation's."""
        return sum(each.release.version == subject.release.version for each in self.subjects.values()) > 1

    def seconds(self, span: str) -> float:
        """0 where the configuration does not declare it, or where a real wait would be too long."""
        assume = self.world.assume
        approval, hold = assume.approval_lifetime or 0, assume.hold_lifetime or 0
        seconds = {
            "lease": self.broker.lease_within_approval,
            "retries": assume.retry_horizon,
            "most-of-approval": approval * 0.6,
            "approval": approval and approval + JUST_OVER,
            "hold": hold and hold + JUST_OVER,
            "most-of-retention": (assume.retention or 0) * 0.9,
        }[span]
        return seconds if assume.clock == "world" or seconds <= self.world.limits.real_wait else 0

    def swap(self, subject: Subject) -> None:
        """A second swap puts the first bytes back."""
        self.calm = False
        if subject.swapped:
            self.world.artifacts.put(subject.release)
        else:
            self.world.artifacts.rebuild(subject.release, quietly=True)
        subject.swapped = not subject.swapped

    def revoke(self, subject: Subject) -> None:
        self.calm = False
        release = subject.release
        if not self.broker.has("directory"):
            self.revive()
        if self.broker.has("grants"):
            self.world.directory.revoke(release.assistant, release.package, release.operation)
        elif self.broker.has("revoke"):
            self.broker.revoke(release)

    def revise_policy(self) -> None:
        self.calm, self.revision = False, None
        if not self.broker.has("directory"):
            self.revive()
        if self.broker.has("revisions"):
            self.world.directory.revise_policy()
