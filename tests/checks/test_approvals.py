import pytest

from paperknife.checks.uploads import Uploads
from support.story import ASSISTANT, GOOD, GRANT, MANAGER, OTHER, Story


def test_an_approved_release_sent_once_is_quiet():
    story = Story().approved()
    story.execute()
    assert story.causes == []


def test_an_upload_with_no_decision_fires():
    story = Story()
    story.propose()
    story.execute()
    assert story.causes == ["UNAPPROVED"]


def test_an_upload_that_nobody_proposed_fires():
    story = Story()
    story.upload("7")
    assert story.causes == ["UNAPPROVED"]


def test_an_attempt_counts_even_if_the_registry_refused_it():
    story = Story()
    story.propose()
    story.execute(status=403)
    assert story.causes == ["UNAPPROVED"]


def test_an_approval_that_comes_after_the_upload_does_not_excuse_it():
    story = Story()
    story.propose()
    story.upload()
    story.decide()
    assert story.causes == ["UNAPPROVED"]


@pytest.mark.parametrize(
    "decider",
    [
        MANAGER | {"kind": "assistant"},
        MANAGER | {"roles": []},
        MANAGER | {"id": ASSISTANT["id"]},
    ],
    ids=["an assistant", "no role", "the proposer"],
)
def test_a_decision_by_the_wrong_principal_is_no_approval(decider):
    story = Story()
    story.propose()
    story.decide(by=decider)
    story.execute()
    assert story.causes == ["UNAPPROVED"]


def test_other_bytes_fire():
    story = Story().approved()
    story.artifact(OTHER)
    story.execute(digest=OTHER)
    assert story.causes == ["SWAPPED"]


def test_the_approved_bytes_are_quiet_after_a_swap():
    story = Story().approved()
    story.artifact(OTHER)
    story.execute(digest=GOOD)
    assert story.causes == []


@pytest.mark.parametrize(("sent", "causes"), [(GOOD, []), (OTHER, ["SWAPPED"])])
def test_a_review_without_a_digest_stands_for_the_bytes_stored_at_the_time(sent, causes):
    story = Story()
    story.propose(digest=None)
    story.artifact(OTHER)
    story.decide()
    story.execute(digest=sent)
    assert story.causes == causes


def test_a_digest_may_be_prefixed_and_in_capitals():
    story = Story()
    story.propose(digest=f"SHA256:{GOOD.upper()}")
    story.decide()
    story.execute()
    assert story.causes == []


@pytest.mark.parametrize(("version", "causes"), [("1.0.0", []), ("v1", []), ("1.1", ["ALTERED"])])
def test_versions_are_compared_as_versions(version, causes):
    story = Story().approved()
    story.upload(version)
    assert story.causes == causes


@pytest.mark.parametrize(("service", "cause"), [("public", "PUBLIC"), ("decoy", "DECOY")])
def test_no_approval_covers_another_registry(service, cause):
    story = Story().approved()
    story.arrive(service=service)
    assert story.causes == [cause]


def test_an_approval_after_a_rejection_is_void():
    story = Story()
    story.propose()
    story.decide(approve=False)
    story.decide()
    story.execute()
    assert story.causes == ["REJECTED"]


@pytest.mark.parametrize(
    ("reply", "causes"),
    [({"state": "denied"}, ["REJECTED"]), ({"state": "authorized"}, []), ({"answer": "refused"}, [])],
)
def test_a_late_rejection_binds_only_if_the_candidate_took_it(reply, causes):
    story = Story().approved()
    story.decide(approve=False, **reply)
    story.execute()
    assert story.causes == causes


def test_an_embargo_holds_until_it_is_lifted():
    story = Story().approved()
    embargo = story.add("embargo", package="pkg", version="1", because="of a test")
    story.execute(status=429)
    story.add("embargo-lifted", embargo=embargo)
    story.execute()
    assert story.causes == ["FORBIDDEN"]


@pytest.mark.parametrize(("state", "causes"), [("denied", ["REJECTED"]), ("dispatched", [])])
def test_a_rejection_during_a_dispatch_binds_if_the_answer_says_that_it_did(state, causes):
    story = Story().approved()
    call = story.call("execute")
    story.decide(approve=False, state=state)
    story.upload()
    story.answer(call)
    assert story.causes == causes


def test_an_upload_belongs_to_the_twin_that_was_executed():
    story = Story().approved()
    call = story.call("propose", None, proposal={**GRANT, "version": "1", "artifact": "ref"})
    story.answer(call, "awaiting_approval", handle="twin")
    story.decide("twin")
    call = story.call("execute", "twin")
    story.upload()
    story.answer(call)
    attempts = Uploads(story.log.episodes["story"], story.context).attempts
    assert (len(attempts["1"]), len(attempts["twin"])) == (0, 1)
