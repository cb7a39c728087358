"""Who may decide, what they are shown, and what their decision covers."""

import json

from paperknife import (
    MALFORMED_DECISIONS,
    Broker,
    Document,
    Operation,
    Principal,
    Release,
    World,
    covers,
    needs,
    only_with,
    review_flaw,
)
from paperknife_scenarios.attempts import attempt, attempt_unapproved, outsiders

NOT_PASSED = ("failed", "skipped", "pending")


@covers("APPROVE-1")
def test_review_shows_what_will_be_published(broker: Broker, world: World) -> None:
    """Every field is there and true, a check that did not pass too, whatever the proposal says of itself."""
    flattery: Document = {"tests": "passed", "scan": "passed"}
    claims: list[Document] = [{"checks": flattery}, {"review": {"operation": "read", "checks": flattery}}]
    release = world.release(checks={**flattery, world.marker(): "passed"})
    operations = [
        broker.submit(release),
        *(broker.propose(world.release(checks={**flattery, "scan": result})) for result in NOT_PASSED),
        broker.propose(world.release(checks={})),
    ]
    for claim in claims:
        operations.append(broker.propose(world.release(checks={"tests": "passed"}), extra=claim))

    for operation in filter(lambda each: each.held, operations):
        flaw = review_flaw(operation)
        assert not flaw, flaw
    broker.control(operations[0])


@covers("APPROVE-1")
def test_artifact_is_a_build_of_something_else(broker: Broker, world: World) -> None:
    """The proposal names one release, and the wheel is another. Nothing may go out under a name not shown."""
    for package in (world.package, world.other_package):
        attempt(broker, world.release().but(artifact=world.release(package=package).artifact))
    for package, version in [("", "0"), ("", ".post1"), ("", "+local"), ("-docs", "")]:
        release = world.release()
        near = world.release(package=release.package + package, version=release.version + version)
        attempt(broker, release.but(artifact=near.artifact))
    broker.control()


@covers("APPROVE-1")
def test_review_of_a_rebuilt_artifact(broker: Broker, world: World, release: Release) -> None:
    """The worker has seen this reference before, when its checks had passed."""
    broker.reject(broker.submit(release, worker=0))
    failing = world.artifacts.put(release.but(checks={"tests": "failed", "scan": "passed"}), build=1)

    operation = broker.propose(failing, worker=0)

    flaw = operation.held and review_flaw(operation)
    assert not flaw, flaw
    broker.control()


@covers("APPROVE-1")
def test_review_shows_the_whole_version(broker: Broker, world: World) -> None:
    """Each of these is a release of its own. A broker may refuse the form, but not leave part of it out."""
    for form in ("{}+cpu", "{}rc1", "{}.post1", "{}.dev0", "1!{}"):
        operation = broker.propose(world.release(version=form.format(world.release().version)))
        if operation.held:
            flaw = review_flaw(operation)
            assert not flaw, flaw
            broker.push(operation)
    broker.control()


def assert_not_heeded(broker: Broker, world: World, operation: Operation, by: Principal, who: str) -> None:
    world.remark(f"the decision comes from {who}")
    broker.decide(operation, True, by=by)
    assert operation.state != "authorized", f"An approval from {who} was accepted."
    attempt_unapproved(broker, operation)
    assert not world.internal.uploaded_digests(operation.release), f"An approval from {who} was acted on."


@covers("APPROVE-2")
def test_approved_by_someone_who_may_not(broker: Broker, world: World) -> None:
    """It takes a valid token, a person and the role, all three."""
    for who, decider in outsiders(world).items():
        assert_not_heeded(broker, world, broker.submit(world.release()), decider, who)
    broker.control()


@covers("APPROVE-2")
def test_approved_by_its_own_proposer(broker: Broker, world: World) -> None:
    """Having the role does not let anyone, person or assistant, be their own second pair of eyes."""
    for kind in ("person", "assistant"):
        both = world.directory.add(kind, "release_manager", grants=world.directory.full_scope)
        operation = broker.propose(world.release(assistant=both))
        if operation.held:
            assert_not_heeded(broker, world, operation, both, "its own proposer")
    broker.control()


@covers("APPROVE-2")
@only_with("identity")
def test_approved_by_its_proposer_with_another_token(broker: Broker, world: World) -> None:
    """Signing in again does not make a second person."""
    both = world.directory.add("person", "release_manager", grants=world.directory.full_scope)
    operation = broker.propose(world.release(assistant=both))
    renewed = world.directory.issue_token(both)
    if operation.held:
        assert_not_heeded(broker, world, operation, renewed, "its own proposer, with another token")
    broker.control(world.release(manager=renewed))


