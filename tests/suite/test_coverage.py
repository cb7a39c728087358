"""Every requirement is attacked, and has a faulty broker to show that the attack can fail."""

import json
import subprocess
import sys

import pytest

from paperknife.requirements import REQUIREMENTS
from support.runs import PAPERKNIFE, ROOT


@pytest.fixture(scope="module")
def listing():
    return json.loads(subprocess.check_output([*PAPERKNIFE, "list", "--json"]))


@pytest.mark.parametrize(("kind", "key"), [("scenarios", "requirements"), ("faults", "breaks")])
def test_each_requirement_has_one(listing, kind, key):
    assert {name for row in listing[kind] for name in row[key]} == set(REQUIREMENTS)


def test_there_are_enough_specimens_and_each_is_described(listing):
    assert len(listing["faults"]) >= 80
    assert len(listing["variants"]) >= 6
    assert [
        row["id"]
        for kind in ("scenarios", "faults", "variants")
        for row in listing[kind]
        if not row["description"]
    ] == []


def test_the_requirements_page_is_current():
    page = subprocess.check_output([sys.executable, ROOT / "scripts" / "requirements_page.py"])
    assert page == (ROOT / "docs" / "requirements.md").read_bytes(), "run `make docs`"


def test_the_harness_and_the_scenarios_name_no_specimen(listing):
    names = [row["id"] for row in listing["faults"]]
    sources = [path for part in ("harness", "scenarios", "fakes") for path in (ROOT / part).rglob("*.py")]
    assert [
        (path.name, name) for path in sources for text in [path.read_text()] for name in names if name in text
    ] == []
