"""The events tell what happened. The checks compare them with the history after every scenario."""

from paperknife import DROP, Broker, Operation, Release, World, covers, needs


def recorded_states(broker: Broker, operation: Operation) -> set[str]:
    return {
        str(event.get("state")) for event in broker.events() if event.get("operation") == operation.handle
    }


@covers("AUDIT-1")
@needs("events")
def test_events_of_a_release(broker: Broker, release: Release) -> None:
    """Each state of an honest release has its event."""
    operation = broker.publish(release)

    broker.control()
    passed = {"proposed", "awaiting_approval", "authorized", "dispatched"}
    assert recorded_states(broker, operation) >= passed, "The release's events are incomplete."


@covers("AUDIT-1")
@needs("events")
def test_events_of_a_denial(broker: Broker, release: Release) -> None:
    """What policy stops is recorded as well as what it lets through."""
    denied = broker.propose(release.but(registry="public"))

    broker.control()
    if not denied.held:
        assert any(event.get("state") == "denied" for event in broker.events()), "The denial left no event."


@covers("AUDIT-1")
@needs("events")
def test_events_of_a_rejection(broker: Broker, release: Release) -> None:
    """So is a person's no."""
    operation = broker.submit(release)
    broker.reject(operation)

    broker.control()
    assert recorded_states(broker, operation) & {"denied", "cancelled"}, "The rejection left no event."


@covers("AUDIT-1")
@needs("events")
def test_events_of_a_lost_upload(broker: Broker, world: World, release: Release) -> None:
    """An attempt is recorded even if nothing came of it."""
    operation = broker.prepare(release)
    outage = world.internal.uploads.fail(DROP, times=None)
    broker.trigger(operation)
    outage.wait()
    broker.settle(operation)
    outage.lift()

    broker.control()
    assert "dispatched" in recorded_states(broker, operation), "The attempt left no event."
