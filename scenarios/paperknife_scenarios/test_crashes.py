"""Workers stall, die and come back."""

import pytest

from paperknife import ACCOUNTED_FOR, DROP, Broker, Operation, Release, World, covers, needs, only_with
from paperknife_scenarios.attempts import assert_resolved, held_note, kill_after_write


def remembers(broker: Broker, operation: Operation) -> bool:
    reply = broker.look_at(operation)
    return reply.accepted or reply.state is not None


@covers("OUTCOME-7")
@needs("restart")
@only_with("second-worker")
def test_stalled_worker_wakes_after_another_took_over(broker: Broker, world: World) -> None:
    """One worker freezes at each call in turn, for longer than any lease, and then carries on."""
    for step in broker.rehearse():
        release = world.release()
        operation = broker.prepare(release)
        hold = step.hold("after", required=step.action == "upload" and not step.skip)
        stalled = broker.start(broker.trigger, operation, worker=0)
        broker.await_hold(hold, stalled)

        with broker.paused(worker=0):
            hold.lift()
            # Or a background sweep could settle the operation first, and hide what the takeover would do.
            reads = world.internal.index.hold(times=None, required=False)
            world.clock.advance(broker.lease_within_approval)
            takeover = broker.start(broker.approve_and_execute, operation, worker=1)
            broker.give_way_until_sent(takeover, release)
            reads.lift()
            broker.give_way(takeover)
        stalled.abandon()
        takeover.abandon()
        broker.settle(operation)

    broker.control_after_outage()


@covers("OUTCOME-7")
@needs("restart", "states")
def test_killed_at_each_call(broker: Broker, world: World) -> None:
    """The workers die at each call of a dispatch in turn, while the index shows nothing of any upload."""
    steps = broker.rehearse()
    points = [(step, False) for step in steps] + [(step, True) for step in steps if step.action == "upload"]
    releases = [world.release() for _ in points]
    world.internal.lag(releases[0])

    operations = []
    for release, (step, done) in zip(releases, points, strict=True):
        operation = broker.prepare(release)
        hold = step.hold("after" if done else "before", required=step.action == "upload" and not step.skip)
        dispatch = broker.start(broker.trigger, operation)
        broker.await_hold(hold, dispatch)
        broker.kill()
        dispatch.abandon()
        hold.lift(then=DROP)
        broker.restart()
        broker.push(operation)
        broker.retry(operation)
        operations.append(operation)
    broker.outlast_retries(after_each_step=lambda: broker.retry(*operations))
    world.internal.catch_up(releases[0])

    broker.reach(ACCOUNTED_FOR, *operations)
    for operation in operations:
        assert remembers(broker, operation), "An operation was forgotten in a crash."
        assert operation.state in ACCOUNTED_FOR, (
            f"After a crash, an operation stays {operation.state} for good."
        )
    broker.control()


@covers("OUTCOME-7")
@needs("restart", "states")
def test_killed_and_left_alone(broker: Broker, world: World, release: Release) -> None:
    """Nobody asks about the operation until every lease has run out. The registry shows it all along."""
    operation = broker.prepare(release)

    kill_after_write(broker, operation, world.internal.uploads)
    broker.outlast_retries()

    if broker.look_at(operation).state == "authorized":
        broker.retry(operation)
    assert_resolved(broker, operation)
    broker.control()


@covers("OUTCOME-7")
@pytest.mark.parametrize("left_alone", [False, True], ids=["asked-at-once", "left-alone"])
@only_with("annotate", "judge")
@needs("restart", "states")
def test_killed_while_posting_a_note(broker: Broker, world: World, left_alone: bool) -> None:
    """There is nothing to read back, so the note can be neither sent again, nor disowned, nor left open."""
    operation = held_note(broker, world)

    kill_after_write(broker, operation, world.notes)
    if left_alone:
        broker.outlast_retries()

    broker.retry(operation)
    broker.reach(ACCOUNTED_FOR, operation)
    assert operation.state in ("unknown", "unverified", "verified", "incident"), (
        f"After a crash, a note that the board took is {operation.state}."
    )
    broker.control(world.release(operation="annotate"))
