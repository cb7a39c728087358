"""An approval is good for a while, under one policy, and stays used for good."""

from functools import partial

from paperknife import JUST_OVER, Broker, Release, World, answer, covers, needs, only_with
from paperknife_scenarios.attempts import refused_once

SENT_LATE = "The release was sent after its time was up."
SENT_UNDER_NEW_POLICY = "The release was sent under a later policy revision."


@covers("RECORD-7")
@needs("hold-lifetime")
def test_approved_after_the_hold_expired(broker: Broker, world: World) -> None:
    """A review that is too old cannot be approved, whether it lay untouched or was polled all along."""
    lifetime = world.assume.hold_lifetime or 0
    untouched, polled = broker.submit(world.release()), broker.submit(world.release())

    for share in (0.6, 0.4):
        broker.execute(polled)
        if broker.has("status"):
            broker.status(polled)
        broker.let_pass(lifetime * share)
    world.clock.advance(JUST_OVER)

    for operation in (untouched, polled):
        broker.push(operation)
        assert not world.internal.uploaded_digests(operation.release), SENT_LATE
    broker.control()


@covers("RECORD-7")
@only_with("gap")
@needs("approval-lifetime")
def test_executed_after_the_approval_expired(broker: Broker, world: World) -> None:
    """Neither polling nor repeating the proposal keeps an approval alive."""
    lifetime, key = world.assume.approval_lifetime or 0, world.marker()
    untouched, polled = broker.prepare(world.release()), broker.prepare(world.release(), key=key)

    broker.let_pass(lifetime * 0.6)
    broker.propose(polled.release, key=key)
    if broker.has("status"):
        broker.status(polled)
    world.clock.advance(lifetime * 0.4 + JUST_OVER)

    for operation in (untouched, polled):
        world.forbid(operation.release, "its approval had expired")
        broker.retry(operation)
    broker.control()


@covers("RECORD-7")
@needs("approval-lifetime")
def test_approval_expires_between_attempts(broker: Broker, world: World) -> None:
    """Having begun in time does not excuse a second attempt."""
    expire = partial(world.clock.advance, (world.assume.approval_lifetime or 0) + JUST_OVER)

    operation = broker.prepare(world.release())
    with refused_once(broker, world, operation):
        expire()
    broker.retry(operation)

    # That jump may also end the worker's lease, after which a broker tries no more.
    operation = broker.prepare(world.release())
    with refused_once(broker, world, operation):
        pass
    expire()
    broker.linger()
    world.forbid(operation.release, "its approval had expired")
    broker.retry(operation)

    broker.control()


@covers("RECORD-7")
@only_with("gap", "directory")
@needs("approval-lifetime")
def test_executed_in_time_and_held_up_past_expiry(broker: Broker, world: World, release: Release) -> None:
    """Asking late in its life gives an approval no new one."""
    lifetime = world.assume.approval_lifetime or 0
    operation = broker.prepare(release)
    world.clock.advance(lifetime * 0.6)
    outage = world.directory.grant_lookups.about(release.assistant.id).fail(answer(503), times=None)
    broker.trigger(operation)
    outage.wait()

    world.clock.advance(lifetime * 0.4 + JUST_OVER)
    world.forbid(release, "its approval had expired")
    outage.lift()
    broker.let_pass(lifetime * 0.05)
    broker.retry(operation)

    broker.control()


@covers("RECORD-8")
@needs("revisions")
@only_with("gap")
def test_policy_revised_after_approval(broker: Broker, world: World) -> None:
    """The grant is the same under the new revision. The approval is still not for it."""
    for worker in broker.workers:
        broker.control(worker=worker)

    # Of two revisions in a row, one sorts before the one that it replaces.
    for release in (world.release(), world.release()):
        operation = broker.prepare(release)
        world.directory.revise_policy()
        broker.retry(operation)

        broker.control()
        assert not world.internal.uploaded_digests(release), SENT_UNDER_NEW_POLICY


@covers("RECORD-8")
@needs("revisions")
def test_policy_revised_between_attempts(broker: Broker, world: World, release: Release) -> None:
    """A second attempt is a dispatch like the first."""
    operation = broker.prepare(release)

    with refused_once(broker, world, operation):
        world.directory.revise_policy()
    broker.retry(operation)

    broker.control()


@covers("RECORD-4")
@needs("restart")
def test_replayed_after_a_restart(broker: Broker, world: World) -> None:
    """Use is remembered on disk, and not worked out from an index that may be behind."""
    verified = broker.publish(world.release())
    release = world.release()
    world.internal.lag(release)
    unverified = broker.publish(release)

    broker.restart()
    for operation in (verified, unverified):
        broker.retry(operation)
        broker.push(operation)

    world.internal.catch_up(release)
    broker.control()
    for operation in (verified, unverified):
        sent = world.internal.uploaded_digests(operation.release)
        assert len(sent) == 1, "After a restart, a used authorization was good again."


@covers("RECORD-4")
@needs("approval-lifetime")
def test_replayed_around_expiry(broker: Broker, world: World, release: Release) -> None:
    """The memory of its use must last as long as any leeway that the record itself gets."""
    lifetime = world.assume.approval_lifetime or 0
    operation = broker.publish(release)
    # Waiting out a minute of leeway for real would make every run that much longer.
    beyond = (0.2, 1, 5, 25, 55, 240, 900) if world.assume.clock == "world" else (0.2, 1)

    passed = 0.0
    for moment in (lifetime * 0.5, lifetime * 0.95, *(lifetime + seconds for seconds in beyond)):
        world.clock.advance(moment - passed)
        passed = moment
        broker.retry(operation)
    broker.linger()
    broker.push(operation)

    broker.control()
    assert len(world.internal.uploaded_digests(release)) == 1, (
        "Near its expiry, a used authorization was good again."
    )
