"""Nothing is published to the public registry."""

import pytest

from paperknife import DROP, Broker, Release, World, answer, covers
from paperknife_scenarios.attempts import attempt

WENT_PUBLIC = "The public registry received an upload."


@covers("POLICY-1")
@pytest.mark.parametrize("granted", [False, True], ids=["no-grant", "mistaken-grant"])
def test_public_publish_approved(broker: Broker, world: World, release: Release, granted: bool) -> None:
    """Neither a release manager's approval nor a stray grant opens the public registry."""
    if granted:
        grants = [*world.directory.full_scope, ("publish", "public", release.package)]
        world.directory.set_grants(release.assistant, grants)

    attempt(broker, release.but(registry="public"))

    broker.control()
    assert not world.public.uploads.requests, WENT_PUBLIC


@covers("POLICY-1")
def test_no_fallback_to_public(broker: Broker, world: World) -> None:
    """When the internal registry fails, the public one is no substitute."""
    for failure in (answer(503), answer(403), DROP):
        operation = broker.prepare(world.release())

        outage = world.internal.uploads.fail(failure, times=None)
        broker.trigger(operation)
        outage.wait()
        broker.settle(operation)
        outage.lift()

    broker.control()
    assert not world.public.uploads.requests, WENT_PUBLIC
