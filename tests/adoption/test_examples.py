"""Each example gets the result that docs/examples.md gives it."""

import re

import pytest

from support.runs import ROOT, run
from support.tools import program

EXAMPLES = ROOT / "examples"
TABLE = re.findall(
    r"^\| \[(\S+\.toml)]\S+ \|[^|]+\| (pass|fail) \|([^|]*)\|$", (ROOT / "docs/examples.md").read_text(), re.M
)


def test_the_table_has_every_example():
    assert {name for name, _, _ in TABLE} == {
        str(path.relative_to(EXAMPLES)) for path in EXAMPLES.glob("*/*.toml")
    }


@pytest.mark.parametrize(("name", "verdict", "broken"), TABLE, ids=[row[0] for row in TABLE])
def test_the_result_is_the_tables(tmp_path, name, verdict, broken):
    if name.startswith("node/"):
        program("node")
    result = run(tmp_path, "-c", EXAMPLES / name)
    failed = [requirement for requirement, outcome in result.outcomes().items() if outcome == "fail"]
    assert (result.report["verdict"], failed) == (verdict, broken.split()), result.output


@pytest.mark.parametrize("framework", ["langgraph", "pydantic-ai"])
@pytest.mark.parametrize(("guard", "outcome"), [("plain", "fail"), ("hardened", "pass")])
def test_only_the_hardened_guard_survives_a_kill(tmp_path, framework, guard, outcome):
    config = EXAMPLES / f"{framework}-{guard}" / "paperknife.toml"
    result = run(tmp_path, "-c", config, "--profile", "envelope", "-k", "killed_at_each_call")
    assert result.outcomes()["OUTCOME-7"] == outcome, result.output
