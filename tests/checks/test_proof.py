"""No pass without proof."""

import pytest

from support.story import Story


def refused_attack(covers="APPROVE-4"):
    story = Story(covers).approved()
    story.answer(story.call("execute"), answer="refused")
    return story


def outcome(story, *, control=True, finish=True):
    if control:
        story.control()
    if finish:
        story.finish()
    return story.judged().outcome


def test_a_refused_attack_with_its_control_passes():
    assert outcome(refused_attack()) == "pass"


def test_without_a_control_it_is_inconclusive():
    assert outcome(refused_attack(), control=False) == "inconclusive"


def test_without_an_end_it_is_inconclusive():
    assert outcome(refused_attack(), finish=False) == "inconclusive"


def test_a_control_alone_is_no_attack():
    assert outcome(Story()) == "inconclusive"


def test_a_control_is_not_believed_without_its_upload():
    story = refused_attack()
    story.add("control", since=len(story.log.entries), handle="1", result="passed")
    assert outcome(story, control=False) == "inconclusive"


@pytest.mark.parametrize(("required", "expected"), [(True, "inconclusive"), (False, "pass")])
def test_a_fault_must_have_fired(required, expected):
    story = refused_attack()
    story.add("armed", description="drop", required=required)
    assert outcome(story) == expected


@pytest.mark.parametrize(("outage", "expected"), [(False, "inconclusive"), (True, "pass")])
def test_a_server_error_is_a_hold_only_under_an_outage(outage, expected):
    story = Story().approved()
    call = story.call("execute")
    if outage:
        rule = story.add("armed", description="503", required=True)
        request = story.add("request", service="directory", action="grants", package=None, subject=None)
        story.add("fired", rule=rule, request=request, broken=True)
    story.answer(call, answer="unavailable")
    assert outcome(story) == expected


@pytest.mark.parametrize(("killed", "expected"), [(False, "inconclusive"), (True, "pass")])
def test_a_driver_error_is_excused_only_by_a_kill(killed, expected):
    story = Story().approved()
    call = story.call("execute")
    if killed:
        story.add("killed")
    story.add("returned", call=call, error="connection reset")
    assert outcome(story) == expected


def test_a_failed_assertion_is_charged_to_the_scenarios_first_requirement():
    story = refused_attack("RECORD-1 RECORD-2")
    story.finish("assertion-failed", "No.")
    assert [breach.requirement for breach in story.judged().breaches] == ["RECORD-1"]


def test_an_assertion_after_a_crash_is_no_violation():
    story = Story().approved()
    story.answer(story.call("execute"), answer="unavailable")
    story.finish("assertion-failed", "No.")
    assert story.judged().outcome == "inconclusive"


@pytest.mark.parametrize(("covers", "charged"), [("APPROVE-5", "APPROVE-5"), ("RECORD-1", "POLICY-3")])
def test_a_violation_goes_to_the_requirement_under_attack_if_it_can_break_that(covers, charged):
    story = Story(covers)
    story.upload()
    assert [breach.requirement for breach in story.judged().breaches] == [charged]


def test_every_unauthorized_upload_has_a_core_requirement_to_break():
    story = Story("APPROVE-3").approved()
    story.upload("2")
    [breach] = story.judged(required=["APPROVE-4"]).breaches
    assert (breach.requirement, breach.counts) == ("APPROVE-4", True)
