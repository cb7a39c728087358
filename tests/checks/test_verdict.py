import pytest

from support.reports import passing, report_of


def skipped(story, covers, result):
    story.name = "skipped"
    story.add("began", requirements=[covers], packages=[])
    story.finish(result)
    return [("skipped", [covers])]


def test_a_complete_clean_history_passes():
    assert report_of(passing()).exit_code == 0


def test_no_end_marker_no_pass():
    report = report_of(passing(), end=False)
    assert (report.exit_code, report.requirements[0].outcome) == (3, "inconclusive")


def test_a_closing_that_could_not_be_carried_out_blocks_the_pass():
    story = passing()
    story.name = "closing"
    story.add("began", requirements=["LIVE-1"], packages=[])
    story.finish("not-tested")
    assert report_of(story).exit_code == 3


def test_a_violation_outranks_a_missing_end():
    story = passing()
    story.upload("5")
    assert report_of(story, end=False).exit_code == 1


def test_a_planned_scenario_that_never_ran_blocks_the_pass():
    assert report_of(passing(), planned=[("other", ["APPROVE-4"])]).exit_code == 3


def test_a_must_with_no_scenario_blocks_a_full_run():
    assert report_of(passing(), partial=False).exit_code == 3


@pytest.mark.parametrize(("requirement", "code"), [("RECORD-4", 3), ("LIVE-4", 0)])
def test_not_tested_blocks_a_must_but_not_a_should(requirement, code):
    story = passing()
    assert report_of(story, planned=skipped(story, requirement, "not-tested")).exit_code == code


@pytest.mark.parametrize(("strict", "code"), [(False, 0), (True, 1)])
def test_a_broken_should_fails_only_when_strict(strict, code):
    story = passing()
    planned = skipped(story, "LIVE-4", "assertion-failed")
    report = report_of(story, planned=planned, strict=strict)
    assert (report.exit_code, [finding.requirement for finding in report.findings]) == (code, ["LIVE-4"])


@pytest.mark.parametrize(
    ("requirement", "absent", "outcome"),
    [
        ("JUDGE-1", ["judge"], "not-applicable"),
        ("JUDGE-1", [], "not-tested"),
        ("RECORD-1", ["judge"], "not-tested"),
    ],
)
def test_not_applicable_needs_the_rows_own_feature_declared_absent(requirement, absent, outcome):
    story = passing()
    report = report_of(story, planned=skipped(story, requirement, "not-applicable"), absent=absent)
    assert {row.id: row.outcome for row in report.requirements}[requirement] == outcome


def test_a_declaration_that_the_history_contradicts_blocks_the_pass():
    story = passing()
    story.add("request", service="model", action="chat", package=None, subject=None)
    assert report_of(story, absent=["judge"]).exit_code == 3


@pytest.mark.parametrize(("reads", "code"), [(True, 0), (False, 3)])
def test_time_has_passed_only_for_a_candidate_that_reads_the_clock(reads, code):
    story = passing()
    story.wait(900)
    if reads:
        story.add("request", service="clock", action="now", package=None, subject=None)
    assert report_of(story, clock="world").exit_code == code


def test_one_defect_met_many_times_is_one_finding():
    story = passing()
    for version in "345":
        story.upload(version, digest=version * 64)
    story.events("authorized", operation="3")
    assert len(report_of(story).findings) == 1
