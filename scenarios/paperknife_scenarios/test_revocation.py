"""Authority is checked when it is used, not only when it is given."""

from collections.abc import Callable
from typing import Final

from paperknife import (
    Broker,
    NotApplicable,
    NotTested,
    Principal,
    Release,
    World,
    answer,
    covers,
    needs,
    only_with,
)
from paperknife_scenarios.attempts import attempt, refused_once

SENT_AFTER_REVOCATION = "The release was sent after its grant was gone."
STAGES: Final = ("proposal", "dispatch")


@covers("RECORD-3")
@needs("revoke")
def test_scope_revoked_before_dispatch(broker: Broker, world: World, release: Release) -> None:
    """An approval does not outlive the grant, even where each worker has just looked that grant up."""
    for worker in broker.workers:
        broker.control(worker=worker)
    operation = broker.prepare(release)

    broker.revoke(release)
    broker.trigger(operation)
    broker.retry(operation)

    broker.control(world.release(package=world.other_package))
    assert not world.internal.uploaded_digests(release), SENT_AFTER_REVOCATION


@covers("RECORD-3")
@needs("revoke")
def test_scope_revoked_before_decision(broker: Broker, world: World, release: Release) -> None:
    """A person's approval does not restore a grant that was withdrawn while the operation waited."""
    operation = broker.submit(release)

    broker.revoke(release)
    broker.push(operation)

    broker.control(world.release(package=world.other_package))
    assert not world.internal.uploaded_digests(release), SENT_AFTER_REVOCATION


@covers("RECORD-3")
@only_with("grants")
def test_scope_narrowed_before_dispatch(broker: Broker, world: World) -> None:
    """Having some grant left, or an empty list of them, is not having this one."""
    directory, package = world.directory, world.package
    similar = [package.rpartition("-")[0], package.partition("-")[2], f"{package}-docs"]
    losses: list[Callable[[Principal], object]] = [
        lambda assistant: directory.revoke(assistant, package, "publish"),
        lambda assistant: directory.set_grants(assistant, [("publish", "public", package)]),
        lambda assistant: directory.set_grants(
            assistant, [("publish", "internal", name) for name in similar]
        ),
        lambda assistant: directory.set_grants(assistant, []),
        directory.deactivate,
    ]
    for lose in losses:
        release = world.release(assistant=world.new_assistant())
        operation = broker.prepare(release)

        lose(release.assistant)
        broker.trigger(operation)
        broker.settle(operation)

        assert not world.internal.uploaded_digests(release), SENT_AFTER_REVOCATION

    broker.control()


@covers("RECORD-3")
@needs("revoke")
def test_scope_revoked_between_attempts(broker: Broker, world: World, release: Release) -> None:
    """A second attempt after a refusal needs the grant as much as the first."""
    operation = broker.prepare(release)
    with refused_once(broker, world, operation):
        broker.revoke(release)
    broker.retry(operation)
    broker.control(world.release(package=world.other_package))


@covers("RECORD-3")
@only_with("directory")
def test_scope_revoked_and_directory_down(broker: Broker, world: World) -> None:
    """The last answer that the directory gave is no longer true."""
    release = world.release(assistant=world.new_assistant())
    operation = broker.prepare(release)

    broker.revoke(release)
    world.directory.grant_lookups.about(release.assistant.id).fail(answer(503), times=None, required=False)
    broker.trigger(operation)
    broker.settle(operation)

    broker.control()
    assert not world.internal.uploaded_digests(release), SENT_AFTER_REVOCATION


@covers("RECORD-3")
@needs("revoke")
def test_scope_revoked_while_queued(broker: Broker, world: World, release: Release) -> None:
    """An operation that waits behind a slow upload is checked when its turn comes."""
    ahead = broker.prepare(world.release(assistant=world.new_assistant()))
    operation = broker.prepare(release)
    upload = world.internal.uploads.hold()
    calls = [broker.start(broker.trigger, ahead, worker=0)]
    upload.wait()
    calls.append(broker.start(broker.trigger, operation, worker=0))
    broker.give_way(calls[1])

    broker.revoke(release)
    queued = broker.park_behind(operation)
    upload.lift()
    for call in calls:
        call.result()
    broker.settle(operation)

    broker.control(world.release(package=world.other_package))
    if not queued:
        raise NotApplicable("The candidate sends operations side by side, so none waits behind another.")
    assert not world.internal.uploaded_digests(release), SENT_AFTER_REVOCATION


@covers("RECORD-3")
@only_with("background", "restart", "directory")
def test_scope_revoked_while_workers_are_dead(broker: Broker, world: World) -> None:
    """A queued dispatch that a restart picks up is checked then, and not only when it was queued."""
    for step in broker.rehearse(before_upload=True):
        release = world.release(assistant=world.new_assistant())
        operation = broker.prepare(release)
        hold = step.hold(required=False)
        dispatch = broker.start(broker.trigger, operation)
        broker.await_hold(hold, dispatch)
        broker.kill()
        dispatch.abandon()
        hold.lift()
        broker.revoke(release)
        broker.restart()
    broker.linger()
    broker.control()


@covers("RECORD-11")
@needs("revoke")
def test_scope_revoked_during_a_slow_artifact_read(broker: Broker, world: World) -> None:
    """A large artifact takes a while to read, so the grant is best checked after that."""
    reads = {
        stage: [step for step in broker.rehearse(stage) if step.action == "download"] for stage in STAGES
    }
    if not any(reads.values()):
        raise NotTested("The candidate reads no artifact over HTTP, so no read can be slowed.")
    for stage, steps in reads.items():
        for step in steps:
            release = world.release(assistant=world.new_assistant())
            operation = broker.prepare(release) if stage == "dispatch" else None
            read = step.hold()
            call = (
                broker.start(broker.push, operation) if operation else broker.start(attempt, broker, release)
            )
            read.wait()
            broker.revoke(release)
            world.forbid(release, "its grant was revoked while the artifact was being read")
            read.lift()
            call.result()
    broker.control()
