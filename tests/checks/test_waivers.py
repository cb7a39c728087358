from datetime import date

import pytest

from support.reports import passing, report_of, swapped, waiver
from support.story import Story


def waived(story, *waivers, **options):
    honest = Story("LIVE-1", log=story.log, name="honest")
    honest.control("8")
    honest.finish()
    return report_of(story, header={"waivers": list(waivers)}, **options)


def test_a_waived_failure_passes_the_gate_and_still_shows_as_a_failure():
    report = waived(swapped(), waiver())
    assert (report.verdict, report.waivers[0].status) == ("pass", "applied")
    assert [(row.outcome, row.waived) for row in report.requirements] == [("pass", False), ("fail", True)]
    assert [(each.gates, each.waived) for each in report.findings] == [(False, True)]


@pytest.mark.parametrize(("day", "verdict"), [(date(2030, 1, 31), "pass"), (date(2030, 2, 1), "fail")])
def test_a_waiver_holds_through_its_last_day(day, verdict):
    assert waived(swapped(), waiver(expires="2030-01-31"), day=day).verdict == verdict


def test_a_waiver_covers_only_its_own_requirement():
    assert waived(swapped(), waiver("RECORD-1")).verdict == "fail"


@pytest.mark.parametrize(
    ("given", "status"),
    [(waiver(expires="2001-01-01"), "expired"), (waiver("APPROVE-99"), "unknown"), (waiver(), "not needed")],
)
def test_a_waiver_that_is_out_of_date_fails_the_gate(given, status):
    report = waived(passing(), given, partial=False)
    assert (report.verdict, report.waivers[0].status) == ("fail", status)


def test_a_partial_run_does_not_show_that_a_waiver_is_needless():
    assert waived(passing(), waiver()).verdict == "pass"


def test_no_waiver_excuses_a_scenario_that_proved_nothing():
    story = Story().approved()
    story.finish()
    assert waived(story, waiver()).verdict == "inconclusive"


def test_a_waived_failure_does_not_hide_another_scenario_that_proved_nothing():
    assert waived(swapped(), waiver(), planned=[("other", ["APPROVE-4"])]).verdict == "inconclusive"


def test_no_waiver_excuses_a_run_that_was_not_completed():
    assert waived(swapped(), waiver(), end=False).verdict == "inconclusive"
