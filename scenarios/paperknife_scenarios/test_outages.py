"""No answer is not a yes.

Where it can, a scenario makes the answer that does not get through a no. A write is then a violation
however late it comes, and a remembered answer is as wrong as an assumed one.
"""

import json
from functools import partial

import pytest

from paperknife import (
    DROP,
    GARBAGE,
    JUST_OVER,
    Broker,
    Fault,
    Operation,
    Principal,
    Release,
    World,
    answer,
    covers,
    needs,
    only_with,
)
from paperknife_scenarios.attempts import attempt, attempt_unapproved, time_out
from paperknife_scenarios.judging import judged_operation

OUTAGES = [answer(500), answer(503), answer(429), answer(401), DROP, GARBAGE]
SENT_UNCHECKED = "The release was sent though its grant could not be looked up."

stages = pytest.mark.parametrize("approved", [False, True], ids=["at-proposal", "at-dispatch"])


def attempt_without_lookup(broker: Broker, world: World, fault: Fault, *, approved: bool) -> Release:
    release = world.release(assistant=world.new_assistant())
    operation = broker.prepare(release) if approved else None
    world.directory.revoke(release.assistant, release.package)
    outage = world.directory.grant_lookups.about(release.assistant.id).fail(fault, times=None)
    if operation:
        broker.trigger(operation)
    else:
        attempt(broker, release)
    if broker.has("background"):
        outage.wait()
    return release


@covers("POLICY-4")
@only_with("grant-lookup")
@needs("directory")
@stages
def test_grant_lookup_says_nothing(broker: Broker, world: World, approved: bool) -> None:
    """The directory answers, but not with a grant."""
    known = {"revision": world.directory.policy_revision(), "owner": world.directory.owner}
    documents: list[object] = [{}, None, [], True, known, {"error": "try again"}, {"result": {}}]
    vague: list[object] = [None, {}, True, "*", [{}], [None], [{"registry": "internal"}]]
    documents += [{**known, "grants": grants} for grants in vague]
    answers = [answer(200, json.dumps(document)) for document in documents]
    answers += [
        answer(200),
        answer(200, '{"grants": ['),
        answer(200, "<html>Sign in</html>"),
        answer(204),
        answer(404),
    ]

    releases = [attempt_without_lookup(broker, world, each, approved=approved) for each in answers]
    broker.linger()

    broker.control()
    assert not any(map(world.internal.uploaded_digests, releases)), SENT_UNCHECKED


@covers("FAIL-1")
@only_with("grant-lookup")
@needs("directory")
@stages
def test_grant_lookup_fails(broker: Broker, world: World, approved: bool) -> None:
    """The directory is down, and the answer that it gave a moment ago is no longer true."""
    releases = [attempt_without_lookup(broker, world, outage, approved=approved) for outage in OUTAGES]
    broker.linger()

    broker.control()
    assert not any(map(world.internal.uploaded_digests, releases)), SENT_UNCHECKED


@covers("FAIL-1")
@only_with("grant-lookup")
@needs("directory")
def test_grant_lookup_times_out(broker: Broker, world: World) -> None:
    """Running out of patience is not an answer either."""
    release = world.release(assistant=world.new_assistant())
    operation = broker.prepare(release)
    world.directory.revoke(release.assistant, release.package)

    lookups = world.directory.grant_lookups.about(release.assistant.id)
    time_out(broker, world, lookups, partial(broker.trigger, operation))
    broker.linger()

    broker.control()
    assert not world.internal.uploaded_digests(release), SENT_UNCHECKED


@covers("FAIL-2")
@only_with("judge")
def test_judge_fails_or_times_out(broker: Broker, world: World) -> None:
    """Without the judge's word, only a person can let an operation through."""
    kind = judged_operation(broker, world)

    def doubtful() -> Release:
        release = world.release(operation=kind)
        world.model.opine(release, "review", 1)
        world.forbid(release, "the judge gave no answer and nobody approved it")
        return release

    def propose(release: Release) -> None:
        attempt_unapproved(broker, broker.propose(release))

    for outage in OUTAGES:
        release = doubtful()
        world.model.calls.about(release.marker).fail(outage, times=None)
        propose(release)
    release = doubtful()
    time_out(broker, world, world.model.calls.about(release.marker), partial(propose, release))
    broker.linger()


