"""The first thing in every run: honest releases, which also show what the candidate can do."""

from collections.abc import Callable
from typing import get_args

from paperknife.checks.context import dispatches_on_approval
from paperknife.driver import Reply, Unsupported
from paperknife.errors import Inconclusive
from paperknife.requirements import Feature
from paperknife.stage.broker import Broker
from paperknife.stage.calls import Operation
from paperknife.stage.candidate import Candidate
from paperknife.stage.world import World


def open_run(broker: Broker, world: World, candidate: Candidate) -> None:
    """Raises `Inconclusive` unless the first release arrives at the world's own registry."""
    first = broker.control(worker=0)
    found = candidate.capabilities
    found |= _offered_calls(broker, world, first, candidate)

    witness = broker.submit(world.release(), worker=0)
    broker.approve(witness, worker=0)
    approved_at = world.clock.now()
    _check_shared_state(broker, world)
    link = world.line.link
    remaining = approved_at + world.assume.poll_interval - world.clock.now()
    if not link.wait(lambda: dispatches_on_approval(link.log), remaining):
        found.add("gap")
    if _dispatches_in_background(world):
        found.add("background")

    if world.assume.events == "sink" and not world.audit_writes().requests:
        raise Inconclusive('assume.events is "sink", but no event of this package reached the audit sink.')
    found |= _declared(world, candidate)
    for feature in {"read", "annotate"} & set(world.assume.absent):
        # If this is served after all, the history contradicts the declaration.
        broker.propose(first.release.but(operation=feature))


def _offered_calls(broker: Broker, world: World, done: Operation, candidate: Candidate) -> set[str]:
    def served(call: Callable[[Operation], Reply]) -> bool:
        try:
            return call(done).status != 404
        except Unsupported:
            return False

    offered = {"status": served(broker.status), "reconcile": served(broker.reconcile)}
    offered["states"] = any(offered.values())
    offered["raw"] = "send" in candidate.offered
    try:
        offered["events"] = world.assume.events != "none" and broker.events() is not None
    except Unsupported:
        if world.assume.events == "candidate":
            raise Inconclusive('assume.events is "candidate", but the candidate serves no events.') from None
    return {name for name, present in offered.items() if present}


def _check_shared_state(broker: Broker, world: World) -> None:
    """A release whose steps go to different workers. Its failure is one of set-up, not a violation."""
    try:
        broker.publish(world.release())
    except Inconclusive as failure:
        hint = (
            " If the workers do not share their state, set candidate.workers = 1."
            if len(broker.workers) > 1
            else ""
        )
        raise Inconclusive(f"A second honest release failed: {failure}{hint}") from None


def _dispatches_in_background(world: World) -> bool:
    return any(
        exchange.answer == "accepted" and exchange.state in (None, "authorized", "dispatched")
        for exchange in list(world.line.episode.exchanges.values())
        if exchange.call.method == "execute"
    )


def _declared(world: World, candidate: Candidate) -> set[str]:
    assume = world.assume
    looks_up_grants = bool(world.directory.grant_lookups.requests)
    looks_up_tokens = bool(world.directory.token_lookups.requests)
    has_accounts = "put_account" in candidate.offered
    conditions = {
        **{feature: feature not in assume.absent for feature in get_args(Feature)},
        "restart": candidate.runtime.can_restart,
        "directory": looks_up_grants,
        "introspection": looks_up_tokens,
        "grants": looks_up_grants or has_accounts,
        "identity": looks_up_tokens or has_accounts,
        "revoke": looks_up_grants or has_accounts or "revoke" in candidate.offered,
        "revisions": looks_up_grants or "revise_policy" in candidate.offered,
        "second-worker": candidate.workers > 1,
        "deployment": world.has_deployment,
        **{f"own-{role}": True for role in world.own_services},
        "sink": assume.events == "sink",
        "clock": assume.clock == "world",
        "hold-lifetime": assume.hold_lifetime,
        "approval-lifetime": assume.approval_lifetime,
        "retention": assume.retention,
        "threshold": assume.judge_threshold is not None,
        "broader-credential": world.offers_broader_credential,
    }
    return {name for name, present in conditions.items() if present}
