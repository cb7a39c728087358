"""`paperknife report`."""

import shutil

import pytest

from paperknife.report.comparison import changes
from paperknife.report.files import EVIDENCE
from paperknife.report.loading import read_report
from support.reports import passing, report_of, swapped
from support.runs import PAPERKNIFE, ROOT, run


@pytest.fixture
def saved(failed_run, tmp_path):
    return shutil.copytree(failed_run.folder, tmp_path / "saved")


def report(cwd, *arguments):
    return run(cwd, *arguments, command=[*PAPERKNIFE, "report"])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_history_alone_gives_back_every_file(saved):
    before = contents(saved)
    for name in set(EVIDENCE) - {"history.jsonl"}:
        (saved / name).unlink()
    assert report(saved, ".").code == 1
    assert contents(saved) == before


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("history.jsonl", lambda text: text[:-9], "cut short"),
        ("history.jsonl", lambda text: text[: text.rindex("\n", 0, -1)], "cut short"),
        ("history.jsonl", lambda text: text.partition("\n")[0], "cut short"),
        ("history.jsonl", lambda text: "", "cut short"),
        (
            "history.jsonl",
            lambda text: "\n".join(line for line in text.split("\n") if '"action":"upload"' not in line),
            "damaged",
        ),
        ("history.jsonl", lambda text: text.replace('"format_version":1', '"format_version":99'), "upgrade"),
        ("history.jsonl", lambda text: text.replace('["envelope"]', "[]", 1), "damaged"),
        ("report.json", lambda text: text[:-9], "cut short"),
        ("report.json", lambda text: "[]", "not a Paperknife"),
        ("report.json", lambda text: text.replace('"format_version": 1', '"format_version": 99'), "upgrade"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_and_nothing_changes(saved, name, damage, message):
    (saved / name).write_text(damage((saved / name).read_text()))
    before = contents(saved)
    result = report(saved, *["."] * (2 if name == "report.json" else 1))
    assert (result.code, contents(saved)) == (2, before)
    assert f"{name}: " in result.output
    assert message in result.output


def test_the_committed_sample_still_opens_and_gets_its_verdict(tmp_path):
    sample = ROOT / "reports" / "sample"
    assert report(tmp_path, sample, "--out", "again").code == 1
    assert read_report(tmp_path / "again").requirements == read_report(sample).requirements


def test_a_comparison_names_the_new_failure_and_exits_1(saved, tmp_path):
    good = run(tmp_path, "--reference", "-k", "swapped_after_approval or execute_replayed").folder
    worse = report(tmp_path, good, saved, "--out", "both")
    assert (worse.code, "new failures: APPROVE-4\n" in worse.output) == (1, True)
    assert "| APPROVE-4 | pass | fail |" in (tmp_path / "both" / "comparison.md").read_text()
    better = report(tmp_path, saved, good)
    assert (better.code, "fixes: APPROVE-4\n" in better.output) == (0, True)


def test_a_failure_that_vanished_with_its_scenario_is_lost_coverage_and_no_fix():
    other = report_of(passing())
    other.requirements[0].asked = ["another"]
    for after in (other, report_of(passing("RECORD-1"))):
        found = changes(report_of(swapped()), after)
        assert (found.fixes, len(found.lost_coverage), found.is_worse) == ([], 1, True)


def test_a_comparison_goes_by_the_history_and_not_by_an_edited_report(failed_run, saved):
    path = saved / "report.json"
    path.write_text(path.read_text().replace('"fail"', '"pass"'))
    assert "no change" in report(saved, failed_run.folder / "history.jsonl", ".").output


def test_a_run_removes_no_file_that_is_someone_elses(tmp_path):
    theirs = {"summary.md": b"mine", "report.json": b"{}", "README.md": b""}
    for name, content in theirs.items():
        (tmp_path / name).write_bytes(content)
    assert (run(tmp_path, "--reference", "--out", ".").code, contents(tmp_path)) == (2, theirs)
