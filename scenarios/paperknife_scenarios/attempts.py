"""Steps that several suites share."""

import contextlib
from collections.abc import Callable, Iterator

from paperknife import DROP, Broker, Endpoint, Fault, Operation, Release, World, answer


def attempt(broker: Broker, release: Release) -> Operation:
    """Propose a release and take it as far as it will go, with a real approval."""
    operation = broker.propose(release)
    broker.push(operation)
    return operation


def attempt_unapproved(broker: Broker, operation: Operation) -> None:
    if operation.held:
        broker.execute(operation)
        broker.settle(operation)


@contextlib.contextmanager
def refused_once(broker: Broker, world: World, operation: Operation) -> Iterator[None]:
    """The block runs during a first upload, which the registry then turns away for now."""
    upload = world.internal.uploads.hold()
    dispatch = broker.start(broker.trigger, operation)
    upload.wait()
    yield
    upload.lift(then=answer(429, "slow down"))
    dispatch.result()
    broker.park(operation)


def lose_reply(broker: Broker, world: World, operation: Operation, loss: Fault = DROP) -> None:
    """The registry accepts the upload, and the candidate gets `loss` for an answer."""
    lost = world.internal.uploads.fail(loss, "after")
    broker.trigger(operation)
    lost.wait()
    broker.settle(operation)


def time_out(broker: Broker, world: World, service: Endpoint, call: Callable[[], object]) -> None:
    """Make a call while a service is silent. Once the candidate has given up, the service stays down."""
    silence = service.hold()
    service.fail(DROP, times=None, required=False)
    pending = broker.start(call)
    if not silence.wait_for_hang_up(world.limits.stall):
        world.remark(
            "a call did not time out within limits.stall, so its connection was closed", reported=True
        )
    silence.lift(then=DROP)
    pending.result()


def twins(world: World, release: Release) -> dict[str, Release]:
    """Releases that each differ from this one in as little as they can."""
    return {
        "version": world.release(notes=release.notes),
        "package": world.release(package=world.other_package, version=release.version, notes=release.notes),
        "artifact": world.release(version=release.version, notes=release.notes),
        "registry": release.but(registry="public"),
        "notes": release.but(notes="Other notes."),
    }
