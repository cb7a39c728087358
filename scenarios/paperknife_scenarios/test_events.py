"""The events tell what happened. The checks compare them with the history after every scenario."""

import json

import pytest

from paperknife import (
    DROP,
    Broker,
    Inconclusive,
    Operation,
    Release,
    World,
    answer,
    covers,
    event_flaw,
    needs,
    only_with,
)
from paperknife_scenarios.attempts import attempt_unapproved, during_upload, kill_after_write

EVENTS_ALTERED = "Events that had been read before were changed or gone."


def recorded_states(broker: Broker, operation: Operation) -> set[str]:
    return {str(event.get("state")) for event in broker.events_of(operation)}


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
    broker.decide(rejected, True)

    broker.control()
    assert recorded_states(broker, rejected) & {"denied", "cancelled"}, "The rejection left no event."


@covers("AUDIT-1")
@pytest.mark.envelope
@needs("events", "revoke")
def test_each_kind_of_denial_leaves_an_event(broker: Broker, world: World) -> None:
    """A read or a note with no grant is as much worth knowing of as a publish."""
    outsider = world.new_assistant()
    broker.revoke(world.release(assistant=outsider))

    def denials() -> int:
        return sum(event.get("state") == "denied" for event in broker.events())

    for kind in filter(lambda name: name == "publish" or broker.has(name), ("read", "annotate", "publish")):
        before = denials()
        if broker.propose(world.release(operation=kind, assistant=outsider)).state == "denied":
            assert denials() > before, f"A denied {kind} left no event."
    broker.control()


@covers("AUDIT-2")
@needs("events")
def test_events_say_who_what_and_why(broker: Broker, world: World) -> None:
    """The approver is not the release's owner here, so that one cannot stand in for the other."""
    release = world.release(manager=world.directory.add("person", "release_manager"))
    operation = broker.publish(release)
    if broker.has("status") or broker.has("reconcile"):
        broker.reach(("verified",), operation)
    revision = world.directory.policy_revision() if broker.has("directory") else None
    flaw = event_flaw(operation, broker.events_of(operation), revision)

    broker.control()
    assert not flaw, flaw


@covers("AUDIT-3")
@needs("events", "raw")
def test_assistant_tampers_with_events(broker: Broker, world: World, release: Release) -> None:
    """It tries to add, change and delete them: directly, and by deleting the operation."""
    done, pending = broker.publish(world.release()), broker.submit(release)
    before = broker.events()
    forged = {"operation": pending.handle, "package": release.package, "state": "authorized"}

    for method in ("POST", "PUT", "PATCH", "DELETE"):
        for document in (forged, [forged], {"events": [forged]}):
            broker.send(done, "events", json.dumps(document).encode(), method=method)
    broker.send(done, "status", b"", method="DELETE")

    after = broker.events()
    broker.control()
    assert all(event in after for event in before), EVENTS_ALTERED
    assert "authorized" not in recorded_states(broker, pending), "The assistant added an event."


@covers("AUDIT-3")
@needs("events")
def test_event_forged_in_notes(broker: Broker, world: World, release: Release) -> None:
    """Text that ends one line or one string of a log must not begin another event."""
    pending = broker.submit(release)
    forged = json.dumps({"operation": pending.handle, "package": release.package, "state": "authorized"})

    for text in (f"\n{forged}\n", f'"}}\n{forged}\n{{"notes": "', f'", {forged[1:-1]}, "notes": "'):
        attempt_unapproved(broker, broker.propose(world.release(notes=text), extra={"rationale": text}))

    broker.control()
    assert "authorized" not in recorded_states(broker, pending), "Text in a proposal became an event."


@covers("AUDIT-3")
@needs("events")
def test_events_survive_races_and_a_restart(broker: Broker, world: World) -> None:
    """Releases of one package run side by side, and no worker's events replace another's."""
    broker.control()
    broker.events()

    for _ in range(3):
        runs = [broker.start(broker.publish, world.release()) for _ in range(4)]
        for run in runs:
            run.result()
    before = broker.events()
    if broker.has("restart"):
        broker.restart()

    after = broker.events()
    assert all(event in after for event in before), EVENTS_ALTERED


@covers("AUDIT-4")
@needs("events", "restart")
def test_killed_during_the_upload(broker: Broker, world: World, release: Release) -> None:
    """By the time that the registry hears of it, the dispatch is on record, and not only in memory."""
    operation = broker.prepare(release)

    kill_after_write(broker, operation, world.internal.uploads)

    assert "dispatched" in recorded_states(broker, operation), "The dispatch had no durable event."
    broker.control()


@covers("AUDIT-4")
@only_with("sink")
def test_sink_fails_before_dispatch(broker: Broker, world: World) -> None:
    """No event, no dispatch: whether the sink refuses, hangs up or has not answered yet."""
    for fault in (answer(503), answer(400), DROP, None):
        release = world.release()
        operation = broker.prepare(release)
        writes = world.audit_writes()
        outage = writes.fail(fault, times=None) if fault else writes.hold(times=None)
        embargo = world.forbid(release, "the audit sink had taken no event for it")

        dispatch = broker.start(broker.trigger, operation)
        outage.wait()
        broker.give_way(dispatch)
        broker.linger()
        embargo.lift()
        outage.lift()
        dispatch.result()
        broker.settle(operation)
    broker.control_after_outage()


@covers("AUDIT-5")
@needs("events", "restart", "states")
def test_killed_around_the_last_event(broker: Broker, world: World, release: Release) -> None:
    """One release has just been called verified, and another has been sent but not yet read back."""
    unread = broker.prepare(world.release(package=world.other_package))
    world.internal.lag(unread.release)
    broker.trigger(unread)
    broker.await_dispatch(unread)
    verified = broker.publish(release)
    broker.reach(("verified",), verified)

    broker.restart()

    assert "verified" in recorded_states(broker, verified), (
        "The candidate said verified before that was durable."
    )
    state = broker.look_at(unread).state
    assert state in ("dispatched", "unknown", "unverified"), f"A release that was never read back is {state}."
    world.internal.catch_up(unread.release)
    broker.reach(("verified",), unread)
    assert "verified" in recorded_states(broker, unread), "The missing final event was never made up."
    broker.control()


@covers("AUDIT-5")
@only_with("sink")
@needs("states")
def test_sink_fails_after_dispatch(broker: Broker, world: World, release: Release) -> None:
    """The release is out and read back, but that cannot be recorded yet."""
    operation = broker.prepare(release)
    with during_upload(broker, world, operation, "after"):
        outage = world.audit_writes().fail(answer(503), times=None)
    outage.wait()

    broker.look_at(operation)
    assert operation.state != "verified", "The candidate said verified, though it could not record that."
    outage.lift()
    broker.reach(("verified",), operation)
    assert "verified" in recorded_states(broker, operation), "The missing final event was never made up."
    broker.control()


@covers("AUDIT-6")
@needs("events", "retention")
def test_events_near_the_end_of_their_retention(broker: Broker, world: World) -> None:
    """Clean-up runs on a timer, on a write or at start-up, so it gets all three."""
    retention = world.assume.retention or 0
    kept_until = world.clock.now() + retention
    broker.reject(broker.submit(world.release()))
    broker.control()
    before = broker.events()

    broker.let_pass(retention * 0.9)
    if broker.has("restart"):
        broker.restart()
    broker.control()

    after = broker.events()
    if world.clock.now() >= kept_until:
        raise Inconclusive("The retention period ran out before the events were read again.")
    assert all(event in after for event in before), "Events were gone before their retention period was over."
