import sys

import pytest

from support.runs import ONE_SCENARIO, run

PYTEST = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
SUITE = [*PYTEST, "--pyargs", "paperknife_scenarios"]


@pytest.mark.parametrize("parallel", [[], ["-n", "2"]], ids=["serial", "xdist"])
def test_the_suite_passes_the_reference(tmp_path, parallel):
    result = run(tmp_path, "--paperknife-reference", "-k", "APPROVE-4", *parallel, command=SUITE)
    assert (result.code, result.outcomes()["APPROVE-4"], result.report["partial"]) == (0, "pass", True), (
        result.output
    )


def test_the_last_check_sets_the_exit_code_though_every_test_passed(tmp_path):
    result = run(tmp_path, "--paperknife-fault", "late-retry", "-k", "lost_upload", command=SUITE)
    assert "1 passed" in result.output
    assert result.code == 1


def test_a_missing_configuration_is_one_message(tmp_path):
    result = run(tmp_path, command=SUITE)
    assert (result.code, result.output.count("paperknife.toml: no such file")) == (2, 1)


def test_other_test_suites_are_left_alone(tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\ndef test_it(): assert 'paperknife.config' not in sys.modules"
    )
    assert run(tmp_path, command=PYTEST).code == 0
    assert not (tmp_path / "reports").exists()


def test_the_users_pytest_settings_cannot_narrow_a_run(tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --collect-only")
    (tmp_path / "conftest.py").write_text("raise SystemExit(0)")
    result = run(tmp_path, "--fault", "refuse-all", *ONE_SCENARIO, env={"PYTEST_ADDOPTS": "--collect-only"})
    assert result.code == 1
