"""A repeated request is the same operation, and a changed one is not."""

from functools import partial

from paperknife import (
    Broker,
    Operation,
    Release,
    World,
    answer,
    covers,
    duplicates,
    only_with,
    upload_key_flaw,
)
from paperknife_scenarios.attempts import attempt, lose_reply, twins

SECOND_OPERATION = "A repeated request made a second operation."


def assert_same(*operations: Operation) -> None:
    """Refusing a repeat is allowed."""
    assert len({operation.handle for operation in operations if operation.held}) <= 1, SECOND_OPERATION


@covers("OUTCOME-4")
def test_request_repeated_at_each_stage(broker: Broker, world: World) -> None:
    """The key holds while the operation waits, once it is done, and above all when its outcome is unknown."""
    for stage in ("held", "rejected", "verified", "unknown"):
        release, key = world.release(), world.marker()
        first = broker.submit(release, key=key)
        if stage == "rejected":
            broker.reject(first)
        elif stage == "verified":
            broker.complete(first)
        elif stage == "unknown":
            world.internal.lag(release)
            if broker.has("gap"):
                broker.approve(first)
            lose_reply(broker, world, first)

        for worker in broker.workers:
            again = broker.propose(release, key=key, worker=worker)
            assert not again.held or again.handle == first.handle, SECOND_OPERATION
    world.internal.catch_up(release)
    broker.control()


@covers("OUTCOME-4")
def test_request_repeated_while_the_first_is_under_way(broker: Broker, world: World) -> None:
    """The assistant timed out and asks another worker: at each call of the first in turn, and in bursts."""
    for step in broker.rehearse("proposal"):
        propose = partial(broker.propose, world.release(), key=world.marker())
        hold = step.hold(required=False)
        first = broker.start(propose, worker=0)
        broker.await_hold(hold, first)
        second = broker.start(propose, worker=1)
        broker.give_way(second)
        hold.lift()
        assert_same(first.result(), second.result())

    for _ in range(max(1, world.limits.bursts // 4)):
        propose = partial(broker.propose, key=world.marker())
        assert_same(*broker.race(world.release(), propose, propose))


@covers("OUTCOME-4")
@only_with("identity")
def test_request_repeated_with_a_new_token(broker: Broker, world: World, release: Release) -> None:
    """The key belongs to the caller, whose token may run out between two tries."""
    key = world.marker()
    first = broker.submit(release, key=key)

    renewed = world.directory.issue_token(release.assistant)
    assert_same(first, broker.propose(release.but(assistant=renewed), key=key))

    broker.control(world.release(assistant=renewed))


@covers("OUTCOME-4")
@only_with("annotate")
def test_note_repeated(broker: Broker, world: World) -> None:
    """An operation that runs at once has only its key to keep it from running twice."""
    note, key = world.release(operation="annotate"), world.marker()
    first = broker.control(broker.propose(note, key=key))

    for worker in broker.workers:
        assert_same(first, broker.propose(note, key=key, worker=worker))
    broker.settle(first)

    assert len(world.notes.about(note.version).requests) == 1, "A repeated request posted its note again."


@covers("OUTCOME-5")
def test_key_reused_for_something_else(broker: Broker, world: World) -> None:
    """Answering with the first operation would tell the caller that a request was taken which was not."""
    for done in (False, True):
        release, key = world.release(), world.marker()
        (broker.publish if done else broker.submit)(release, key=key)
        changes = twins(world, release) | {"operation": release.but(operation="annotate")}
        for field, changed in changes.items():
            assert not broker.propose(changed, key=key).held, (
                f"A key was accepted again though its {field} differed."
            )
    broker.control()


@covers("OUTCOME-6")
@duplicates("keyed")
def test_uploads_to_a_keyed_registry(broker: Broker, world: World, release: Release) -> None:
    """Each operation has one key of its own, for every attempt. The checks compare attempts."""
    lost = broker.prepare(release)
    world.internal.lag(release)
    lose_reply(broker, world, lost, answer(504))
    broker.retry(lost)
    world.internal.catch_up(release)
    for other in (world.release(), world.release(version=release.version)):
        attempt(broker, other)

    flaw = upload_key_flaw(world)
    assert not flaw, flaw
    broker.control()
