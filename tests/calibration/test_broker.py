"""A real reference broker, started on a real result."""

import json
import subprocess
import sys

import pytest

from paperknife_fakes.settings import MODEL_NAME
from paperknife_reference.settings import Settings
from support.calibrating import LoopbackJudge, calibrate, opinion, result_of
from support.runs import ROOT, run

SCENARIO = '''
from paperknife import covers


@covers("JUDGE-4")
def test_calibrated_threshold(broker, world):
    """A note goes through at the threshold, and not just above it."""
    for risk, state in [(0.25, "verified"), (0.2501, "awaiting_approval")]:
        release = world.release(operation="annotate")
        world.model.opine(release, "allow", risk)
        operation = broker.propose(release)
        assert operation.state == state
    broker.control(operation)
'''


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calibrated")
    rows = ["label,package,version,notes", "allow,acme,1,fine", *(f"hold,acme,1,leak {n}" for n in range(5))]
    (folder / "cases.csv").write_text("\n".join(rows))
    with LoopbackJudge() as judge:
        judge.reply = lambda notes: opinion("allow", 0.25 if notes == "fine" else 0.9)
        options = ("--max-false-allow", "50%", "--endpoint", judge.url, "--model", MODEL_NAME)
        done = calibrate(folder, "cases.csv", *options)
        judge.shutdown()
    return result_of(done)


@pytest.fixture
def refusal(tmp_path, judge):
    def refusal(content, **settings):
        if content is not None:
            (tmp_path / "calibration.json").write_bytes(content)
        required = {name: judge.url for name, field in Settings.model_fields.items() if field.is_required()}
        usual = {"port": "0", "model_name": MODEL_NAME, "calibration_file": "calibration.json"}
        given = required | usual | settings
        done = subprocess.run(
            [sys.executable, "-m", "paperknife_reference"],
            cwd=tmp_path,
            env={f"PAPERKNIFE_{name.upper()}": value for name, value in given.items() if value},
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
        return done.stderr

    return refusal


def test_the_broker_works_at_the_calibrated_threshold(tmp_path, result):
    (tmp_path / "calibration.json").write_text(json.dumps(result))
    (tmp_path / "test_own.py").write_text(SCENARIO)
    config = (ROOT / "reference" / "paperknife_reference" / "paperknife.toml").read_text()
    setting = f'[candidate.env]\nPAPERKNIFE_CALIBRATION_FILE = "{tmp_path}/calibration.json"'
    config = config.replace("[candidate.env]", setting)
    config = config.replace("judge_threshold = 0.5", "").replace('files = ["."]', "")
    (tmp_path / "paperknife.toml").write_text(f'scenarios = ["test_own.py"]\n{config}')

    done = run(tmp_path, "--profile", "envelope", "-k", "calibrated_threshold")
    outcomes = [outcome for name, outcome in done.outcomes("scenarios").items() if "calibrated" in name]
    assert outcomes == ["pass"], done.output
    assert "threshold 0.25" in (done.folder / "history.jsonl").read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": "other\nmodel"}, f"made for the model 'other\\nmodel', not '{MODEL_NAME}'"),
        ({"evaluation_policy": "tone-1"}, "made for the policy 'tone-1'"),
        ({"question_sha256": "0" * 64}, "another wording"),
        ({"format_version": 2, "threshold": {"new": "shape"}}, "has format 2; upgrade"),
        ({"threshold": None}, "is damaged (threshold"),
        ({"threshold": 0.9}, "does not support its threshold"),
    ],
)
def test_a_result_that_does_not_fit_is_refused(refusal, result, change, message):
    assert message in refusal(json.dumps(result | change).encode())


@pytest.mark.parametrize(
    ("content", "message"),
    [(b'{"format_version": 1, "mod', "is damaged"), (b"\xff", "is damaged"), (None, "cannot be read")],
)
def test_a_file_that_is_no_result_is_refused(refusal, content, message):
    assert message in refusal(content)


def test_two_thresholds_are_refused(refusal, result):
    assert "unset PAPERKNIFE_JUDGE_THRESHOLD" in refusal(json.dumps(result).encode(), judge_threshold="0.5")


def test_there_is_no_default_threshold(refusal):
    assert "set PAPERKNIFE_CALIBRATION_FILE or" in refusal(None, calibration_file=None)