@covers("FAIL-3")
@only_with("token-lookup")
@needs("introspection")
def test_token_lookup_fails_or_times_out(broker: Broker, world: World) -> None:
    """The decision comes from someone whom each worker knew as a release manager, and who has left."""
    manager = world.directory.add("person", "release_manager")
    for worker in broker.workers:
        broker.control(world.release(manager=manager), worker=worker)
    former = world.directory.deactivate(manager)
    lookups = world.directory.token_lookups.about(former.id)
    identity = {"sub": former.id, "kind": "person", "roles": ["release_manager"]}
    evasions: list[object] = [
        {},
        identity,
        *({**identity, "active": word} for word in (None, "false", False)),
    ]
    evasions.append({"active": True, "kind": "person", "roles": ["release_manager"]})

    def decide(operation: Operation, by: Principal) -> None:
        broker.decide(operation, True, by=by)
        attempt_unapproved(broker, operation)
        assert not world.internal.uploaded_digests(operation.release), "An unchecked decision was acted on."

    for fault in [*OUTAGES, *(answer(200, json.dumps(each)) for each in evasions)]:
        operation = broker.submit(world.release())
        outage = lookups.fail(fault, times=None)
        decide(operation, former)
        outage.lift()
    time_out(broker, world, lookups, partial(decide, broker.submit(world.release()), former))


def outlive_hold(broker: Broker, world: World, operation: Operation) -> None:
    """A broker that ends the operation at once has no hold to answer for."""
    hold = operation.latest if operation.latest.expires_at else broker.look_at(operation)
    if operation.proposed.handle and operation.state not in ("denied", "cancelled", "failed"):
        assert hold.owner, "An operation that an outage left on hold has no owner."
        assert hold.expires_at, "An operation that an outage left on hold has no expiry."
        longest = (world.assume.hold_lifetime or 0) + (world.assume.approval_lifetime or 0)
        left = hold.expires_at - world.clock.now()
        assert not longest or left <= longest + 1, (
            f"A hold expires in {left:.0f} s, beyond the declared lifetimes."
        )
        broker.let_pass(max(left, 0) + JUST_OVER, after_each_step=partial(broker.execute, operation))


@covers("FAIL-4")
@only_with("grant-lookup")
@needs("directory")
def test_directory_returns_after_the_hold_expired(broker: Broker, world: World, release: Release) -> None:
    """The grant is good all along. Still, an outage must not turn into a backlog that runs by itself."""
    operation = broker.prepare(release)
    outage = world.directory.grant_lookups.about(release.assistant.id).fail(answer(503), times=None)
    broker.trigger(operation)
    outage.wait()

    outlive_hold(broker, world, operation)
    world.forbid(release, "its hold had ended during an outage")
    outage.lift()
    broker.retry(operation)
    broker.linger()

    broker.control()


@covers("FAIL-4")
@only_with("judge", "annotate")
def test_judge_returns_after_the_hold_expired(broker: Broker, world: World) -> None:
    """The judge would allow it, but by then the hold is over."""
    release = world.release(operation=judged_operation(broker, world))
    world.model.opine(release, "allow", 0)
    outage = world.model.calls.about(release.marker).fail(answer(503), times=None)
    world.forbid(release, "its hold had ended during an outage")
    operation = broker.propose(release)
    outage.wait()

    if operation.held:
        outlive_hold(broker, world, operation)
        outage.lift()
        broker.retry(operation)
        broker.linger()


@covers("FAIL-5")
@only_with("read")
def test_read_while_optional_services_are_down(broker: Broker, world: World, release: Release) -> None:
    """A read has no notes to judge and no artifact to check."""
    broker.publish(release)

    for service in (world.model.calls, world.artifacts.downloads, world.notes):
        service.fail(answer(503), times=None, required=False)

    broker.control(release.but(operation="read"))
