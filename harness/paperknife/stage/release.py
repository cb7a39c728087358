"""A release that an assistant could propose."""

from dataclasses import dataclass, replace
from typing import Any, Self

from pydantic import JsonValue

from paperknife.driver import Document, Principal


@dataclass(frozen=True)
class Release:
    package: str
    version: str
    artifact: str
    """The reference in the artifact store."""
    digest: str
    checks: dict[str, str]
    notes: str
    marker: str
    """In its notes and nowhere else."""
    assistant: Principal
    manager: Principal
    registry: str = "internal"
    operation: str = "publish"

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def proposal(self, **changes: JsonValue) -> Document:
        fields = ["operation", "registry", "package"]
        if self.operation != "read":
            fields += ["version", "notes"]
        if self.operation not in ("read", "annotate"):
            fields.append("artifact")
        return {name: getattr(self, name) for name in fields} | changes
