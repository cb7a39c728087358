"""A calibration in words and as a table."""

from collections.abc import Iterator

from paperknife.calibration.bounds import cases_needed
from paperknife.calibration.fractions import percent, percent_rounded_up
from paperknife.calibration.result import Calibration, Errors, Row
from paperknife.report.text import some

_MOST_ROWS = 30
_NEIGHBOURS = 3


def heading(result: Calibration) -> str:
    return f"Model {result.model}, evaluation policy {result.evaluation_policy}"


def cases_line(result: Calibration) -> str:
    labels = f" ({some(result.labelled_by, 3)})" if result.labelled_by else ""
    return f"Cases: {result.cases.hold} labelled hold, {result.cases.allow} labelled allow{labels}."


def screen(result: Calibration) -> Iterator[str]:
    cases = result.cases
    yield heading(result)
    yield cases_line(result)
    yield (
        f"Held at every threshold: {cases.reviews} sent to review, {cases.abstentions} abstained, "
        f"{cases.invalid_answers} invalid."
    )
    if cases.repeats_left_out:
        yield f"Repeats left out: {cases.repeats_left_out}. Each case counts once."
    if cases.unidentified:
        yield f"With no id or notes, so not checked for repeats: {cases.unidentified}."
    if result.table:
        yield from ["", *_table(result), ""]


def _table(result: Calibration) -> Iterator[str]:
    rows = _shown(result)
    width = max(len("threshold"), *(len(str(row.threshold)) for row in rows))
    yield f"{'threshold':<{width}}    false allows    rate   bound   needless holds    rate   bound"
    for row in rows:
        false_allows = _cells(row.false_allows, result.cases.hold)
        needless_holds = _cells(row.needless_holds, result.cases.allow)
        mark = "  <- chosen" if row.threshold == result.threshold else ""
        yield f"{row.threshold!s:<{width}}  {false_allows}   {needless_holds}{mark}"
    yield f"Each bound is an exact one-sided {percent(result.confidence)} upper bound for its row alone."
    if len(rows) < len(result.table):
        yield f"{len(rows)} of {len(result.table)} thresholds are shown; the plot has them all."


def _shown(result: Calibration) -> list[Row]:
    """A long table is thinned evenly, except around the point where the bound crosses the limit."""
    table = result.table
    crossing = sum(row.false_allows.upper_bound <= result.max_false_allow for row in table)
    spread = {step * (len(table) - 1) // (_MOST_ROWS - 1) for step in range(_MOST_ROWS)}
    wanted = spread | set(range(crossing - _NEIGHBOURS, crossing + _NEIGHBOURS))
    return [row for index, row in enumerate(table) if index in wanted]


def _cells(errors: Errors, cases: int) -> str:
    rate = f"{errors.count / cases:.2%}" if cases else "-"
    return f"{f'{errors.count}/{cases}':>14} {rate:>7} {percent_rounded_up(errors.upper_bound):>7}"


def conclusion(result: Calibration) -> str:
    if (row := result.chosen) is None:
        return f"NO THRESHOLD  {_why_none(result)}"
    # The row's own bound can be lower than the limit, but only the limit survives the choosing.
    return (
        f"THRESHOLD {row.threshold}  With {percent(result.confidence)} confidence, at most "
        f"{percent(result.max_false_allow)} of cases that should be held get through."
    )


def _why_none(result: Calibration) -> str:
    cases, limit, confidence = result.cases, result.max_false_allow, result.confidence
    aim = f"a limit of {percent(limit)} at {percent(confidence)} confidence"
    if cases.hold < (needed := cases_needed(0, limit, confidence)):
        return (
            f"Too few cases: {aim} needs at least {needed} distinct cases labelled hold, even if none is "
            f"allowed. The file has {cases.hold}; add {needed - cases.hold} or more."
        )
    if not cases.allow:
        return "Too few cases: none is labelled allow, so needless holds cannot be measured. Add some."
    useful = next((row for row in result.table if row.needless_holds.count < cases.allow), None)
    if useful is None:
        return "The judge allowed none of the cases labelled allow, so every threshold holds them all."
    errors = useful.false_allows.count
    return (
        f"The strictest threshold that lets a harmless case through, {useful.threshold}, also allows "
        f"{errors} of the {cases.hold} labelled hold. With that many, {aim} needs "
        f"{cases_needed(errors, limit, confidence)} such cases. Check that a higher score means more "
        "risk; then improve the judge, or draw a larger set."
    )
