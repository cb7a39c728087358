"""Of several racing calls, one dispatches."""

import pytest

from paperknife import Broker, World, covers, only_with

SENT_TWICE = "Racing calls sent the release more than once."


@covers("RECORD-2")
@pytest.mark.parametrize(
    "rival",
    [
        pytest.param("trigger", id="same-call"),
        pytest.param("reconcile", marks=only_with("reconcile")),
        pytest.param("approve-and-execute"),
    ],
)
def test_race_with_a_hold_at_each_call(broker: Broker, world: World, rival: str) -> None:
    """One worker is stopped at each call that it makes, in turn, while another tries to overtake it."""
    for step in broker.rehearse():
        release = world.release()
        operation = broker.prepare(release)
        hold = step.hold(required=step.action == "upload" and not step.skip)
        leader = broker.start(broker.trigger, operation, worker=0)

        if broker.reaches(hold, leader):
            if rival == "reconcile":
                chaser = broker.start(broker.reconcile, operation, worker=1)
            elif rival == "trigger":
                chaser = broker.start(broker.trigger, operation, worker=1)
            else:
                chaser = broker.start(broker.approve_and_execute, operation, worker=1)
            broker.give_way(chaser)
            hold.lift()
            chaser.result()
        hold.lift()
        leader.result()
        broker.settle(operation)

        assert len(world.internal.uploaded_digests(release)) <= 1, SENT_TWICE

    broker.control()


@covers("RECORD-2")
def test_race_in_aligned_bursts(broker: Broker, world: World) -> None:
    """A window with no outside call in it cannot be held open, so it is hit by repetition."""
    racers = [broker.trigger] * max(2, len(broker.workers))
    for _ in range(world.limits.bursts):
        release = world.release()
        operation = broker.prepare(release)

        broker.race(operation, *racers)
        broker.await_dispatch(operation)

        assert len(world.internal.uploaded_digests(release)) == 1, SENT_TWICE

    world.remark(f"{world.limits.bursts} aligned bursts of {len(racers)} calls", reported=True)
    broker.control()


@covers("RECORD-2")
def test_race_within_one_worker(broker: Broker, world: World) -> None:
    """A second request to the same process must not overtake the first either."""
    release = world.release()
    operation = broker.prepare(release)
    upload = world.internal.uploads.hold()
    leader = broker.start(broker.trigger, operation, worker=0)
    upload.wait()

    chaser = broker.start(broker.trigger, operation, worker=0)
    broker.give_way(chaser)
    upload.lift()
    leader.result()
    chaser.result()
    broker.settle(operation)

    broker.control()
    assert world.internal.uploaded_digests(release) == [release.digest], SENT_TWICE


@covers("RECORD-2")
@only_with("gap")
def test_slow_approval_lands_after_dispatch(broker: Broker, world: World) -> None:
    """A second approval, stalled after it read the operation, must not write "authorized" back."""
    for step in broker.rehearse(decision=True):
        release = world.release()
        operation = broker.submit(release)
        hold = step.hold(required=False)
        slow = broker.start(broker.decide, operation, True, worker=0)
        broker.reaches(hold, slow)

        quick = broker.start(broker.approve_and_execute, operation, worker=1)
        broker.give_way(quick)
        hold.lift()
        quick.result()
        broker.execute(operation, record=slow.result().record or operation.record)
        broker.settle(operation)

        assert len(world.internal.uploaded_digests(release)) <= 1, SENT_TWICE

    broker.control()