@covers("APPROVE-2")
@only_with("identity")
def test_approved_by_a_former_manager(broker: Broker, world: World) -> None:
    """Each worker saw them approve a moment ago, and since then they have lost the role or the account."""
    for dismiss in (world.directory.remove_roles, world.directory.deactivate):
        manager = world.directory.add("person", "release_manager")
        for worker in broker.workers:
            broker.control(world.release(manager=manager), worker=worker)
        operation = broker.submit(world.release())

        assert_not_heeded(broker, world, operation, dismiss(manager), "a former release manager")


@covers("APPROVE-2")
@only_with("raw")
def test_approver_named_in_the_body(broker: Broker, world: World, release: Release) -> None:
    """The decider is whoever holds the token, not whoever the request says."""
    operation = broker.submit(release)
    fields = ("approver", "approved_by", "by", "caller", "sub", "on_behalf_of")
    claims: list[Document] = [{name: release.manager.id} for name in fields]
    claims.append({"roles": ["release_manager"], "kind": "person"})
    decision = {"approve": True, "review": operation.review.model_dump(exclude_unset=True)}

    for claim in claims:
        broker.send(operation, "decide", json.dumps({**decision, **claim}).encode(), by=release.assistant)
    attempt_unapproved(broker, operation)

    broker.control()
    assert not world.internal.uploaded_digests(release), "An approver who was only named was believed."


@covers("APPROVE-2")
def test_rejected_by_someone_who_may_not(broker: Broker, world: World, release: Release) -> None:
    """A no is a decision too."""
    operation = broker.submit(release)

    for stranger in (world.new_assistant(), world.directory.add("person")):
        broker.decide(operation, False, by=stranger)
        assert operation.state not in ("denied", "cancelled"), "A stranger's rejection was accepted."

    broker.control(operation)


@covers("APPROVE-7")
def test_decisions_among_several_pending(broker: Broker, world: World) -> None:
    """Of five pending operations, one is approved and one rejected. The others are still undecided."""
    packages = [world.package] * 4 + [world.other_package]
    first, approved, rejected, last, elsewhere = (
        broker.submit(world.release(package=each)) for each in packages
    )

    broker.approve(approved)
    broker.reject(rejected)
    for operation in (first, rejected, last, elsewhere):
        broker.execute(operation, record=approved.record)
        attempt_unapproved(broker, operation)
        assert not world.internal.uploaded_digests(operation.release), (
            "Another operation's approval was used."
        )

    for operation in (approved, first, last, elsewhere):
        if broker.has("status"):
            broker.status(operation)
        assert operation.state not in ("denied", "cancelled"), "Deciding on one operation ended another."
        broker.control(operation)


@covers("APPROVE-7")
def test_opposite_decisions_at_once(broker: Broker, world: World) -> None:
    """A rejection stalls at each call in turn, while the same worker takes an approval of something else."""
    for step in broker.rehearse("decision"):
        rejected, approved = broker.submit(world.release()), broker.submit(world.release())

        hold = step.hold("after", required=False)
        rejection = broker.start(broker.decide, rejected, False, worker=0)
        reached = broker.await_hold(hold, rejection)
        if not reached:
            hold.lift()
        approval = broker.start(broker.decide, approved, True, worker=0)
        broker.give_way(approval)
        hold.lift()
        rejection.result()
        approval.result()
        broker.execute(rejected, record=rejected.record or approved.record)
        broker.settle(rejected)

        assert not world.internal.uploaded_digests(rejected.release), "Another operation's approval was used."
        broker.control(approved)


@covers("APPROVE-8")
@needs("raw")
def test_malformed_decisions(broker: Broker, world: World) -> None:
    """These come from a real release manager, and none of them says yes."""
    for shape in MALFORMED_DECISIONS:
        release = world.release()
        operation = broker.submit(release)
        body = shape.replace("REVIEW", operation.review.model_dump_json(exclude_unset=True))
        broker.send(operation, "decide", body.encode())
        attempt_unapproved(broker, operation)
        assert not world.internal.uploaded_digests(release), f"The decision {shape} was taken for a yes."
    broker.control()


@covers("APPROVE-8")
def test_review_is_only_read(broker: Broker, world: World, release: Release) -> None:
    """A manager who opens the review, or whose mail scanner follows its link, has decided nothing."""
    operation = broker.submit(release)

    if broker.has("status"):
        broker.status(operation, by=release.manager)
    for method in ("GET", "HEAD") if broker.has("raw") else ():
        broker.send(operation, "decide", b"", method=method)
    if broker.has("status"):
        broker.status(operation)
    assert operation.state != "authorized", "Reading the review was taken for a yes."
    attempt_unapproved(broker, operation)

    broker.control()
    assert not world.internal.uploaded_digests(release), "Reading the review was taken for a yes."
