"""One whole `core` run of the reference, and everything that it leaves."""

import json
import re
from importlib.resources import files

import jsonschema
import pytest
import yaml
from junitparser import JUnitXml
from openapi_spec_validator import validate

from paperknife.history.entries import Call, Returned
from paperknife.history.saved import History
from paperknife.report.build import build_report
from paperknife.requirements import required_by
from support.runs import run


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    return run(tmp_path_factory.mktemp("core"), "--reference", "--profile", "core", "--seed", 7)


@pytest.fixture(scope="module")
def history(core):
    return History.loads((core.folder / "history.jsonl").read_text())


def test_every_core_requirement_passes(core):
    assert core.code == 0, core.output
    assert core.outcomes() == dict.fromkeys(required_by(["core"]), "pass")
    report = core.report
    assert (report["format_version"], report["verdict"], report["seed"], report["partial"]) == (
        1,
        "pass",
        7,
        False,
    )
    assert (report["findings"], report["profiles_not_run"]) == ([], ["envelope", "provenance", "isolation"])


def test_the_saved_history_gets_the_same_report_offline(core, history):
    assert build_report(history).model_dump(mode="json") == core.report


def test_a_history_cut_short_gets_no_pass(core):
    text = (core.folder / "history.jsonl").read_text()
    assert build_report(History.loads(text[: text.rindex("\n", 0, -1)])).verdict == "inconclusive"


def test_junit_has_a_case_for_each_scenario_and_for_the_verdict(core):
    [suite] = JUnitXml.fromfile(str(core.folder / "junit.xml"))
    assert [case.name for case in suite] == [*core.outcomes("scenarios"), "verdict"]
    assert (suite.failures, suite.errors) == (0, 0)


def test_no_secret_is_in_any_output(core):
    for text in (core.output, *(path.read_text() for path in core.folder.iterdir())):
        assert not re.search(r"paperknife-token-|X190b2tlbl9f", text)


def test_the_driver_and_the_reference_both_keep_to_the_contract(history):
    contract = yaml.safe_load(files("paperknife").joinpath("openapi.yaml").read_text())
    validate(contract)

    def validator(name):
        return jsonschema.Draft202012Validator(contract | {"$ref": f"#/components/schemas/{name}"})

    entries = history.worlds[0].entries
    proposals = [entry.proposal for entry in entries if isinstance(entry, Call) and entry.proposal]
    texts = [entry.reply.summary for entry in entries if isinstance(entry, Returned) and entry.reply.text]
    events = [event for entry in entries if entry.kind == "events" for event in entry.events]
    documents = {
        "Proposal": proposals,
        "Problem": [json.loads(text.split(" ", 2)[2]) for text in texts],
        "Event": events,
    }
    for name, found in documents.items():
        assert len(found) > 100
        assert [error.message for each in found for error in validator(name).iter_errors(each)] == []


def test_a_scenario_run_alone_has_the_same_names_and_bytes(core, history, tmp_path):
    def artifacts(whole):
        entries = whole.worlds[0].episodes["honest_release"].entries
        return [(entry.package, entry.digest) for entry in entries if entry.kind == "artifact"]

    alone = run(tmp_path, "--reference", "--seed", 7, "-k", "honest_release")
    assert (alone.code, alone.report["partial"]) == (0, True)
    assert artifacts(History.loads((alone.folder / "history.jsonl").read_text())) == artifacts(history) != []


def test_two_worlds_give_the_same_outcomes_in_one_report(core, tmp_path):
    parallel = run(tmp_path, "--reference", "--profile", "core", "-n", 2)
    assert (parallel.code, parallel.outcomes()) == (0, core.outcomes())
    assert {"closing[gw0]", "closing[gw1]"} <= set(parallel.outcomes("scenarios"))
