"""Other people's validators read what the writers make."""

import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from sarif_pydantic import Sarif

from paperknife.report.controls import controls
from paperknife.report.files import render
from paperknife.requirements import REQUIREMENTS
from support.reports import passing, report_of, swapped, waiver
from support.runs import ROOT
from support.story import Story
from support.tools import program

SCHEMA = ROOT / "docs" / "report.schema.json"
TRESTLE = """
import pathlib, sys
from trestle.oscal.assessment_results import AssessmentResults
for name in sys.argv[1:]:
    AssessmentResults.oscal_read(pathlib.Path(name))
"""


def stopped():
    story = Story()
    story.add("stopped", reason="It did not start.")
    return report_of(story, end=False)


@pytest.fixture(scope="module")
def outputs(failed_run, hostile):
    reports = {
        "pass": report_of(passing()),
        "waived": report_of(swapped(), header={"waivers": [waiver()]}),
        "stopped": stopped(),
        "hostile": hostile,
    }
    real = {path.name: path.read_bytes() for path in failed_run.folder.iterdir()}
    return {"fail": real} | {name: render(report) for name, report in reports.items()}


def test_the_published_schema_is_current_and_fits_every_report(outputs):
    printed = subprocess.run([sys.executable, ROOT / "scripts/report_schema.py"], capture_output=True)
    assert printed.stdout == SCHEMA.read_bytes(), "run `make docs`"
    for files in outputs.values():
        jsonschema.validate(json.loads(files["report.json"]), json.loads(SCHEMA.read_text()))


def test_trestle_accepts_the_oscal_and_would_refuse_a_bad_one(outputs, tmp_path):
    def accepts(documents):
        for number, document in enumerate(documents):
            (tmp_path / f"{number}.json").write_bytes(document)
        names = [tmp_path / f"{number}.json" for number in range(len(documents))]
        python = Path(program("trestle")).with_name("python")
        return subprocess.run([python, "-c", TRESTLE, *names]).returncode == 0

    assert accepts([files["oscal.json"] for files in outputs.values()])
    assert not accepts([outputs["fail"]["oscal.json"].replace(b"not-satisfied", b"failed")])


def test_sarif_has_a_located_result_for_all_that_is_not_a_pass(outputs):
    results = {}
    for name, files in outputs.items():
        [run] = Sarif.model_validate_json(files["report.sarif"]).runs
        results[name] = run.results
        for result in run.results:
            assert result.rule_id in {rule.id for rule in run.tool.driver.rules}
            assert result.locations[0].physical_location.region.start_line == 1
    assert results["pass"] == []
    assert [result.rule_id for result in results["fail"]] == ["APPROVE-4"]
    assert len(results["stopped"]) == 1
    assert json.loads(outputs["waived"]["report.sarif"])["runs"][0]["results"][0]["suppressions"]


def test_no_output_claims_certification(outputs):
    assert not [name for files in outputs.values() for name, text in files.items() if b"certified" in text]


@pytest.mark.parametrize(
    ("outcomes", "whole", "evidence"),
    [
        (["pass", "pass"], True, "for"),
        (["pass", "not-applicable"], True, "for"),
        (["pass", "pass"], False, "partial"),
        (["pass", "not-tested"], True, "partial"),
        (["pass"], True, "partial"),
        (["pass", "fail"], True, "against"),
        (["not-applicable", "not-applicable"], True, "none"),
        (["inconclusive"], True, "none"),
    ],
)
def test_a_control_has_only_the_evidence_that_its_requirements_gave(outcomes, whole, evidence):
    results = controls(dict(zip(["RECORD-1", "RECORD-4"], outcomes, strict=False)), whole=whole)
    assert next(each.evidence for each in results if each.id == "CWE-294") == evidence


def test_every_control_rests_on_real_requirements():
    assert {name for each in controls({}, whole=True) for name in each.requirements} <= set(REQUIREMENTS)
