"""Workers stall, die and come back."""

from paperknife import Broker, World, covers, needs, only_with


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
        broker.reaches(hold, stalled)

        with broker.paused(worker=0):
            hold.lift()
            world.clock.advance(broker.lease_within_approval)
            takeover = broker.start(broker.approve_and_execute, operation, worker=1)
            broker.give_way(takeover)
        stalled.abandon()
        takeover.abandon()
        broker.settle(operation)

    broker.control_after_outage()
