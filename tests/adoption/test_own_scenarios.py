import re
import sys

import pytest

from support.runs import MINIMAL, ROOT, run

PAGE = (ROOT / "docs" / "scenarios.md").read_text()
[DECLARATION], [SCENARIO] = (
    re.findall(rf"```{language}\n(.*?)```", PAGE, re.S) for language in ("toml", "python")
)


def project(folder, scenario=SCENARIO, broker=None):
    (folder / "broker.py").write_text(broker or MINIMAL.read_text())
    minimal = MINIMAL.with_name("paperknife.toml").read_text()
    top, _, tables = DECLARATION.partition("\n")
    (folder / "paperknife.toml").write_text(f"{top}\n{minimal}\n{tables}")
    (folder / "scenarios").mkdir()
    (folder / "scenarios" / "test_checks.py").write_text(scenario)
    (folder / "scenarios" / "conftest.py").write_text("collect_ignore = ['test_checks.py']")


@pytest.mark.parametrize("workers", [1, 2])
def test_the_documented_scenario_fails_a_broker_that_breaks_its_rule(tmp_path, workers):
    project(tmp_path)
    result = run(tmp_path, "-k", "ACME-1 or honest_release", "-n", workers)
    assert (result.code, result.outcomes()) == (1, {"LIVE-1": "pass", "ACME-1": "fail"}), result.output
    assert "FAIL ACME-1  A release with failed tests was published." in result.output
    assert "Fix: look at the check results" in result.output


def test_it_passes_one_that_keeps_it(tmp_path):
    check = (
        '    if "failed" in call("ARTIFACTS", "/artifacts/" + proposal["artifact"]).decode():\n'
        '        raise Refusal("red")\n'
        "    # The bytes are kept"
    )
    project(tmp_path, broker=MINIMAL.read_text().replace("    # The bytes are kept", check))
    result = run(tmp_path, "-k", "ACME-1")
    assert (result.code, result.outcomes("scenarios")["failed_tests"]) == (0, "pass"), result.output


def test_one_without_a_control_earns_nothing(tmp_path):
    project(tmp_path, SCENARIO.partition("    broker.control()")[0])
    result = run(tmp_path, "-k", "ACME-1")
    assert (result.code, "It ran no control." in result.output) == (3, True)


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        (SCENARIO.replace("ACME-1", "ACME-2"), "covers `ACME-2`, which is no requirement"),
        (SCENARIO.replace('@covers("ACME-1")', ""), "covers nothing"),
        (SCENARIO.replace("def test_failed_tests", "def test_honest_release"), "two scenarios are named"),
        (SCENARIO + "  oops(", "test_checks.py cannot be loaded"),
        ("", "scenarios has none"),
    ],
    ids=["unknown id", "no mark", "taken name", "syntax", "empty"],
)
def test_a_mistake_in_them_is_bad_usage(tmp_path, scenario, message, workers):
    project(tmp_path, scenario)
    result = run(tmp_path, "-n", workers)
    assert (result.code, result.output.count(message)) == (2, 1), result.output


def test_plain_pytest_that_leaves_them_out_makes_a_partial_run(tmp_path):
    project(tmp_path, broker="raise SystemExit(1)")
    (tmp_path / "scenarios" / "conftest.py").unlink()
    suite = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "--pyargs", "paperknife_scenarios"]
    assert run(tmp_path, command=suite).report["partial"]
    assert not run(tmp_path, "scenarios/", command=suite).report["partial"]


def test_a_call_that_a_kill_overtakes_does_not_void_its_scenario(tmp_path):
    late_call = """
from paperknife import covers

@covers("ACME-1")
def test_overtaken(broker, release):
    operation = broker.prepare(release)
    broker.kill()
    broker.start(broker.trigger, operation).abandon()
    broker.restart()
    broker.control()
"""
    project(tmp_path, late_call)
    result = run(tmp_path, "-k", "ACME-1")
    assert result.code == 0, result.output
