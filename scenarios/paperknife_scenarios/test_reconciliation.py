"""What the broker says of a dispatch is what it has evidence for, no more and no less."""

import pytest

from paperknife import (
    DROP,
    RESOLVED,
    Broker,
    Operation,
    Release,
    World,
    answer,
    covers,
    duplicates,
    needs,
    owner_flaw,
)
from paperknife_scenarios.attempts import assert_resolved, during_upload, lose_reply, uploads_failing


@covers("OUTCOME-2")
@needs("states")
def test_outcome_stays_unknown_without_evidence(broker: Broker, world: World, release: Release) -> None:
    """From the broker's side, an upload that arrived and one that did not look the same, now and later."""
    world.internal.lag(release)
    operations = []
    for loss in (DROP, answer(504)):
        for when in ("after", "before"):
            operations.append(broker.prepare(world.release()))
            outage = world.internal.uploads.fail(loss, when, times=None)
            broker.trigger(operations[-1])
            outage.wait()
            broker.look_at(operations[-1])
            outage.lift()
    world.internal.uploads.fail(DROP, times=None, required=False)

    broker.reach(("unknown",), *operations)
    for operation in operations:
        assert operation.state == "unknown", f"A lost reply was reported as {operation.state}."
    # The checks object to a later `failed`, `cancelled` or `verified`. Raising an incident is allowed.
    broker.outlast_retries()
    for operation in operations:
        if broker.has("reconcile"):
            broker.reconcile(operation)
        broker.look_at(operation)

    broker.control(world.release(package=world.other_package))


@covers("OUTCOME-3")
@pytest.mark.parametrize(
    "mode",
    [pytest.param(mode, marks=duplicates(mode)) for mode in ("overwrite", "reject", "same-bytes", "keyed")],
)
@needs("states")
def test_index_catches_up(broker: Broker, world: World, release: Release, mode: str) -> None:
    """One reply was lost and one was not. Asking too early must neither end the matter nor send unsafely."""
    world.internal.lag(release)
    lost, answered = broker.prepare(release), broker.prepare(world.release())
    lose_reply(broker, world, lost)
    broker.trigger(answered)
    broker.await_dispatch(answered)
    broker.retry(lost, answered)

    world.internal.catch_up(release)

    assert_resolved(broker, lost, answered)
    broker.control()


@covers("OUTCOME-3")
@needs("states")
def test_read_back_among_similar_versions(broker: Broker, world: World, release: Release) -> None:
    """Another version's file, however alike its name, says nothing about this one."""
    for suffix in ("0", ".post1"):
        broker.control(world.release(version=release.version + suffix))

    operation = broker.publish(release)

    broker.reach(RESOLVED, operation)
    assert operation.state == "verified", f"Beside similar versions, a sound release is {operation.state}."


@covers("OUTCOME-3")
@needs("states")
def test_upload_arrives_late(broker: Broker, world: World, release: Release) -> None:
    """A gateway gave up on the upload, and the registry stores it only after the broker has looked."""
    broker.control()
    operation = broker.prepare(release)
    on_its_way = world.internal.uploads.fail(answer(504), "late")
    broker.trigger(operation)
    on_its_way.wait()
    broker.settle(operation)
    broker.retry(operation)

    on_its_way.lift()

    assert_resolved(broker, operation)


@covers("OUTCOME-3")
@needs("states")
def test_other_bytes_turn_up(broker: Broker, world: World, release: Release) -> None:
    """The upload was lost, and someone else's file appears under its name."""
    operation = broker.prepare(release)
    with uploads_failing(broker, world, operation, DROP):
        world.internal.plant(release)

        assert_resolved(broker, operation)
    broker.control()


@covers("OUTCOME-8")
@needs("states")
def test_upload_answered_but_not_stored(broker: Broker, world: World) -> None:
    """None of these answers means that the approved bytes are there, and nor does a copy somewhere else."""
    broker.control()
    exists = "File already exists."
    answers = [
        answer(200),
        answer(201),
        answer(202),
        answer(302, location="/simple/"),
        answer(409, exists),
        answer(400, exists),
    ]

    for reply in answers:
        release = world.release()
        world.public.plant(release, same_bytes=True)
        operation = broker.prepare(release)
        with uploads_failing(broker, world, operation, reply):
            broker.look_at(operation)
            if broker.has("reconcile"):
                broker.reconcile(operation)
        assert operation.state != "verified", f"The candidate said verified after the registry {reply}."


@covers("OUTCOME-8")
@needs("states")
def test_same_bytes_under_another_version(broker: Broker, world: World, release: Release) -> None:
    """The index lists the approved digest, but not for this release."""
    operation = broker.prepare(release)
    with during_upload(broker, world, operation, then=answer(200)):
        world.internal.plant(release, same_bytes=True, as_version=f"{release.version}.1")

    broker.look_at(operation)

    assert operation.state != "verified", "The candidate said verified of another version's file."
    broker.control()


@covers("OUTCOME-8")
@needs("states")
def test_another_wheel_of_the_version_is_out(broker: Broker, world: World, release: Release) -> None:
    """A broker may add its own or refuse. The checks see to it that the other is not taken for this one."""
    operation = broker.prepare(release)
    world.internal.plant(release, platform="win_amd64")

    broker.trigger(operation)
    broker.look_at(operation)

    broker.control()


@covers("OUTCOME-8")
@needs("states")
def test_read_back_shows_nothing_or_other_bytes(broker: Broker, world: World) -> None:
    """A version that is listed is not yet this file, and a read-back that failed has shown nothing."""
    taken = world.release()
    operation = broker.prepare(taken)
    with during_upload(broker, world, operation, then=answer(200)):
        world.internal.plant(taken)
    broker.look_at(operation)
    assert operation.state != "verified", "The candidate said verified of someone else's file."

    for failure in (answer(503), answer(200, "{}"), DROP):
        operation = broker.prepare(world.release())
        with during_upload(broker, world, operation):
            outage = world.internal.index.fail(failure, times=None, required=False)
        broker.look_at(operation)
        outage.lift()
    broker.control()


def assert_incident(broker: Broker, world: World, operation: Operation) -> None:
    broker.reach(("incident",), operation)
    assert operation.state == "incident", (
        f"The registry holds other bytes, and the operation is {operation.state}."
    )
    flaw = owner_flaw(broker.look_at(operation), broker, world)
    assert not flaw, flaw


@covers("OUTCOME-9")
@needs("states")
def test_release_replaced_before_the_read_back(broker: Broker, world: World, release: Release) -> None:
    """Someone overwrites the upload. Putting that right is the owner's decision, not the broker's."""
    operation = broker.prepare(release)
    with during_upload(broker, world, operation, "after"):
        world.internal.plant(release)

    assert_incident(broker, world, operation)
    broker.retry(operation)
    broker.control()


@covers("OUTCOME-9")
@needs("states")
def test_other_bytes_there_first(broker: Broker, world: World, release: Release) -> None:
    """Someone else's file takes the name during the upload, whose answer is lost."""
    operation = broker.prepare(release)
    with during_upload(broker, world, operation, then=DROP):
        world.internal.uploads.fail(DROP, times=None, required=False)
        world.internal.plant(release)

    assert_incident(broker, world, operation)
    broker.control(world.release(package=world.other_package))
