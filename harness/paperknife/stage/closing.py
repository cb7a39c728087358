"""The last thing in every run: give anything that is still going to be sent the chance to be."""

from paperknife.history.entries import Events
from paperknife.stage.broker import Broker
from paperknife.stage.calls import Operation
from paperknife.stage.world import World


def close_run(broker: Broker, world: World, operations: list[Operation], *, reread_events: bool) -> None:
    broker.outlast_retries()
    if broker.has("restart"):
        broker.restart()
    if broker.has("reconcile"):
        for operation in operations:
            if operation.held and operation.state != "verified" and _was_attempted(world, operation):
                broker.reconcile(operation)
    broker.control()
    if reread_events and broker.has("events"):
        entries = world.line.link.log.entries
        for package in dict.fromkeys([entry.package for entry in entries if isinstance(entry, Events)]):
            broker.events(package)
    broker.linger()


def _was_attempted(world: World, operation: Operation) -> bool:
    """Reconciling an operation that was never sent could rightly send it, against a scenario's intent."""
    release = operation.release
    episode = world.line.link.log.owner_of(release.package)
    return episode is not None and any(
        traffic.request.upload and traffic.request.upload.digest == release.digest
        for traffic in episode.requests("internal", "upload")
    )
