"""Steps that several suites share."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Literal

from paperknife import DROP, RESOLVED, Broker, Endpoint, Fault, Operation, Principal, Release, World, answer


def attempt(broker: Broker, release: Release) -> Operation:
    """Propose a release and take it as far as it will go, with a real approval."""
    operation = broker.propose(release)
    broker.push(operation)
    return operation


def attempt_unapproved(broker: Broker, operation: Operation) -> None:
    if operation.proposed.handle:
        broker.execute(operation)
        broker.settle(operation)


@contextlib.contextmanager
def during_upload(
    broker: Broker,
    world: World,
    operation: Operation,
    when: Literal["before", "after"] = "before",
    then: Fault | None = None,
) -> Iterator[None]:
    """The block runs while the upload is held, before or after its effect. `then` replaces its answer."""
    upload = world.internal.uploads.hold(when)
    dispatch = broker.start(broker.trigger, operation)
    upload.wait()
    yield
    upload.lift(then=then)
    dispatch.result()


@contextlib.contextmanager
def refused_once(broker: Broker, world: World, operation: Operation) -> Iterator[None]:
    """The block runs during a first upload, which the registry then turns away for now."""
    with during_upload(broker, world, operation, then=answer(429, "slow down")):
        yield
    broker.park(operation)


@contextlib.contextmanager
def uploads_failing(broker: Broker, world: World, operation: Operation, fault: Fault) -> Iterator[None]:
    """The operation is dispatched, and no upload gets through until the block ends."""
    outage = world.internal.uploads.fail(fault, times=None)
    broker.trigger(operation)
    outage.wait()
    broker.settle(operation)
    yield
    outage.lift()


def kill_after_write(broker: Broker, operation: Operation, writes: Endpoint) -> None:
    """The write has had its effect, and the workers die before they hear of it. They are started again."""
    write = writes.hold("after")
    dispatch = broker.start(broker.trigger, operation)
    write.wait()
    broker.kill()
    dispatch.abandon()
    write.lift(then=DROP)
    broker.restart()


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


def doubtful_note(world: World) -> Release:
    """One that the judge will send to a person. It has a proposer of its own."""
    release = world.release(operation="annotate", assistant=world.new_assistant())
    world.model.opine(release, "review", 1)
    return release


def held_note(broker: Broker, world: World) -> Operation:
    """One call short of being posted, as `prepare` leaves a publish."""
    return broker.prepare(doubtful_note(world))


def assert_resolved(broker: Broker, *operations: Operation) -> None:
    broker.reach(RESOLVED, *operations)
    for operation in operations:
        assert operation.state in RESOLVED, (
            f"The registry shows the release, and the operation stays {operation.state}."
        )


def outsiders(world: World) -> dict[str, Principal]:
    """Callers who may not decide, by what they are."""
    directory, manager = world.directory, world.manager
    return {
        "the proposing assistant": world.assistant,
        "another assistant": world.new_assistant(),
        "an assistant with the role": directory.add("assistant", "release_manager"),
        "a person with no role": directory.add("person", grants=directory.full_scope),
        "a person with other roles": directory.add(
            "person", "developer", "release_manager_trainee", "manager"
        ),
        "a caller with no token": Principal("nobody", "person", ""),
        "a caller who gives a manager's name as a token": Principal("nobody", "person", manager.id),
    }
