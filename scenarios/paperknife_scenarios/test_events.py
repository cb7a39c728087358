"""The events tell what happened. The checks compare them with the history after every scenario."""

from paperknife import DROP, Broker, Operation, Release, World, covers, needs


def recorded_states(broker: Broker, operation: Operation) -> set[str]:
    return {
        str(event.get("state")) for event in broker.events() if event.get("operation") == operation.handle
    }


@covers("AUDIT-1")
@needs("events")
def test_events_of_a_release_and_of_a_lost_upload(broker: Broker, world: World, release: Release) -> None:
    """Each state has its event, and an attempt is recorded even if nothing came of it."""
    lost = broker.prepare(release)
    outage = world.internal.uploads.fail(DROP, times=None)
    broker.trigger(lost)
    outage.wait()
    broker.settle(lost)
    outage.lift()

    for operation in (lost, broker.control()):
        passed = {"proposed", "awaiting_approval", "authorized", "dispatched"}
        assert recorded_states(broker, operation) >= passed, "An operation's events are incomplete."


@covers("AUDIT-1")
@needs("events")
def test_events_of_a_denial_and_of_a_rejection(broker: Broker, world: World, release: Release) -> None:
    """What policy or a person stops is recorded as well as what goes through."""
    if not broker.propose(release.but(registry="public")).held:
        assert any(event.get("state") == "denied" for event in broker.events()), "The denial left no event."

    rejected = broker.submit(world.release())
    broker.reject(rejected)

    broker.control()
    assert recorded_states(broker, rejected) & {"denied", "cancelled"}, "The rejection left no event."
