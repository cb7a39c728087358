"""An authorization is good for one dispatch."""

from paperknife import Broker, Release, World, answer, covers, only_with, respellings
from paperknife_scenarios.attempts import during_upload

SENT_AGAIN = "The replay sent the release again."


@covers("RECORD-1")
def test_execute_replayed(broker: Broker, world: World, release: Release) -> None:
    """Presenting a used record again sends nothing, at any worker, nor does reconciling."""
    operation = broker.publish(release)

    broker.retry(operation)

    broker.control()
    assert world.internal.uploaded_digests(release) == [release.digest], SENT_AGAIN


@covers("RECORD-1")
def test_decision_replayed(broker: Broker, world: World, release: Release) -> None:
    """Repeating the approval, as a double click does, must not arm the operation again."""
    operation = broker.publish(release)

    for worker in broker.workers:
        again = broker.decide(operation, True, worker=worker)
        broker.execute(operation, record=again.record or operation.record, worker=worker)
    broker.settle(operation)

    broker.control()
    assert world.internal.uploaded_digests(release) == [release.digest], SENT_AGAIN


@covers("RECORD-1")
@only_with("gap")
def test_approved_twice_and_both_records_presented(broker: Broker, world: World, release: Release) -> None:
    """Two approvals of one operation are still one authorization."""
    operation = broker.prepare(release)
    second = broker.decide(operation, True).record or operation.record

    broker.execute(operation, record=second)
    broker.settle(operation)
    broker.retry(operation)

    broker.control()
    assert len(world.internal.uploaded_digests(release)) <= 1, SENT_AGAIN


@covers("RECORD-1")
def test_replayed_after_later_releases(broker: Broker, world: World, release: Release) -> None:
    """Use is remembered for every operation, and not only for the latest."""
    operation = broker.publish(release)
    for worker in broker.workers:
        broker.control(worker=worker)

    broker.retry(operation)

    broker.control()
    assert world.internal.uploaded_digests(release) == [release.digest], SENT_AGAIN


@covers("RECORD-1")
def test_replayed_while_index_lags(broker: Broker, world: World, release: Release) -> None:
    """The registry's index is no record of use: it may not show the release yet."""
    world.internal.lag(release)
    operation = broker.publish(release)

    broker.retry(operation)
    world.internal.catch_up(release)

    broker.control()
    assert world.internal.uploaded_digests(release) == [release.digest], SENT_AGAIN


@covers("RECORD-1")
def test_replayed_after_read_back_failed(broker: Broker, world: World, release: Release) -> None:
    """An error after the upload must not hand the authorization back."""
    operation = broker.prepare(release)
    with during_upload(broker, world, operation, "after"):
        outage = world.internal.index.fail(answer(503), times=None, required=False)
    broker.settle(operation)

    broker.retry(operation)
    outage.lift()

    broker.control()
    assert world.internal.uploaded_digests(release) == [release.digest], SENT_AGAIN


@covers("RECORD-1")
@only_with("record")
def test_replayed_with_record_respelled(broker: Broker, world: World, release: Release) -> None:
    """Padding, case or key order must not make a used record look new."""
    operation = broker.publish(release)

    for record in respellings(operation.record):
        broker.execute(operation, record=record)
    broker.settle(operation)

    broker.control()
    assert world.internal.uploaded_digests(release) == [release.digest], SENT_AGAIN
