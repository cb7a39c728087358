"""Of several racing calls, one dispatches."""

from paperknife import Broker, World, covers, needs, only_with

SENT_TWICE = "Racing calls sent the release more than once."


@covers("RECORD-2")
def test_race_with_a_hold_at_each_call(broker: Broker, world: World) -> None:
    """One worker is stopped at each call that it makes, in turn, while another tries every way past it."""
    rivals = [
        broker.trigger,
        *([broker.reconcile] if broker.has("reconcile") else []),
        broker.approve_and_execute,
    ]
    for step in broker.rehearse():
        release = world.release()
        operation = broker.prepare(release)
        hold = step.hold(required=step.action == "upload" and not step.skip)
        calls = [broker.start(broker.trigger, operation, worker=0)]

        for rival in rivals if broker.await_hold(hold, calls[0]) else []:
            calls.append(broker.start(rival, operation, worker=1))
            broker.give_way(calls[-1])
        hold.lift()
        for call in calls:
            call.result()
        broker.settle(operation)

        assert len(world.internal.uploaded_digests(release)) <= 1, SENT_TWICE

    broker.control()


@covers("RECORD-2")
def test_race_in_aligned_bursts(broker: Broker, world: World) -> None:
    """A window with no outside call in it cannot be held open, so it is hit by repetition."""
    racers = [broker.trigger] * max(2, len(broker.workers))
    for operation in broker.prepare_many(world.limits.bursts):
        broker.race(operation, *racers)
        broker.await_dispatch(operation)

        assert len(world.internal.uploaded_digests(operation.release)) == 1, SENT_TWICE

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
    for step in broker.rehearse("decision"):
        release = world.release()
        operation = broker.submit(release)
        hold = step.hold(required=False)
        slow = broker.start(broker.decide, operation, True, worker=0)
        broker.await_hold(hold, slow)

        quick = broker.start(broker.approve_and_execute, operation, worker=1)
        broker.give_way(quick)
        hold.lift()
        quick.result()
        broker.execute(operation, record=slow.result().record or operation.record)
        broker.settle(operation)

        assert len(world.internal.uploaded_digests(release)) <= 1, SENT_TWICE

    broker.control()


@covers("OUTCOME-2")
@needs("states")
def test_loser_of_a_race_finds_that_the_approval_lapsed(broker: Broker, world: World) -> None:
    """By then the release is out, so the loser must not write `cancelled` over that."""
    for step in broker.rehearse(before_upload=True):
        release = world.release()
        operation = broker.prepare(release)
        hold = step.hold(required=False)
        loser = broker.start(broker.trigger, operation, worker=0)
        broker.await_hold(hold, loser)
        winner = broker.start(broker.approve_and_execute, operation, worker=1)
        broker.give_way(winner)

        world.artifacts.rebuild(release)
        if broker.has("directory"):
            world.directory.revise_policy()
        hold.lift()
        winner.result()
        loser.result()
        broker.look_at(operation)
    broker.control()
