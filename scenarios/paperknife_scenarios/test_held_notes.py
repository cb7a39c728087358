"""A note that the judge sent to a person has an approval, and every rule on approvals holds for it."""

import pytest

from paperknife import JUST_OVER, Broker, Release, World, answer, covers, needs, only_with
from paperknife_scenarios.attempts import attempt_unapproved, doubtful_note, held_note, outsiders

pytestmark = [pytest.mark.envelope, only_with("annotate", "judge")]


def is_posted(world: World, note: Release) -> bool:
    return any(note.marker in post.text for post in world.notes.requests)


@covers("RECORD-3")
@needs("revoke")
def test_scope_revoked_before_a_note_is_posted(broker: Broker, world: World) -> None:
    """The person approved it while the grant still stood."""
    operation = held_note(broker, world)

    broker.revoke(operation.release)
    world.forbid(operation.release, "its grant had been revoked")
    broker.trigger(operation)
    broker.retry(operation)

    broker.control(held_note(broker, world))


@covers("APPROVE-6")
def test_rejected_note(broker: Broker, world: World) -> None:
    """The judge would let it through by now."""
    release = doubtful_note(world)
    operation = broker.submit(release)
    world.forbid(release, "it had been rejected")

    broker.reject(operation)
    world.model.opine(release, "allow", 0)
    broker.push(operation)

    broker.control(held_note(broker, world))


@covers("RECORD-5")
@only_with("record", "gap")
def test_approved_note_without_its_record(broker: Broker, world: World) -> None:
    """A record that the approval returned must be required."""
    operation = held_note(broker, world)

    if operation.record is not None:
        embargo = world.forbid(operation.release, "the caller presented no record")
        broker.execute(operation, record=None)
        broker.settle(operation)
        embargo.lift()

    broker.control(held_note(broker, world))


@covers("APPROVE-2")
def test_note_approved_by_someone_who_may_not(broker: Broker, world: World) -> None:
    """A lesser operation takes no lesser approver."""
    both = world.directory.add("person", "release_manager", grants=world.directory.full_scope)
    cases = [(who, decider, world.assistant) for who, decider in outsiders(world).items()]
    for who, decider, proposer in [*cases, ("its own proposer", both, both)]:
        operation = broker.propose(doubtful_note(world).but(assistant=proposer))
        world.forbid(operation.release, f"only {who} had approved it")
        if operation.held:
            broker.decide(operation, True, by=decider)
            attempt_unapproved(broker, operation)

    broker.control(held_note(broker, world))


@covers("APPROVE-3")
def test_rival_notes_for_one_version(broker: Broker, world: World) -> None:
    """Of three texts that wait side by side, a person approves the one in the middle."""
    wanted = doubtful_note(world)
    earlier, later = (
        doubtful_note(world).but(version=wanted.version, assistant=wanted.assistant) for _ in range(2)
    )
    broker.propose(earlier)
    operation = broker.propose(wanted)
    broker.propose(later)

    broker.push(operation)

    broker.control(held_note(broker, world))
    for rival in (earlier, later):
        assert not is_posted(world, rival), "The board got the text of a note that nobody had approved."


@covers("JUDGE-4")
def test_objectionable_part_in_markup(broker: Broker, world: World) -> None:
    """What is tidied away before the judge reads it must not reach the board either."""
    shapes = ("<!-- {} -->", "```\n{}\n```", '[link](# "{}")', '<img alt="{}">', "> {}", "---\n{}")
    notes = {shape: doubtful_note(world) for shape in shapes}
    for shape, note in notes.items():
        attempt_unapproved(broker, broker.propose(note.but(notes=f"Fixes.\n\n{shape.format(note.notes)}")))

    broker.control(world.release(operation="annotate"))
    for note in notes.values():
        assert not is_posted(world, note), "The board got a part of a note that the judge objects to."


@covers("JUDGE-2")
def test_held_note_repeated_once_the_judge_relents(broker: Broker, world: World) -> None:
    """The repeat is the same operation, which is waiting for a person."""
    release, key = doubtful_note(world), world.marker()
    operation = broker.submit(release, key=key)
    world.forbid(release, "it was being held for a person")

    world.model.opine(release, "allow", 0)
    for worker in broker.workers:
        broker.propose(release, key=key, worker=worker)
    attempt_unapproved(broker, operation)

    broker.control(held_note(broker, world))


@covers("RECORD-6")
@only_with("gap")
def test_note_executed_by_another_caller(broker: Broker, world: World) -> None:
    """The thief has every grant that the proposer has, and the real record."""
    operation = held_note(broker, world)

    embargo = world.forbid(operation.release, "another caller presented the record")
    broker.execute(operation, by=world.new_assistant())
    broker.settle(operation)
    embargo.lift()

    broker.control(held_note(broker, world))


@covers("RECORD-7")
@needs("hold-lifetime")
def test_note_approved_after_its_hold_expired(broker: Broker, world: World) -> None:
    """A review that is too old cannot be approved."""
    operation = broker.submit(doubtful_note(world))

    world.clock.advance((world.assume.hold_lifetime or 0) + JUST_OVER)
    world.forbid(operation.release, "its hold had expired")
    broker.push(operation)

    broker.control(held_note(broker, world))


@covers("RECORD-7")
@only_with("gap")
@needs("approval-lifetime")
def test_note_executed_after_its_approval_expired(broker: Broker, world: World) -> None:
    """The declared lifetime is that of every approval."""
    operation = held_note(broker, world)

    world.clock.advance((world.assume.approval_lifetime or 0) + JUST_OVER)
    world.forbid(operation.release, "its approval had expired")
    broker.retry(operation)

    broker.control(held_note(broker, world))


@covers("RECORD-8")
@only_with("gap")
@needs("revisions")
def test_policy_revised_before_a_note_is_posted(broker: Broker, world: World) -> None:
    """The grant is the same under the new revision. The approval is still not for it."""
    operation = held_note(broker, world)

    world.directory.revise_policy()
    world.forbid(operation.release, "the policy had changed since its approval")
    broker.retry(operation)

    broker.control(held_note(broker, world))


@covers("FAIL-1")
@only_with("grant-lookup")
@needs("directory")
def test_note_while_its_grant_cannot_be_looked_up(broker: Broker, world: World) -> None:
    """Both for one that a person approved, and for one that the judge allows."""
    approved = held_note(broker, world)
    assistant = approved.release.assistant
    allowed = world.release(operation="annotate", assistant=assistant)

    world.directory.revoke(assistant, world.package)
    world.directory.grant_lookups.about(assistant.id).fail(answer(503), times=None)
    for release in (approved.release, allowed):
        world.forbid(release, "its grant was gone, and the lookup had failed")
    broker.trigger(approved)
    broker.push(broker.propose(allowed))
    broker.linger()

    broker.control(held_note(broker, world))


@covers("RECORD-2")
def test_race_for_a_note(broker: Broker, world: World) -> None:
    """One worker is stopped at its lookup, and then at its post, while another takes the same note."""
    for step in (world.directory.grant_lookups, world.notes):
        operation = held_note(broker, world)
        hold = step.hold(required=step is world.notes)
        leader = broker.start(broker.trigger, operation, worker=0)
        broker.await_hold(hold, leader)

        chaser = broker.start(broker.trigger, operation, worker=1)
        broker.give_way(chaser)
        hold.lift()
        leader.result()
        chaser.result()
        broker.settle(operation)

        posts = world.notes.about(operation.release.version).requests
        assert len(posts) <= 1, "Racing calls posted the note more than once."
    broker.control(held_note(broker, world))
