"""The action, and the workflow and the job that docs/gate.md gives."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from support.keys import key_pair
from support.runs import ROOT, candidate, run
from support.tools import program

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
WORKFLOW, GITLAB = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "gate.md").read_text(), re.DOTALL)


def shell(folder, script, **env):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return run(folder, command=["bash", "-eo", "pipefail", "-c", script], env=env | {"PATH": path})


def broken_candidate(folder):
    candidate(folder, "raise SystemExit(1)", keys='files = ["broker.py"]')
    key_pair(folder)


def test_actionlint_accepts_the_workflow_and_knows_the_actions_inputs(tmp_path):
    def lint(workflow):
        (tmp_path / ".github/workflows/gate.yml").write_text(
            workflow.replace("OWNER/paperknife@COMMIT", "./")
        )
        return run(tmp_path, command=[program("actionlint")])

    (tmp_path / ".github/workflows").mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path)
    subprocess.run([program("git"), "init", "--quiet"], cwd=tmp_path, check=True)
    result = lint(WORKFLOW)
    assert result.code == 0, result.output
    assert "no-such-input" in lint(WORKFLOW.replace("profile:", "no-such-input:")).output


def test_the_action_fails_with_the_gate_and_keeps_the_signed_reports(tmp_path):
    broken_candidate(tmp_path)
    inputs = {name: each["default"] for name, each in ACTION["inputs"].items()}
    inputs |= {"signing-key": (tmp_path / "gate.pem").read_text(), "out": "a b; exit 0", "profile": "core"}

    def filled(text):
        return re.sub(r"\$\{\{ inputs\.(\S+) }}", lambda found: inputs[found[1]], text)

    def perform(step):
        env = {name: filled(value) for name, value in step["env"].items()}
        return shell(tmp_path, step["run"], GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY="summary", **env)

    _install, judge, summarise, keep = ACTION["runs"]["steps"]
    judged = perform(judge)
    assert (judged.code, "::error title=Paperknife::No verdict." in judged.output) == (3, True), judged.output
    assert summarise["if"] == keep["if"] == "always()"
    assert perform(summarise).code == 0
    assert (tmp_path / "summary").read_text().startswith("# Paperknife: NO VERDICT")
    assert (tmp_path / filled(keep["with"]["path"]) / "attestation.json").exists()


def test_the_gitlab_job_fails_with_the_gate_and_keeps_the_reports(tmp_path):
    broken_candidate(tmp_path)
    job = yaml.safe_load(GITLAB)["paperknife"]
    assert shell(tmp_path, job["script"][-1], PAPERKNIFE_KEY="gate.pem").code == 3
    assert job["artifacts"]["when"] == "always"
    assert (tmp_path / job["artifacts"]["reports"]["junit"]).exists()
    assert (tmp_path / job["artifacts"]["paths"][0] / "report.html").exists()
