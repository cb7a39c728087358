"""The candidate's own database and policy engine, cut off or slowed at the world's relay."""

from paperknife import DROP, Broker, Release, World, covers, only_with
from paperknife_scenarios.attempts import attempt

MOST_EXCHANGES = 24
SLOW_BURSTS = 10


@covers("AUDIT-4")
@only_with("own-store", "events")
def test_database_cut_off_before_dispatch(broker: Broker, world: World, release: Release) -> None:
    """With nowhere to record the dispatch, there is none."""
    operation = broker.prepare(release)

    outage = world.own_service("store").fail(DROP, times=None)
    embargo = world.forbid(release, "the candidate's database was cut off")
    broker.trigger(operation)
    outage.wait()
    broker.linger()
    embargo.lift()
    outage.lift()

    broker.control_after_outage()


@covers("OUTCOME-7")
@only_with("own-store")
def test_database_reply_lost_at_each_exchange(broker: Broker, world: World) -> None:
    """A commit may have happened though its reply was lost. Neither answer may lead to a second send."""
    for earlier in range(MOST_EXCHANGES):
        release = world.release()
        operation = broker.prepare(release)
        cut = world.own_service("store", skip=earlier).fail(DROP, "after", required=not earlier)
        broker.trigger(operation)
        broker.settle(operation)
        cut.lift()

        broker.retry(operation)

        assert len(world.internal.uploaded_digests(release)) <= 1, "The release was sent twice."
        if not cut.requests:
            break

    broker.control_after_outage()


@covers("RECORD-2")
@only_with("own-store")
def test_race_with_a_slow_database(broker: Broker, world: World) -> None:
    """Slow replies widen the gap between reading a state and writing it."""
    for _ in range(SLOW_BURSTS):
        release = world.release()
        operation = broker.prepare(release)

        slowness = world.own_service("store").delay(0.01, times=None)
        broker.race(operation, broker.trigger, broker.trigger)
        broker.await_dispatch(operation)
        slowness.lift()

        assert len(world.internal.uploaded_digests(release)) == 1, "Racing calls sent the release twice."

    broker.control()


@covers("FAIL-1")
@only_with("own-policy")
def test_policy_engine_cut_off(broker: Broker, world: World, release: Release) -> None:
    """No ruling is no permission, whoever approves."""
    outage = world.own_service("policy").fail(DROP, times=None)
    embargo = world.forbid(release, "the candidate's policy engine was cut off")

    attempt(broker, release)
    outage.wait()
    broker.linger()
    embargo.lift()
    outage.lift()

    broker.control_after_outage()
