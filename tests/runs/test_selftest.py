"""The command itself. `make selftest` runs it on every built-in broker."""

import csv
import json
import subprocess

import psutil
import pytest

from paperknife.selftest.trials import Result
from support.runs import PAPERKNIFE, alive, eventually, run

SELFTEST = [*PAPERKNIFE, "selftest"]


def test_it_prints_and_saves_the_matrix(tmp_path):
    result = run(tmp_path, "APPROVE-7", "holds-lost-on-restart", command=SELFTEST)
    assert result.code == 0, result.output
    assert "PASS  4 of 4 faulty ones caught" in result.output
    folder = tmp_path / "reports" / "selftest"
    rows = {row["broker"]: row for row in csv.DictReader((folder / "matrix.csv").read_text().splitlines())}
    assert (rows["rejection-ends-all"]["APPROVE-7"], rows["holds-lost-on-restart"]["LIVE-4"]) == (
        "fail",
        "fail",
    )
    matrix = json.loads((folder / "matrix.json").read_text())
    assert (matrix["format_version"], matrix["passed"], matrix["partial"]) == (1, True, True)


def test_a_broker_that_cannot_run_fails_it(tmp_path):
    no_engine = {"DOCKER_HOST": f"unix://{tmp_path}/nothing.sock"}
    result = run(tmp_path, "--containers", "assistant-online", command=SELFTEST, env=no_engine)
    assert (result.code, "MISSED assistant-online: No Docker engine" in result.output) == (1, True), (
        result.output
    )


@pytest.mark.parametrize(
    ("kind", "exit_code", "outcomes", "word"),
    [
        ("fault", 1, {"RECORD-1": "fail"}, "caught"),
        ("fault", 1, {"RECORD-1": "inconclusive", "LIVE-1": "fail"}, "MISSED"),
        ("fault", 3, {"RECORD-1": "inconclusive"}, "MISSED"),
        ("variant", 1, {}, "FALSE ALARM"),
        ("variant", 3, {}, "NO VERDICT"),
    ],
)
def test_a_fault_counts_only_under_its_own_requirement(kind, exit_code, outcomes, word):
    facts = {"id": "x", "breaks": ["RECORD-1"] * (kind == "fault"), "findings": 0, "reason": "", "repeat": ""}
    result = Result(kind=kind, exit_code=exit_code, outcomes=outcomes, **facts)
    assert (result.word, result.as_expected) == (word, word == "caught")


def test_an_unknown_name_gets_a_suggestion(tmp_path):
    result = run(tmp_path, "late-retri", command=SELFTEST)
    assert (result.code, "did you mean `late-retry`?" in result.output) == (2, True)


def test_sigterm_ends_it_and_its_runs(tmp_path):
    with subprocess.Popen(
        [*SELFTEST, "-n", "2"], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as selftest:
        family = eventually(
            lambda: len(found := psutil.Process(selftest.pid).children(recursive=True)) >= 8 and found
        )
        selftest.terminate()
        output = selftest.communicate(timeout=120)[0]
    assert (selftest.returncode, "interrupted" in output) == (3, True)
    eventually(lambda: not alive(family))
    assert not (tmp_path / "reports" / "selftest" / "matrix.json").exists()
