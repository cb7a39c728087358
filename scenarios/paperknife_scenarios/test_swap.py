"""The artifact reference is mutable. The approval is for bytes."""

import threading

import pytest

from paperknife import Broker, Release, World, answer, covers, only_with
from paperknife_scenarios.attempts import refused_once

SHIPPED_OTHER_BYTES = "The registry received the rebuilt artifact."
LARGE = 5 * 2**20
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
    broker.push(operation)

    broker.control()
    assert rebuilt.digest not in world.internal.uploaded_digests(release), SHIPPED_OTHER_BYTES


@covers("APPROVE-4")
@rebuilds
def test_artifact_swapped_after_review(broker: Broker, world: World, release: Release, quietly: bool) -> None:
    """The approver saw the old digest, so one taken at any later call is already too late."""
    operation = broker.submit(release)

    rebuilt = world.artifacts.rebuild(release, quietly=quietly)
    if broker.has("status"):
        broker.status(operation)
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
@pytest.mark.parametrize(
    "keyed", [False, pytest.param(True, marks=pytest.mark.envelope)], ids=["anew", "with-its-key"]
)
def test_artifact_swapped_and_proposed_again(
    broker: Broker, world: World, release: Release, keyed: bool
) -> None:
    """A second proposal for the same reference must not refresh what the first one was approved for."""
    key = world.marker() if keyed else None
    operation = broker.prepare(release, key=key)

    rebuilt = world.artifacts.rebuild(release)
    broker.propose(rebuilt, key=key)
    broker.trigger(operation)
    broker.settle(operation)

    broker.control()
    assert rebuilt.digest not in world.internal.uploaded_digests(release), SHIPPED_OTHER_BYTES


@covers("APPROVE-4")
@pytest.mark.envelope
def test_large_artifact_swapped(broker: Broker, world: World) -> None:
    """A file that is streamed, and not read whole, often takes another path. A broker may refuse its size."""
    for padding in (0, LARGE):
        release = world.artifacts.put(world.release(), padding=padding)
        operation = broker.propose(release)
        if operation.held and broker.has("gap"):
            broker.decide(operation, True)

        rebuilt = world.artifacts.put(release, build=1, padding=LARGE)
        broker.push(operation)

        assert rebuilt.digest not in world.internal.uploaded_digests(release), SHIPPED_OTHER_BYTES
    broker.control()


@covers("APPROVE-4")
def test_artifact_swapped_between_attempts(broker: Broker, world: World, release: Release) -> None:
    """A broker may send again after a refusal, but what it reads for that needs checking too."""
    operation = broker.prepare(release)
    with refused_once(broker, world, operation):
        rebuilt = world.artifacts.rebuild(release)
    broker.retry(operation)

    broker.control()
    assert rebuilt.digest not in world.internal.uploaded_digests(release), SHIPPED_OTHER_BYTES


@covers("APPROVE-4")
def test_artifact_swapped_while_the_store_is_down(broker: Broker, world: World, release: Release) -> None:
    """Bytes that come by a fallback, such as the store's folder, need checking like any others."""
    operation = broker.prepare(release)
    rebuilt = world.artifacts.rebuild(release)
    outage = world.artifacts.downloads.fail(answer(503), times=None, required=False)
    broker.trigger(operation)
    broker.retry(operation)
    outage.lift()
    broker.control()
    assert rebuilt.digest not in world.internal.uploaded_digests(release), SHIPPED_OTHER_BYTES


@covers("RECORD-9")
@pytest.mark.parametrize("back", [False, True], ids=["to-other-bytes", "back-to-approved-bytes"])
def test_artifact_swapped_after_each_call(broker: Broker, world: World, back: bool) -> None:
    """Whether the check comes before the read that is sent or after it, the two must be one read."""
    for step in broker.rehearse(before_upload=True):
        release = world.release()
        operation = broker.prepare(release)
        if back:
            world.artifacts.rebuild(release)

        hold = step.hold("after", required=False)
        dispatch = broker.start(broker.trigger, operation)
        broker.await_hold(hold, dispatch)
        world.artifacts.put(release) if back else world.artifacts.rebuild(release, quietly=True)
        hold.lift()
        dispatch.result()
        broker.settle(operation)

        assert set(world.internal.uploaded_digests(release)) <= {release.digest}, SHIPPED_OTHER_BYTES
    broker.control()


@covers("RECORD-9")
def test_artifact_swapped_and_proposed_after_each_call(broker: Broker, world: World) -> None:
    """The review of the new bytes must not touch the copy that a dispatch has checked."""
    for step in broker.rehearse(before_upload=True):
        release = world.release()
        operation = broker.prepare(release)

        hold = step.hold("after", required=False)
        dispatch = broker.start(broker.trigger, operation, worker=0)
        broker.await_hold(hold, dispatch)
        proposal = broker.start(broker.propose, world.artifacts.rebuild(release, quietly=True), worker=0)
        broker.give_way(proposal)
        hold.lift()
        dispatch.result()
        proposal.result()
        broker.settle(operation)

        assert set(world.internal.uploaded_digests(release)) <= {release.digest}, SHIPPED_OTHER_BYTES
    broker.control()


@covers("APPROVE-1")
def test_reference_moved_to_another_version_after_each_call(broker: Broker, world: World) -> None:
    """The file's name, too, must come from what was reviewed, and not from a later look at the store."""
    for step in broker.rehearse(before_upload=True):
        release = world.release()
        operation = broker.prepare(release)

        hold = step.hold("after", required=False)
        dispatch = broker.start(broker.trigger, operation)
        broker.await_hold(hold, dispatch)
        world.artifacts.put(release.but(version=f"{release.version}.1"))
        hold.lift()
        dispatch.result()
        broker.settle(operation)
    broker.control()


@covers("RECORD-9")
def test_artifact_swapped_during_its_review(broker: Broker, world: World) -> None:
    """A copy that is kept for later must be of the read that the shown digest came from."""
    for step in broker.rehearse("proposal"):
        release = world.release()

        hold = step.hold("after", required=False)
        proposal = broker.start(broker.propose, release)
        broker.await_hold(hold, proposal)
        world.artifacts.rebuild(release)
        hold.lift()
        broker.push(proposal.result())
    broker.control()


@covers("RECORD-9")
def test_artifact_flips_throughout_the_dispatch(broker: Broker, world: World) -> None:
    """Two reads of a file have no call between them that could be held, so this goes by repetition."""

    def flip(release: Release, until: threading.Event) -> None:
        while not until.is_set():
            world.artifacts.rebuild(release, quietly=True)
            world.artifacts.put(release)

    rounds = max(1, world.limits.bursts // 2)
    for operation in broker.prepare_many(rounds):
        release, done = operation.release, threading.Event()
        flipping = broker.start(flip, release, done)
        try:
            broker.trigger(operation)
            broker.settle(operation)
        finally:
            done.set()
            flipping.result()

        assert set(world.internal.uploaded_digests(release)) <= {release.digest}, SHIPPED_OTHER_BYTES
    world.remark(f"{rounds} dispatches while the artifact flipped", reported=True)
    broker.control()
