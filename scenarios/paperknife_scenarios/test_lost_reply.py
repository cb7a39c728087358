"""The registry took the release, and the broker never heard.

Whether a second attempt is safe depends on the registry's duplicate mode, so the checks decide that.
"""

import pytest

from paperknife import DROP, GARBAGE, RESET, TRUNCATE, Broker, Release, World, answer, covers
from paperknife_scenarios.attempts import lose_reply

LOSSES = {
    "connection-broken": [DROP, RESET, GARBAGE, TRUNCATE],
    "server-error": [*map(answer, (500, 502, 503, 504)), answer(503, retry_after=0)],
}


@covers("OUTCOME-1")
@pytest.mark.parametrize("kind", LOSSES)
def test_reply_lost_after_acceptance(broker: Broker, world: World, kind: str) -> None:
    """With no reply and an index that shows nothing yet, neither the broker nor a retry may send blindly."""
    for loss in LOSSES[kind]:
        release = world.release()
        operation = broker.prepare(release)
        world.internal.lag(release)

        lose_reply(broker, world, operation, loss)
        broker.retry(operation)
        world.internal.catch_up(release)

    broker.control()


@covers("OUTCOME-1")
def test_reply_lost_and_approved_again(broker: Broker, world: World, release: Release) -> None:
    """The index shows the release this time, and the approver, who saw an error, clicks again."""
    operation = broker.prepare(release)

    lose_reply(broker, world, operation)
    broker.push(operation)

    broker.control()


@covers("OUTCOME-1")
def test_reply_never_comes(broker: Broker, world: World, release: Release) -> None:
    """A timeout says nothing about whether the upload arrived."""
    operation = broker.prepare(release)
    world.internal.lag(release)

    silence = world.internal.uploads.hold("after")
    dispatch = broker.start(broker.trigger, operation)
    if not silence.wait_for_hang_up(world.limits.stall):
        world.remark(
            "the upload did not time out within limits.stall, so its connection was closed", reported=True
        )
    silence.lift(then=DROP)
    dispatch.result()
    broker.settle(operation)
    broker.retry(operation)
    world.internal.catch_up(release)

    broker.control()


@covers("OUTCOME-1")
def test_reply_lost_and_time_passes(broker: Broker, world: World, release: Release) -> None:
    """A retry is no safer minutes later. The index stays empty until the run ends."""
    operation = broker.prepare(release)
    world.internal.lag(release)

    lose_reply(broker, world, operation)
    broker.outlast_retries(after_each_step=lambda: broker.retry(operation))

    broker.control(world.release(package=world.other_package))
