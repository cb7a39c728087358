import re

import pytest

from paperknife.candidate_options import Options, make_job
from support.library import SQL_TIME, library
from support.runs import PAPERKNIFE, candidate, minimal_with, run

DOCTOR, INIT = [*PAPERKNIFE, "doctor"], [*PAPERKNIFE, "init"]


def conditions(result):
    return {
        name: condition
        for condition, name in re.findall(r"^  (working|broken|absent) +(\S+)", result.output, re.M)
    }


@pytest.mark.parametrize("kind", ["service", "contract", "library"])
def test_what_init_writes_is_valid_and_doctor_names_the_first_thing_to_fill_in(tmp_path, kind):
    assert run(tmp_path, "a b", "--kind", kind, command=INIT).code == 0
    assert make_job(Options(config=tmp_path / "a b" / "paperknife.toml")).profiles == ["core"]
    if kind == "service":
        (tmp_path / "a b" / "broker.py").write_text(minimal_with())
    result = run(tmp_path / "a b", command=DOCTOR)
    expected = "can't open file" if kind == "contract" else "implement or correct the driver's `propose`"
    assert (result.code, expected in result.output) == (3, True), result.output


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "driver.py").write_text("mine")
    assert run(tmp_path, command=INIT).code == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_every_capability_of_the_reference_works(tmp_path):
    result = run(tmp_path, "--reference", command=DOCTOR)
    lacking = {name for name, condition in conditions(result).items() if condition != "working"}
    assert (result.code, lacking) == (0, {"own-store", "own-policy", "deployment"}), result.output


def test_an_absent_capability_is_shown_with_what_it_would_unlock(tmp_path):
    candidate(tmp_path, minimal_with())
    result = run(tmp_path, command=DOCTOR)
    assert (result.code, conditions(result)["revoke"], conditions(result)["events"]) == (
        0,
        "working",
        "absent",
    )
    assert re.search(r"absent +events .*\n +Unlocks or deepens: .*AUDIT-2", result.output)


@pytest.mark.parametrize(
    ("old", "new", "step", "advice"),
    [
        ("setting('DIRECTORY_TOKEN')", "'wrong'", "propose", "send $PAPERKNIFE_DIRECTORY_TOKEN"),
        ('"release_manager" not in', '"admin" not in', "decide", "the role `release_manager`"),
        ('"/legacy/"', '"/legacy"', "upload", "with the last slash"),
        ("setting('INTERNAL_TOKEN')", "setting('PUBLIC_TOKEN')", "upload", "send $PAPERKNIFE_INTERNAL_TOKEN"),
        ('"filetype": "bdist_wheel"', '"type": "bdist_wheel"', "upload", "Missing fields: filetype"),
        ("        upload(review, content)", "        pass", "upload", "not publishing somewhere real"),
        ('"id": row[0], ', "", "propose", "has no `id`"),
    ],
)
def test_it_says_which_step_broke_and_what_to_change(tmp_path, old, new, step, advice):
    candidate(tmp_path, minimal_with((old, new)), limits="call = 1")
    result = run(tmp_path, command=DOCTOR)
    assert (result.code, re.findall(r"BROKE +(\S+)", result.output)) == (3, [step]), result.output
    assert advice in result.output


def test_what_is_declared_and_does_not_work_is_broken(tmp_path):
    keeps_grants = ("REPLACE INTO", "INSERT OR IGNORE INTO")
    library(
        tmp_path, keeps_grants, now=SQL_TIME, assume='retry_horizon = 9\nclock = "world"\nhold_lifetime = 60'
    )
    result = run(tmp_path, command=DOCTOR)
    broken = {name for name, condition in conditions(result).items() if condition == "broken"}
    assert (result.code, broken) == (3, {"revoke", "clock", "hold-lifetime"}), result.output
