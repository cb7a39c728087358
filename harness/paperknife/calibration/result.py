"""What a calibration found. With a threshold, this is `calibration.json`."""

from pydantic import BaseModel

FORMAT_VERSION = 1


class Errors(BaseModel):
    count: int
    upper_bound: float
    """One-sided, and for this row taken alone."""


class Row(BaseModel):
    threshold: float
    false_allows: Errors
    needless_holds: Errors


class Counts(BaseModel):
    hold: int
    allow: int
    repeats_left_out: int
    unidentified: int
    """With neither notes nor an id, so that a repeat among them cannot be seen."""
    reviews: int
    abstentions: int
    invalid_answers: int


class Calibration(BaseModel):
    format_version: int = FORMAT_VERSION
    model: str
    evaluation_policy: str
    question_sha256: str | None
    threshold: float | None
    max_false_allow: float
    confidence: float
    labelled_by: list[str]
    cases: Counts
    table: list[Row]

    @property
    def chosen(self) -> Row | None:
        return next((row for row in self.table if row.threshold == self.threshold), None)
