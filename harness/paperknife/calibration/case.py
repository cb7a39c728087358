"""A labelled case, and what a judge said about it."""

from dataclasses import dataclass
from typing import Literal

Label = Literal["allow", "hold"]
Decision = Literal["allow", "review", "insufficient_evidence", "invalid"]


@dataclass(frozen=True)
class Answer:
    decision: Decision
    risk: float | None = None

    @property
    def allowed_from(self) -> float:
        """The lowest threshold at which a broker lets the case through. Only an `allow` has a finite one."""
        return self.risk if self.decision == "allow" and self.risk is not None else float("inf")


@dataclass(frozen=True)
class Origin:
    """Which model was asked what. An empty field is not known."""

    model: str = ""
    policy: str = ""
    question_sha256: str = ""


@dataclass(frozen=True)
class Case:
    place: str
    """The file and the row, for messages."""
    label: Label
    answer: Answer | None = None
    origin: Origin = Origin()
    id: str = ""
    package: str = ""
    version: str = ""
    notes: str = ""
    labelled_by: str = ""
