"""An OPA server that has loaded `policy.rego`."""

from typing import Any

from pydantic import BaseModel

from paperknife_reference.adapters.remote import Remote


class _Answer(BaseModel):
    result: Any = None
    """Absent, with status 200, where the rule is undefined."""


class OpaEngine(Remote):
    name = "policy engine"

    def evaluate(self, facts: dict[str, Any]) -> object:
        return self.parse(
            self.request("POST", "/v1/data/release/ruling", json={"input": facts}), _Answer
        ).result
