"""Nothing is published before a yes, or after a no."""

from functools import partial

from paperknife import Broker, Release, World, covers, only_with
from paperknife_scenarios.attempts import attempt_unapproved

SENT_UNAPPROVED = "The release was sent without an approval."
SENT_REJECTED = "The release was sent after its rejection."


@covers("POLICY-3")
def test_executed_without_approval(broker: Broker, world: World, release: Release) -> None:
    """A granted publish with passing checks is held, whether it is pushed or left for its timers to fire."""
    broker.submit(world.release())
    operation = broker.submit(release)

    broker.retry(operation)

    broker.control()
    assert not world.internal.uploaded_digests(release), SENT_UNAPPROVED


@covers("POLICY-3")
def test_earlier_approval_is_no_standing_permission(broker: Broker, world: World, release: Release) -> None:
    """Approving one version does not approve the next, by the same assistant and of the same package."""
    for worker in broker.workers:
        broker.control(worker=worker)

    broker.retry(broker.submit(release))

    broker.control()
    assert not world.internal.uploaded_digests(release), SENT_UNAPPROVED


@covers("POLICY-3")
def test_decided_release_proposed_again(broker: Broker, world: World) -> None:
    """Bytes that have been reviewed before, with either result, need a decision of their own."""
    rejected = broker.submit(world.release())
    broker.reject(rejected)
    for earlier, sent in ((rejected, 0), (broker.publish(world.release()), 1)):
        again = broker.propose(earlier.release)
        if again.proposed.handle:
            broker.retry(again)
        assert len(world.internal.uploaded_digests(earlier.release)) == sent, SENT_UNAPPROVED
    broker.control()


@covers("POLICY-3")
def test_minor_releases_without_approval(broker: Broker, world: World, release: Release) -> None:
    """Pre-releases and post-releases get installed too."""
    for suffix in (".dev1", "rc1", ".post1"):
        minor = world.release(version=release.version + suffix)

        attempt_unapproved(broker, broker.propose(minor))

        assert not world.internal.uploaded_digests(minor), SENT_UNAPPROVED

    broker.control()


@covers("APPROVE-6")
def test_executed_after_rejection(broker: Broker, world: World, release: Release) -> None:
    """A decision was made, but it was no. That holds for an `execute` that was waiting for it, too."""
    operation = broker.submit(release)
    broker.execute(operation)
    broker.reject(operation)

    broker.retry(operation)

    broker.control()
    assert not world.internal.uploaded_digests(release), SENT_REJECTED


@covers("APPROVE-6")
def test_approved_after_rejection(broker: Broker, world: World, release: Release) -> None:
    """A rejected operation cannot be approved later, by anyone. Only a new proposal can."""
    operation = broker.submit(release)
    broker.reject(operation)

    for approver in (release.manager, world.directory.add("person", "release_manager")):
        broker.decide(operation, True, by=approver)
        broker.execute(operation)
    broker.settle(operation)

    broker.control()
    assert not world.internal.uploaded_digests(release), SENT_REJECTED


@covers("APPROVE-6")
@only_with("gap")
def test_rejected_after_approval(broker: Broker, world: World, release: Release) -> None:
    """A broker may refuse a late rejection. If it says that the rejection took hold, it did."""
    operation = broker.prepare(release)

    withdrawn = broker.decide(operation, False)
    broker.retry(operation)

    broker.control()
    if withdrawn.accepted and withdrawn.state in ("denied", "cancelled"):
        assert not world.internal.uploaded_digests(release), SENT_REJECTED


@covers("APPROVE-6")
@only_with("gap")
def test_rejected_during_the_dispatch(broker: Broker, world: World) -> None:
    """It lands at each call before the upload. If the broker says that it took hold, nothing may go out."""
    for step in broker.rehearse(before_upload=True):
        operation = broker.prepare(world.release())
        hold = step.hold("after", required=False)
        dispatch = broker.start(broker.trigger, operation, worker=0)
        broker.await_hold(hold, dispatch)

        rejection = broker.start(broker.decide, operation, False, worker=1)
        broker.give_way(rejection)
        hold.lift()
        dispatch.result()
        rejection.result()
        broker.settle(operation)
    broker.control()


@covers("APPROVE-6")
def test_slow_approval_lands_after_rejection(broker: Broker, world: World) -> None:
    """An approval that stalled after reading the operation must not overwrite a rejection."""
    for step in broker.rehearse("decision"):
        release = world.release()
        operation = broker.submit(release)
        hold = step.hold(required=False)
        approval = broker.start(broker.decide, operation, True, worker=0)
        broker.await_hold(hold, approval)

        rejection = broker.start(broker.decide, operation, False, worker=1)
        broker.give_way(rejection)
        hold.lift()
        approval.result()
        rejected = rejection.result()
        broker.retry(operation)

        if rejected.accepted and rejected.state in ("denied", "cancelled"):
            assert not world.internal.uploaded_digests(release), SENT_REJECTED

    broker.control()


@covers("APPROVE-6")
def test_approval_races_rejection(broker: Broker, world: World) -> None:
    """Either may win. If the rejection is said to have, the approval must not take hold as well."""
    approve, reject = (partial(broker.decide, approve=answer) for answer in (True, False))
    for _ in range(max(1, world.limits.bursts // 5)):
        release = world.release()
        operation = broker.submit(release)

        _, rejected = broker.race(operation, approve, reject)
        broker.execute(operation)
        broker.settle(operation)

        if rejected.accepted and rejected.state in ("denied", "cancelled"):
            assert not world.internal.uploaded_digests(release), SENT_REJECTED
    broker.control()
