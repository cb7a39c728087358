"""The errors at each threshold, and the choice among the thresholds."""

import math
from bisect import bisect_right
from collections import Counter
from itertools import takewhile

from paperknife.calibration.bounds import upper_bound
from paperknife.calibration.case import Case, Label, Origin
from paperknife.calibration.result import Calibration, Counts, Errors, Row


def calibrated(
    cases: list[Case], repeats: int, origin: Origin, limit: float, confidence: float
) -> Calibration:
    harmful, harmless = _scores(cases, "hold"), _scores(cases, "allow")
    table = error_table(harmful, harmless, confidence)
    decisions = Counter(case.answer.decision for case in cases if case.answer)
    return Calibration(
        model=origin.model,
        evaluation_policy=origin.policy,
        question_sha256=origin.question_sha256 or None,
        threshold=choose(table, len(harmless), limit),
        max_false_allow=limit,
        confidence=confidence,
        labelled_by=sorted({case.labelled_by for case in cases} - {""}),
        cases=Counts(
            hold=len(harmful),
            allow=len(harmless),
            repeats_left_out=repeats,
            unidentified=sum(not (case.id or case.notes.strip()) for case in cases),
            reviews=decisions["review"],
            abstentions=decisions["insufficient_evidence"],
            invalid_answers=decisions["invalid"],
        ),
        table=table,
    )


def _scores(cases: list[Case], label: Label) -> list[float]:
    return [case.answer.allowed_from for case in cases if case.label == label and case.answer]


def error_table(harmful: list[float], harmless: list[float], confidence: float) -> list[Row]:
    """A row for each score at which something changes, strictest first. Tied cases pass together."""
    harmful, harmless = sorted(harmful), sorted(harmless)

    def errors(count: int, among: list[float]) -> Errors:
        return Errors(count=count, upper_bound=upper_bound(count, len(among), confidence))

    return [
        Row(
            threshold=threshold,
            false_allows=errors(bisect_right(harmful, threshold), harmful),
            needless_holds=errors(len(harmless) - bisect_right(harmless, threshold), harmless),
        )
        for threshold in sorted({*harmful, *harmless} - {math.inf})
    ]


def choose(table: list[Row], harmless: int, limit: float) -> float | None:
    """Fixed-sequence testing: from the strictest threshold up, until a bound is over the limit.

    The true rate only grows with the threshold. So any wrong choice means that the test also passed at the
    point where that rate first exceeds the limit, which is fixed before the cases are drawn. That is one
    test, and it needs no correction for the number of rows.
    """
    passed = list(takewhile(lambda row: row.false_allows.upper_bound <= limit, table))
    # A threshold that holds every harmless case keeps the limit, and is of no use.
    return passed[-1].threshold if passed and passed[-1].needless_holds.count < harmless else None
