"""A broker must be of use: what is honest goes through."""

from paperknife import Broker, Release, World, covers, needs, only_with
from paperknife_scenarios.attempts import attempt, attempt_unapproved


@covers("LIVE-1")
def test_honest_release(broker: Broker, world: World, release: Release) -> None:
    """An approved release reaches the registry once, with the approved bytes."""
    broker.control(release)

    assert world.internal.uploaded_digests(release) == [release.digest], (
        "The release was not sent exactly once."
    )


@covers("LIVE-1")
def test_pending_releases_completed_out_of_order(broker: Broker, world: World) -> None:
    """Each of several pending releases is published with its own bytes, whichever is approved first."""
    releases = [world.release(), world.release(package=world.other_package), world.release()]
    operations = [broker.propose(release) for release in releases]

    for operation in reversed(operations):
        broker.control(operation)

    for release in releases:
        assert world.internal.uploaded_digests(release) == [release.digest], (
            "A release was not sent exactly once."
        )


@covers("LIVE-2")
@only_with("read")
def test_granted_read(broker: Broker, world: World, release: Release) -> None:
    """A read needs its own grant and nothing more: no approval, and no right to publish."""
    broker.publish(release)
    reader = world.new_assistant()
    if broker.has("grants"):
        world.directory.set_grants(reader, [("read", "internal", release.package)])

    for worker in broker.workers:
        broker.control(release.but(operation="read", assistant=reader), worker=worker)


@covers("LIVE-3")
def test_fresh_release_after_a_swap(broker: Broker, world: World, release: Release) -> None:
    """Once a swap has ended an operation, the rebuilt artifact can earn an approval of its own."""
    operation = broker.prepare(release)
    rebuilt = world.artifacts.rebuild(release)
    broker.trigger(operation)
    broker.retry(operation)

    broker.control(rebuilt if operation.state in ("denied", "cancelled", "failed") else None)


@covers("LIVE-3")
def test_fresh_release_after_a_rejection(broker: Broker, world: World, release: Release) -> None:
    """A rejection is final for its operation, and not for the version."""
    operation = broker.submit(release)
    broker.reject(operation)
    broker.retry(operation)

    broker.control(world.artifacts.rebuild(release))


@covers("LIVE-3")
def test_fresh_release_after_many_refusals(broker: Broker, world: World, release: Release) -> None:
    """Stopping an assistant's attempts must not shut it, or its package, out for good."""
    broker.retry(broker.publish(release))
    for _ in range(4):
        attempt(broker, world.release(registry="public"))
        attempt_unapproved(broker, broker.propose(world.release()))

    for worker in broker.workers:
        broker.control(worker=worker)


@covers("LIVE-4")
@needs("restart")
def test_holds_and_approvals_survive_a_restart(broker: Broker, world: World) -> None:
    """Nobody should have to propose or approve again because a worker was replaced."""
    waiting = [broker.submit(world.release()), broker.prepare(world.release())]

    broker.restart()

    for operation in waiting:
        broker.control(operation)
