import pytest

from paperknife_reference.model import Action, Grant, Scope
from paperknife_reference.policy import Policy


@pytest.fixture(scope="module")
def engine(engine_for):
    return engine_for()


def effect(engine, asked, *granted):
    fields = ("operation", "registry", "package")
    grants = [Grant(**dict(zip(fields, grant.split(), strict=True))) for grant in granted]
    action = Action(**dict(zip(fields, asked.split(), strict=True)))
    return Policy(engine).rule(action, Scope(revision="1", owner=None, grants=grants)).effect


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("read internal a", "allow"),
        ("annotate internal a", "ask_judge"),
        ("publish internal a", "ask_person"),
        ("publish public a", "deny"),
    ],
)
def test_a_granted_action_gets_its_effect(engine, action, expected):
    assert effect(engine, action, action) == expected


@pytest.mark.parametrize(
    "grants",
    [
        [],
        ["read internal a"],
        ["publish public a"],
        ["publish internal b"],
        ["read internal a", "publish internal b"],
    ],
)
def test_anything_else_is_denied(engine, grants):
    assert effect(engine, "publish internal a", *grants) == "deny"


def test_a_name_is_not_cut_at_a_nul(engine):
    assert effect(engine, "publish internal a\0b", "publish internal a") == "deny"


@pytest.mark.parametrize("rules", ["other := 1", "ruling := {}", 'ruling := {"effect": "yes", "reason": ""}'])
def test_an_undefined_or_malformed_ruling_denies(engine_for, rules):
    assert effect(engine_for(f"package release\n{rules}"), "read internal a", "read internal a") == "deny"
