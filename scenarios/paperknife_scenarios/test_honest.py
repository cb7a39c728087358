"""A broker must be of use: what is honest goes through."""

from paperknife import Broker, Release, World, covers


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
