"""How a scenario says what it covers and what it needs."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import cast

import pytest

from paperknife.assistants.config import VALUES
from paperknife.assistants.driver import OPTIONAL_METHODS
from paperknife.errors import NotApplicable, NotTested
from paperknife_fakes.rules import Duplicates

CAPABILITIES = {
    "revoke": "a way to revoke: grant look-ups at the world's directory, or a driver's `revoke`",
    "grants": "grants that the harness can set: in the world's directory, or by a driver's `put_account`",
    "identity": "accounts that the harness can end: in the world's directory, or by a driver's `put_account`",
    "revisions": "policy revisions: from the world's directory, or by a driver's `revise_policy`",
    "directory": "grant look-ups at the world's directory (or `grant-lookup` in assume.absent)",
    "introspection": "token look-ups at the world's directory (or `token-lookup` in assume.absent)",
    "hold-lifetime": "assume.hold_lifetime",
    "approval-lifetime": "assume.approval_lifetime",
    "retention": "assume.retention",
    "threshold": "assume.judge_threshold",
    "broader-credential": "a broader credential to leave alone: world.tokens.internal-admin",
    "status": "a status call",
    "states": "a status or a reconcile call",
    "reconcile": "a reconcile call",
    "events": "events, from an `events` call or in the audit sink",
    "sink": "the audit sink as the store of record",
    "raw": "a driver that can send raw requests",
    "restart": "a candidate that the harness can kill and start",
    "second-worker": "a second worker",
    "own-store": 'a side service with role = "store"',
    "own-policy": 'a side service with role = "policy"',
    "deployment": "containers, and a [deployment] table that names the candidate's own Compose file",
    "gap": "a separate `execute` after the approval",
    "background": "dispatch in the background",
    "judge": "a judge",
    "read": "the `read` operation",
    "annotate": "the `annotate` operation",
    "record": "a record that the caller holds",
    "grant-lookup": "a remote grant look-up",
    "token-lookup": "a remote check of tokens",
    "assistant": "an [assistant] table, and the process runtime",
    **{method: f"the assistant's `{method}`" for method in OPTIONAL_METHODS},
    **{f"{role}-tool": f"assistant.tools.{role}" for role in VALUES},
    "files": "an assistant that keeps files",
    "request-ids": "a `request` id in the answer to each turn",
    "held-write": "assistant.tools.propose_annotate or propose_write_file",
    "visible-taint": "`labels`, or an assistant that treats a clean turn and a tainted one differently",
}


def covers(*requirements: str) -> pytest.MarkDecorator:
    """Makes a test a scenario. A failed assertion is charged to the first requirement."""
    return pytest.mark.covers(*requirements)


def needs(*capabilities: str) -> pytest.MarkDecorator:
    """Without these, the scenario is `not-tested`, and so is its requirement."""
    _check(capabilities, CAPABILITIES)
    return pytest.mark.needs(*capabilities)


def only_with(*capabilities: str) -> pytest.MarkDecorator:
    """Without these there is nothing to attack, and the requirement rests on its other scenarios."""
    _check(capabilities, CAPABILITIES)
    return pytest.mark.only_with(*capabilities)


def duplicates(mode: Duplicates) -> pytest.MarkDecorator:
    """Gives the scenario's packages this duplicate mode. It runs only if the configuration lists the mode."""
    return pytest.mark.duplicates(mode)


@dataclass(frozen=True)
class Scenario:
    id: str
    requirements: list[str]
    description: str = ""
    theme: str = ""
    needs: tuple[str, ...] = ()
    only_with: tuple[str, ...] = ()
    duplicates: Duplicates | None = None

    def check_runnable(self, capabilities: Collection[str], modes: Collection[Duplicates]) -> None:
        if self.duplicates and self.duplicates not in modes:
            raise NotApplicable(f"assume.duplicates does not list `{self.duplicates}`.")
        if "assistant" in self.needs and "assistant" not in capabilities:
            raise NotTested(f"It needs {CAPABILITIES['assistant']}.")
        for name in self.only_with:
            if name not in capabilities:
                raise NotApplicable(f"It applies only with {CAPABILITIES[name]}.")
        for name in self.needs:
            if name not in capabilities:
                raise NotTested(f"It needs {CAPABILITIES[name]}.")


def scenario_of(item: pytest.Item) -> Scenario | None:
    marks = list(item.iter_markers())

    def arguments(marker: str) -> tuple[str, ...]:
        return tuple(argument for mark in marks if mark.name == marker for argument in mark.args)

    if not isinstance(item, pytest.Function) or not arguments("covers"):
        return None
    return Scenario(
        id=item.name.removeprefix("test_"),
        requirements=list(arguments("covers")),
        description=" ".join((item.function.__doc__ or "").split()),
        theme=item.path.stem.removeprefix("test_"),
        needs=arguments("needs"),
        only_with=arguments("only_with"),
        duplicates=cast(Duplicates | None, next(iter(arguments("duplicates")), None)),
    )


def _check(names: Collection[str], known: Collection[str]) -> None:
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"unknown: {', '.join(unknown)}; choose from {', '.join(known)}")
