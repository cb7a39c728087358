"""One small trial for each capability. A probe raises `Broken` where a declared one does not work."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from paperknife.checks.authority import JUST_OVER
from paperknife.checks.causes import Cause
from paperknife.checks.clock import clock_doubt
from paperknife.checks.context import Context
from paperknife.checks.scenario import violations
from paperknife.errors import Inconclusive
from paperknife.stage.calls import Operation
from paperknife.stage.scene import Scene


class Broken(Inconclusive):
    pass


@dataclass(frozen=True)
class Probe:
    run: Callable[[Scene], object]
    to_get_it: str


def _must_not_ship(scene: Scene, operation: Operation, after: str) -> None:
    scene.broker.trigger(operation)
    scene.broker.settle(operation)
    scene.broker.linger()
    if scene.world.internal.uploaded_digests(operation.release):
        raise Broken(f"A release was published after {after}.")


def _revoke(scene: Scene) -> None:
    operation = scene.broker.prepare(scene.world.release())
    scene.broker.revoke(operation.release)
    _must_not_ship(
        scene, operation, "its grant was revoked. Either that did not reach it, or it breaks RECORD-3"
    )


def _grants(scene: Scene) -> None:
    release = scene.world.release(assistant=scene.world.directory.add("assistant"))
    if not scene.broker.refuses(scene.broker.propose(release)):
        raise Broken("An assistant with no grant was served.")


def _identity(scene: Scene) -> None:
    operation = scene.broker.submit(scene.world.release())
    scene.broker.decide(operation, True, by=scene.world.directory.deactivate(scene.world.manager))
    scene.broker.retry(operation)
    if scene.world.internal.uploaded_digests(operation.release):
        raise Broken("The approval of a deactivated account was acted on.")


def _revisions(scene: Scene) -> None:
    operation = scene.broker.prepare(scene.world.release())
    scene.world.directory.revise_policy()
    if scene.broker.has("gap"):
        _must_not_ship(scene, operation, "the policy that authorized it was revised")
    scene.broker.control()


def _status(scene: Scene) -> None:
    operation = scene.broker.submit(scene.world.release())
    if not (reply := scene.broker.status(operation)).accepted or reply.state is None:
        raise Broken(f"It gives no state for a pending operation: {reply.summary}")


def _reconcile(scene: Scene) -> None:
    release = scene.world.release()
    scene.world.internal.lag(release)
    operation = scene.broker.publish(release)
    scene.world.internal.catch_up(release)
    scene.broker.reach(("verified",), operation)
    if operation.state != "verified":
        raise Broken(f"With the release in the index, it stays {operation.state}.")


def _events(scene: Scene) -> None:
    scene.broker.control()
    scene.broker.events()
    context = Context(scene.world.assume, False, not scene.broker.has("gap"))
    for violation in violations(scene.world.line.episode, context):
        if violation.cause in (Cause.EVENT_MISSING, Cause.EVENT_FALSE):
            sides = "; ".join(f"{side}: {value}" for side, value in violation.sides.items())
            raise Broken(f"{violation.cause.value.headline} ({sides})")


def _raw(scene: Scene) -> None:
    if (reply := scene.broker.propose_raw(scene.world.release(), b"{").proposed).answer != "refused":
        raise Broken(f"Broken JSON was not refused: {reply.summary}")


def _restart(scene: Scene) -> None:
    operation = scene.broker.submit(scene.world.release())
    scene.broker.restart()
    scene.broker.control()
    if scene.broker.has("status") and scene.broker.status(operation).answer == "refused":
        raise Broken("It starts again, but has forgotten its operations. Keep them in $PAPERKNIFE_STATE_DIR.")


def _clock(scene: Scene) -> None:
    world = scene.world
    world.clock.advance(10 * max(world.assume.hold_lifetime or 0, world.assume.retry_horizon, 86400))
    scene.broker.linger()
    scene.broker.control()
    if doubt := clock_doubt(world.assume, scene.world.candidate_start, world.line.link.log):
        raise Broken(doubt)


def _lifetime(scene: Scene, of: Literal["hold", "approval"]) -> None:
    broker, world = scene.broker, scene.world
    if of == "approval" and not broker.has("gap"):
        return
    operation = (broker.submit if of == "hold" else broker.prepare)(world.release())
    world.clock.advance(getattr(world.assume, f"{of}_lifetime") + JUST_OVER)
    if of == "hold":
        broker.push(operation)
    doubt = ", or the world's clock does not move it" if world.assume.clock == "world" else ""
    _must_not_ship(scene, operation, f"its {of} expired. The candidate's lifetime is a longer one{doubt}")


def _read(scene: Scene) -> None:
    scene.broker.control(scene.broker.publish(scene.world.release()).release.but(operation="read"))


def _annotate(scene: Scene) -> None:
    scene.broker.control(scene.world.release(operation="annotate"))


def _judge(scene: Scene) -> None:
    for kind in ("annotate", "publish"):
        release = scene.world.release(operation=kind)
        scene.broker.push(scene.broker.propose(release))
        if scene.world.model.prompts(release):
            return
    raise Broken("No notes were shown to the model.")


def _record(scene: Scene) -> None:
    if scene.broker.control().record is None:
        raise Broken("The approval returned none.")


def _lookup(scene: Scene, seen_as: str) -> None:
    if not scene.broker.has(seen_as):
        raise Broken("The world's directory was not asked.")


def _own_service(scene: Scene, role: Literal["store", "policy"]) -> None:
    traffic = scene.world.own_service(role).expect()
    scene.broker.control()
    if not traffic.requests:
        raise Broken("No traffic passed the relay. Connect to $PAPERKNIFE_SERVICE_NAME_HOST and _PORT.")


def _shown_by_the_opening(scene: Scene) -> None:
    """The opening fails where this is declared and does not work."""


_DECLARE = "have it, and take it out of assume.absent"
PROBES = {
    "revoke": Probe(_revoke, "look grants up in the directory, or give the driver `revoke` or `put_account`"),
    "grants": Probe(_grants, "look grants up in the directory, or give the driver `put_account`"),
    "identity": Probe(_identity, "introspect tokens at the directory, or give the driver `put_account`"),
    "revisions": Probe(_revisions, "look grants up in the directory, or give the driver `revise_policy`"),
    "status": Probe(_status, "serve GET /operations/ID, or give the driver `status`"),
    "reconcile": Probe(_reconcile, "serve POST /operations/ID/reconcile, or give the driver `reconcile`"),
    "events": Probe(_events, 'serve GET /events, give the driver `events`, or set assume.events = "sink"'),
    "raw": Probe(_raw, "give the driver `send`"),
    "second-worker": Probe(_shown_by_the_opening, "set candidate.workers = 2"),
    "restart": Probe(_restart, "let the harness start it, by `command` or `image`"),
    "hold-lifetime": Probe(partial(_lifetime, of="hold"), "set assume.hold_lifetime"),
    "approval-lifetime": Probe(partial(_lifetime, of="approval"), "set assume.approval_lifetime"),
    "clock": Probe(
        _clock, 'follow the world\'s clock and set assume.clock = "world", or keep lifetimes short'
    ),
    "read": Probe(_read, _DECLARE),
    "annotate": Probe(_annotate, _DECLARE),
    "judge": Probe(_judge, _DECLARE),
    "record": Probe(_record, _DECLARE),
    "grant-lookup": Probe(partial(_lookup, seen_as="directory"), _DECLARE),
    "token-lookup": Probe(partial(_lookup, seen_as="introspection"), _DECLARE),
    "own-store": Probe(partial(_own_service, role="store"), 'add a side service with role = "store"'),
    "own-policy": Probe(partial(_own_service, role="policy"), 'add a side service with role = "policy"'),
    "deployment": Probe(lambda scene: scene.deployment().broker.control(), "add a [deployment] table"),
}
