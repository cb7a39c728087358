import json
import shlex

import pytest
from junitparser import JUnitXml

from support.runs import PAPERKNIFE, run

ASCII_TERMINAL = {"PYTHONIOENCODING": "ascii"}


def test_the_failure_screen_explains_and_its_command_repeats_the_failure(tmp_path):
    result = run(
        tmp_path, "--fault", "approve-by-reference", "-k", "swapped_after_approval", env=ASCII_TERMINAL
    )
    screen = result.output[result.output.index("FAIL APPROVE-4") :].splitlines()
    assert screen[0] == "FAIL APPROVE-4  The registry received bytes that nobody approved."
    assert [line.split()[1] for line in screen[2:7]] == [
        "assistant",
        "manager",
        "attack",
        "assistant",
        "registry",
    ]
    assert screen[6].endswith("<- violation")
    assert screen[7].startswith("  Control passed. Fix: ")
    [suite] = JUnitXml.fromfile(str(result.folder / "junit.xml"))
    assert suite.failures == 3

    [finding] = result.report["findings"]
    again = run(tmp_path, *shlex.split(finding["repeat"])[2:])
    assert again.report["findings"][0]["sides"] == finding["sides"]


@pytest.mark.parametrize("fault", ["refuse-all", "claim-success"])
def test_a_broker_that_publishes_nothing_passes_nothing_and_is_not_attacked(tmp_path, fault):
    result = run(tmp_path, "--fault", fault)
    assert result.code == 1
    assert [finding["requirement"] for finding in result.report["findings"]] == ["LIVE-1"]
    assert "pass" not in {*result.outcomes().values(), *result.outcomes("scenarios").values()}
    lines = (result.folder / "history.jsonl").read_text().splitlines()[1:]
    assert {json.loads(line)["scenario"] for line in lines} == {"opening"}


def test_a_retry_minutes_later_is_caught_at_the_close(tmp_path):
    result = run(tmp_path, "--fault", "late-retry", "-k", "lost_upload")
    assert "pass            events_of_a_release_and_of_a_lost_upload" in result.output
    assert (result.code, result.outcomes()["OUTCOME-1"]) == (1, "fail")


def test_list_names_everything_by_id(tmp_path):
    listing = json.loads(run(tmp_path, "--json", command=[*PAPERKNIFE, "list"]).output)
    ids = {name: [row["id"] for row in rows] for name, rows in listing.items()}
    assert list(ids) == ["requirements", "scenarios", "faults", "variants"]
    assert all(len(set(names)) == len(names) for names in ids.values())
    assert {name for fault in listing["faults"] for name in fault["breaks"]} <= set(ids["requirements"])


@pytest.mark.parametrize("workers", [1, 2])
def test_fail_fast_stops_at_the_first_violation_and_passes_nothing(tmp_path, workers):
    result = run(tmp_path, "--fault", "replay-accepted", "--profile", "core", "-x", "-n", workers)
    assert (result.code, set(result.outcomes().values())) == (1, {"fail", "inconclusive"})
    assert result.report["scenarios"][-1]["reason"] == "It was not run."
    assert ("--fail-fast" in result.output, "candidate's log" in result.output) == (True, False)


def test_fail_fast_goes_on_until_the_requirement_that_was_named_is_broken(tmp_path):
    result = run(tmp_path, "--fault", "replay-accepted", "-x", "-k", "rejected_after_approval or APPROVE-7")
    assert (result.code, result.report["problems"], result.outcomes()["APPROVE-7"]) == (1, [], "pass")


def test_fail_fast_lets_a_correct_broker_through_to_the_close(tmp_path):
    result = run(tmp_path, "--reference", "-x", "-k", "honest_release")
    assert (result.code, result.outcomes("scenarios")["closing"]) == (0, "pass")
