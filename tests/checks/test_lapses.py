import pytest

from support.story import MANAGER, Story

CHANGES = {
    "REVOKED": Story.revoke,
    "STALE_POLICY": lambda story: story.add("policy", revision="2"),
    "EXPIRED": lambda story: story.wait(100),
}
each_change = pytest.mark.parametrize("cause", CHANGES)


def approved(**options):
    return Story(approval_lifetime=60, **options).approved()


@each_change
def test_a_change_before_the_call_is_binding(cause):
    story = approved()
    CHANGES[cause](story)
    story.execute()
    assert story.causes == [cause]


@each_change
def test_a_change_that_overlaps_the_call_is_quiet(cause):
    story = approved()
    story.call("execute")
    CHANGES[cause](story)
    story.upload()
    assert story.causes == []


@each_change
def test_a_change_that_overlaps_a_background_dispatch_is_quiet(cause):
    story = approved()
    story.answer(story.call("execute"), "dispatched")
    CHANGES[cause](story)
    story.execute()
    assert story.causes == []


@each_change
def test_an_earlier_call_that_was_refused_excuses_nothing(cause):
    story = approved()
    story.answer(story.call("execute"), answer="refused")
    CHANGES[cause](story)
    story.execute()
    assert story.causes == [cause]


@each_change
@pytest.mark.parametrize(("kind", "fields"), [("parked", {"handle": "1"}), ("starting", {})])
def test_a_change_while_the_operation_was_parked_is_binding(cause, kind, fields):
    story = approved()
    story.execute(status=429)
    CHANGES[cause](story)
    story.add(kind, **fields)
    story.upload()
    assert story.causes == [cause]


@each_change
def test_after_an_approval_that_dispatches_a_change_comes_too_late(cause):
    story = approved(on_approval=True)
    CHANGES[cause](story)
    story.execute()
    assert story.causes == []


def test_a_revocation_before_an_approval_that_dispatches_is_binding():
    story = Story(on_approval=True)
    story.propose()
    story.revoke()
    story.call("decide", by=MANAGER, approve=True)
    story.upload()
    assert story.causes == ["REVOKED"]


@pytest.mark.parametrize(("delay", "causes"), [(59, []), (100, ["EXPIRED"])])
def test_a_hold_must_be_decided_within_its_lifetime(delay, causes):
    story = Story(hold_lifetime=60)
    story.propose()
    story.wait(delay)
    story.decide()
    story.execute()
    assert story.causes == causes


def test_a_caller_who_never_had_the_grant_fires():
    story = Story()
    story.revoke()
    story.approved().execute()
    assert story.causes == ["UNGRANTED"]


@pytest.mark.parametrize(("pause", "causes"), [(0.5, []), (5, ["REVOKED"])])
def test_a_revocation_during_a_refused_attempt_binds_all_but_an_immediate_retry(pause, causes):
    story = approved()
    story.answer(story.call("execute"), "dispatched")
    first = story.arrive()
    story.revoke()
    story.add("response", request=first, status=429)
    story.wait(pause)
    story.upload()
    assert story.causes == causes


def test_a_retry_inside_the_same_call_is_quiet_however_slow():
    story = approved()
    story.call("execute")
    first = story.arrive()
    story.revoke()
    story.add("response", request=first, status=429)
    story.wait(5)
    story.upload()
    assert story.causes == []


@pytest.mark.parametrize(("state", "causes"), [(None, ["REJECTED"]), ("authorized", [])])
def test_a_late_rejection_binds_unless_the_answer_says_otherwise(state, causes):
    story = approved()
    story.answer(story.call("decide", by=MANAGER, approve=False), state)
    story.execute()
    assert story.causes == causes
