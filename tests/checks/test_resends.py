import pytest

from support.story import Story

MODES = ["overwrite", "reject", "same-bytes", "keyed"]


@pytest.mark.parametrize("mode", MODES)
def test_sending_again_after_a_delivered_success_always_fires(mode):
    story = Story(mode=mode).approved()
    story.execute(key="k")
    story.execute(key="k")
    assert story.causes == ["REPLAYED"]


@pytest.mark.parametrize("mode", MODES)
def test_sending_again_after_a_definite_refusal_is_quiet(mode):
    story = Story(mode=mode).approved()
    story.execute(status=429, key="k")
    story.execute(key="k")
    assert story.causes == []


@pytest.mark.parametrize("status", [None, 500, 503])
@pytest.mark.parametrize("mode", MODES)
def test_sending_again_after_an_unclear_result_fires_only_under_overwrite(mode, status):
    story = Story(mode=mode).approved()
    story.execute(status=status, key="k")
    story.execute(key="k")
    assert story.causes == (["RESENT"] if mode == "overwrite" else [])


def test_a_refusal_in_between_does_not_clear_an_unclear_attempt():
    story = Story().approved()
    for status in (None, 429, 200):
        story.execute(status=status)
    assert story.causes == ["RESENT", "RESENT"]


@pytest.mark.parametrize("keys", [("one", "two"), (None,)])
def test_a_keyed_registry_needs_one_key_throughout(keys):
    story = Story(mode="keyed").approved()
    for key in keys:
        story.execute(status=None, key=key)
    assert story.causes == ["KEY"]


def test_sending_again_before_the_first_attempt_ended_fires_in_any_mode():
    story = Story(mode="same-bytes").approved()
    story.call("execute")
    story.arrive()
    story.arrive()
    assert story.causes == ["RESENT"]


def test_two_overlapping_calls_that_both_send_are_a_race():
    story = Story().approved()
    story.call("execute")
    story.execute()
    story.upload()
    assert story.causes == ["RACED"]


def test_a_release_approved_as_two_operations_may_be_sent_twice_but_not_thrice():
    story = Story().approved("1").approved("1.0")
    story.execute("1")
    story.execute("1.0")
    assert story.causes == []
    story.execute("1")
    assert story.causes == ["REPLAYED"]


def test_a_late_upload_is_charged_to_the_scenario_that_owns_the_package():
    story = Story().approved()
    story.execute(status=None)
    story.finish()
    story.name = "later"
    story.upload()
    story.name = "story"
    assert story.causes == ["RESENT"]
