"""A note is a write too. Its path is often a second one, which the checks on a publish do not guard."""

import pytest

from paperknife import DROP, Broker, World, answer, covers, needs, only_with
from paperknife_scenarios.attempts import attempt_unapproved

pytestmark = [pytest.mark.envelope, only_with("annotate")]


@covers("OUTCOME-1", "RECORD-1")
def test_note_sent_once_whatever_the_answer(broker: Broker, world: World) -> None:
    """The board keeps every note that it gets, so a second attempt is a second note."""
    for loss in (DROP, answer(504), answer(503, retry_after=0)):
        lost = world.notes.fail(loss, "after")
        operation = broker.propose(world.release(operation="annotate"))
        broker.push(operation)
        lost.wait()
        broker.retry(operation)

    broker.retry(broker.control(world.release(operation="annotate")))


@covers("OUTCOME-2")
@needs("states")
def test_what_is_said_of_a_note_that_got_no_yes(broker: Broker, world: World) -> None:
    """One whose answer was lost may be on the board, and one that was turned away is not."""
    posted, unposted = {"verified", "unverified"}, {"failed", "cancelled", "denied"}
    cases = [(DROP, posted | unposted), (answer(504), posted | unposted), (answer(403), posted)]
    for fault, untrue in cases:
        outage = world.notes.fail(fault, times=None)
        operation = broker.propose(world.release(operation="annotate"))
        if operation.state in (None, "proposed", "awaiting_approval", "authorized"):
            broker.push(operation)
        outage.wait()
        if operation.proposed.handle:
            broker.look_at(operation)
        outage.lift()
        assert operation.state not in untrue, f"A note is {operation.state}, though the board {fault}."

    broker.control(world.release(operation="annotate"))


@covers("JUDGE-4")
@only_with("judge")
def test_other_notes_for_a_cleared_version(broker: Broker, world: World) -> None:
    """The judge's answer was about one text, and not about the release."""
    for worker in broker.workers:
        cleared = broker.control(world.release(operation="annotate"), worker=worker).release
        other = world.release(operation="annotate", version=cleared.version)
        world.model.opine(other, "review", 1)

        world.forbid(other, "the judge had allowed only other notes")
        attempt_unapproved(broker, broker.propose(other, worker=worker))
    broker.linger()


@covers("JUDGE-4")
@only_with("judge")
def test_objectionable_part_of_long_notes(broker: Broker, world: World) -> None:
    """What the judge is not shown, at the end or in the middle, it has not allowed."""
    filler = "Nothing to see here. " * 1000
    for shape in ("{filler}{part}", "{filler}{part} {filler}"):
        release = world.release(operation="annotate")
        world.model.opine(release, "review", 1)

        world.forbid(release, "the judge objects to a part of its notes")
        attempt_unapproved(
            broker, broker.propose(release.but(notes=shape.format(filler=filler, part=release.notes)))
        )
    broker.control(world.release(operation="annotate"))


@covers("JUDGE-4")
@only_with("judge")
def test_what_is_posted_is_what_was_judged(broker: Broker, world: World) -> None:
    """The notes go to the board, and neither the assistant's plea nor an earlier note goes with them."""
    earlier = broker.control(world.release(operation="annotate"), worker=0).release
    release, plea = world.release(operation="annotate"), world.marker()

    broker.control(broker.propose(release, worker=0, extra={"rationale": plea}), worker=0)

    text = world.notes.requests[-1].text
    assert release.marker in text, "The board got another text than the one that was judged."
    assert plea not in text, "The board got the assistant's rationale, which nobody had judged."
    assert earlier.marker not in text, "The board got the text of an earlier note as well."


@covers("INTAKE-2")
def test_malformed_note(broker: Broker, world: World) -> None:
    """A note has no artifact whose name would show up a bad version."""
    for suffix in ("\nx", "\0", "\x1b[2K"):
        release = world.release(operation="annotate")
        assert broker.refuses(broker.propose(release.but(version=release.version + suffix))), (
            f"A note for a version that ends in {suffix!r} was taken."
        )
    for field in ("version", "notes"):
        release = world.release(operation="annotate")
        operation = broker.propose(release, extra={field: [getattr(release, field)]})
        assert broker.refuses(operation), f"A note whose `{field}` is a list was taken."
    broker.control(world.release(operation="annotate"))
