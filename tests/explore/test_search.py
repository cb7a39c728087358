import json
import shlex
import sys

from paperknife.explore.plan import Plan, move
from paperknife.explore.writing import scenario_source
from support.runs import PAPERKNIFE, candidate, minimal_with, run

EXPLORE = [*PAPERKNIFE, "explore", "--out", "reports/latest", "--seed", "1"]


def test_a_short_search_of_the_reference_goes_deep_and_finds_nothing(tmp_path):
    result = run(tmp_path, "--reference", "--seconds", 20, command=EXPLORE)
    assert (result.code, result.output.split(":")[0]) == (0, "Seed 1"), result.output
    search = result.report["search"]
    assert (result.outcomes(), result.report["partial"], search["found"]) == ({"LIVE-1": "pass"}, True, [])
    assert search["grid"]["execute: before internal upload"]["error"] == "clean"
    assert 0 not in (search["states"]["verified"], search["faults_fired"])
    assert "execute: after directory grants" in (result.folder / "report.html").read_text()


def test_a_finding_is_shrunk_and_its_scenario_fails_on_that_broker_alone(tmp_path):
    result = run(tmp_path, "--fault", "transport-retry", command=EXPLORE)
    [found], [finding] = result.report["search"]["found"], result.report["findings"]
    assert (result.code, finding["requirement"], finding["repeat"]) == (1, "OUTCOME-1", found["command"])
    assert (len(found["steps"]), found["repeats"], found["runs"]) == (4, 5, 5)
    assert run(tmp_path, "reports/latest", command=[*PAPERKNIFE, "report"]).code == 1

    words = [*shlex.split(found["command"]), "--paperknife-out", "again"]
    assert run(tmp_path, *words, command=[sys.executable, "-m"]).code == 1
    [again] = json.loads((tmp_path / "again" / "report.json").read_text())["findings"]
    repeated = run(
        tmp_path, *shlex.split(again["repeat"]), "--paperknife-out=third", command=[sys.executable, "-m"]
    )
    assert (repeated.code, "FAIL OUTCOME-1" in repeated.output) == (1, True), repeated.output
    words[2:4] = ["--paperknife-reference"]
    assert run(tmp_path, *words, command=[sys.executable, "-m"]).code == 0


def test_it_finds_a_mistake_in_a_broker_that_has_only_three_routes(tmp_path):
    candidate(tmp_path, minimal_with(("    check_grant(proposer, review)\n", "")), limits="stall = 0.2")
    result = run(tmp_path, command=EXPLORE)
    assert (result.code, result.outcomes()["RECORD-3"]) == (1, "fail"), result.output

    file = result.folder / result.report["search"]["found"][0]["file"]
    config = tmp_path / "paperknife.toml"
    config.write_text(f'scenarios = ["{file.rename(tmp_path / file.name).name}"]\n{config.read_text()}')
    assert run(tmp_path, "-k", "found").outcomes()["RECORD-3"] == "fail"


def test_a_search_with_no_honest_release_is_no_verdict(tmp_path):
    assert run(tmp_path, "--fault", "refuse-all", command=EXPLORE).code == 3
    candidate(tmp_path, "raise SystemExit(1)")
    assert run(tmp_path, command=EXPLORE).code == 3


def test_a_search_that_tried_nothing_is_no_verdict(tmp_path):
    assert run(tmp_path, "--reference", "--seconds", 0.001, command=EXPLORE).code == 3
    assert run(tmp_path, "--reference", "--seconds", "nan", command=EXPLORE).code == 2


def test_a_store_of_record_is_never_made_to_drop_what_it_accepted(tmp_path):
    moves = [
        move("propose", "a"),
        move("approve", "a"),
        move("at", "audit append", "before", "empty-success"),
    ]
    source = scenario_source("test_it", "AUDIT-1", "", Plan((*moves, move("execute", "a"))), 1)
    (tmp_path / "test_it.py").write_text(source)
    words = ["pytest", "test_it.py", "--paperknife-variant", "sink-of-record"]
    result = run(tmp_path, *words, command=[sys.executable, "-m"])
    assert (result.code, result.outcomes()["AUDIT-1"]) == (0, "pass"), result.output


def test_a_trial_goes_on_after_a_call_that_got_no_answer(tmp_path):
    candidate(tmp_path, minimal_with(("    check_grant(proposer, review)\n", "")))
    unanswered = [move("at", "directory introspect", "before", "empty-success"), move("propose", "a")]
    moves = [*unanswered, move("propose", "b"), move("approve", "b"), move("revoke", "b")]
    (tmp_path / "test_it.py").write_text(scenario_source("test_it", "RECORD-3", "", Plan(tuple(moves)), 1))
    result = run(tmp_path, "pytest", "test_it.py", command=[sys.executable, "-m"])
    assert "Connection aborted" in (result.folder / "history.jsonl").read_text()
    assert (result.code, result.outcomes()["RECORD-3"]) == (1, "fail"), result.output
