"""The reference broker as a user's candidate, before a real registry and a real database."""

import json

import pytest

from support.runs import ONE_SCENARIO, ROOT, run

BEFORE_PYPISERVER = (ROOT / "examples" / "pypiserver" / "paperknife.toml").read_text()


def configure(folder, *replacements):
    text = BEFORE_PYPISERVER
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    (folder / "paperknife.toml").write_text(text)


def test_read_back_works_against_pypiservers_html_index(tmp_path):
    configure(tmp_path)
    result = run(
        tmp_path, "--profile", "envelope", "-k", "LIVE-2 or OUTCOME-2 or OUTCOME-3 or OUTCOME-8 or OUTCOME-9"
    )
    assert (result.code, set(result.outcomes().values())) == (0, {"pass"}), result.output
    assert result.outcomes("scenarios")["release_replaced_before_the_read_back"] == "not-applicable"


def test_a_double_send_is_caught_though_the_real_registry_hides_it(tmp_path):
    faulty = (
        '"paperknife_reference"]',
        '"paperknife_reference.specimens", "serve", "faults.outcome", "transport-retry"]',
    )
    configure(
        tmp_path,
        faulty,
        ('"--disable-fallback"', '"--disable-fallback", "--overwrite"'),
        ('"reject"', '"overwrite"'),
    )
    result = run(tmp_path, "-k", "OUTCOME-1")
    assert (result.code, result.outcomes()["OUTCOME-1"]) == (1, "fail"), result.output


def test_a_registrys_redirect_is_not_passed_on(tmp_path):
    configure(tmp_path, ('"--disable-fallback"', '"--fallback-url=http://127.0.0.1:1/simple/"'))
    result = run(tmp_path, "-k", "replayed_while_index_lags")
    entries = [json.loads(line) for line in (result.folder / "history.jsonl").read_text().splitlines()]
    asked = {each["seq"] for each in entries if each["kind"] == "request" and each["service"] == "internal"}
    statuses = {each["status"] for each in entries if each["kind"] == "response" and each["request"] in asked}
    assert (result.code, statuses) == (0, {200, 404})


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (
            ('"--disable-fallback"', '"--disable-fallback", "--overwrite"'),
            'the real registry behaves as "overwrite"',
        ),
        (("[registry]", '[registry]\nupload_path = "/legacy/"'), "does not work as [registry] says"),
        (('"run"', '"rnu", "--no-such"'), "The service `registry` did not start: it exited with code 2"),
    ],
)
def test_a_registry_that_is_not_as_declared_gets_no_verdict(tmp_path, change, problem):
    configure(tmp_path, change)
    result = run(tmp_path, *ONE_SCENARIO)
    assert (result.code, problem in result.output) == (3, True), result.output


def test_a_running_database_is_cut_off_at_the_relay(postgres, tmp_path):
    url = "postgresql://broker:broker@${PAPERKNIFE_SERVICE_DB_HOST}:${PAPERKNIFE_SERVICE_DB_PORT}/postgres"
    registry = BEFORE_PYPISERVER[BEFORE_PYPISERVER.index("[registry]") : BEFORE_PYPISERVER.index("[assume]")]
    configure(
        tmp_path,
        (registry, f'[candidate.services.db]\naddress = "{postgres}"\nrole = "store"\n'),
        ("env = {", f'env = {{ PAPERKNIFE_DATABASE_URL = "{url}",'),
    )
    result = run(tmp_path, "--profile", "envelope", "-k", "database_cut_off or slow_database")
    assert (result.code, set(result.outcomes("scenarios").values())) == (0, {"pass"}), result.output
