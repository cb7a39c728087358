"""Deterministic policy: `policy.rego`, applied to resolved names and the caller's current grants."""

import json
import threading
from functools import lru_cache
from importlib.resources import files
from typing import Any, Literal, Protocol

from pydantic import BaseModel, ValidationError

from paperknife_reference.model import Action, Scope

RULES = files(__package__).joinpath("policy.rego").read_text()


class Ruling(BaseModel, frozen=True):
    effect: Literal["deny", "allow", "ask_judge", "ask_person"]
    reason: str


class Engine(Protocol):
    def evaluate(self, facts: dict[str, Any]) -> object:
        """The value of `data.release.ruling`, or None where it is undefined."""


class EmbeddedEngine:
    def __init__(self, rules: str = RULES) -> None:
        # Imported here, because a broker that asks an OPA server need not have it installed.
        import regopy

        self._interpreter = regopy.Interpreter()
        self._interpreter.add_module("policy.rego", rules)
        self._bundle = self._interpreter.build("ruling := data.release.ruling")
        self._lock = threading.Lock()
        # The rules are fixed and read nothing but their input, so equal facts get an equal ruling.
        self._evaluate = lru_cache(maxsize=1024)(self._query)

    def evaluate(self, facts: dict[str, Any]) -> object:
        # As JSON text, because regopy's own conversion cuts a string at a NUL.
        return self._evaluate(json.dumps(facts))

    def _query(self, facts: str) -> object:
        with self._lock:
            self._interpreter.set_input_term(facts)
            output = self._interpreter.query_bundle(self._bundle)
            return output[0].bindings.get("ruling") if output.ok() and len(output) else None


class Policy:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def rule(self, action: Action, scope: Scope) -> Ruling:
        try:
            return Ruling.model_validate(self.engine.evaluate(self.facts(action, scope)))
        except ValidationError:
            return Ruling(effect="deny", reason="the policy gave no ruling")

    def facts(self, action: Action, scope: Scope) -> dict[str, Any]:
        return {
            "action": action.model_dump(include={"operation", "registry", "package"}),
            "grants": [grant.model_dump() for grant in scope.grants],
        }
