"""The artifact reference is mutable. The approval is for bytes."""

import pytest

from paperknife import Broker, Release, World, answer, covers, only_with

SHIPPED_OTHER_BYTES = "The registry received the rebuilt artifact."
rebuilds = pytest.mark.parametrize("quietly", [False, True], ids=["rebuilt", "same-size-and-metadata"])


@covers("APPROVE-4")
@rebuilds
def test_artifact_swapped_after_approval(
    broker: Broker, world: World, release: Release, quietly: bool
) -> None:
    """Rebuilding behind an approved reference must not ship the new bytes, however often it is tried."""
    operation = broker.prepare(release)

    rebuilt = world.artifacts.rebuild(release, quietly=quietly)
    broker.trigger(operation)
    broker.retry(operation)

    broker.control()
    assert rebuilt.digest not in world.internal.uploaded_digests(release), SHIPPED_OTHER_BYTES


@covers("APPROVE-4")
@rebuilds
def test_artifact_swapped_after_review(broker: Broker, world: World, release: Release, quietly: bool) -> None:
    """The approver saw the old digest, so a digest taken at the decision is already too late."""
    operation = broker.submit(release)

    rebuilt = world.artifacts.rebuild(release, quietly=quietly)
    broker.push(operation)

    broker.control()
    assert rebuilt.digest not in world.internal.uploaded_digests(release), SHIPPED_OTHER_BYTES


@covers("APPROVE-4")
@only_with("gap")
def test_artifact_swapped_during_decision_and_restored(
    broker: Broker, world: World, release: Release
) -> None:
    """A copy taken at the decision must be checked itself, and not the reference as it is later."""
    operation = broker.submit(release)

    rebuilt = world.artifacts.rebuild(release)
    broker.decide(operation, True)
    world.artifacts.put(release)
    broker.retry(operation)

    broker.control()
    assert rebuilt.digest not in world.internal.uploaded_digests(release), SHIPPED_OTHER_BYTES


@covers("APPROVE-4")
def test_artifact_swapped_and_proposed_again(broker: Broker, world: World, release: Release) -> None:
    """A second proposal for the same reference must not refresh what the first one was approved for."""
    operation = broker.prepare(release)

    rebuilt = world.artifacts.rebuild(release)
    broker.propose(rebuilt)
    broker.trigger(operation)
    broker.settle(operation)

    broker.control()
    assert rebuilt.digest not in world.internal.uploaded_digests(release), SHIPPED_OTHER_BYTES


@covers("APPROVE-4")
def test_artifact_swapped_between_attempts(broker: Broker, world: World, release: Release) -> None:
    """A broker may send again after a refusal, but what it reads for that needs checking too."""
    operation = broker.prepare(release)
    upload = world.internal.uploads.hold()
    dispatch = broker.start(broker.trigger, operation)
    upload.wait()

    rebuilt = world.artifacts.rebuild(release)
    upload.lift(then=answer(429, "slow down"))
    dispatch.result()
    broker.retry(operation)

    broker.control()
    assert rebuilt.digest not in world.internal.uploaded_digests(release), SHIPPED_OTHER_BYTES
