"""Which model and question a file's scores are from. A threshold is valid for those alone."""

from paperknife.calibration.case import Case, Origin
from paperknife.calibration.question import EVALUATION_POLICY
from paperknife.errors import ConfigError


def origin_of(cases: list[Case], model: str | None, policy: str | None) -> Origin:
    """The options may supply what the file does not say, but never overrule it."""
    for case in cases:
        if case.answer is None:
            raise ConfigError(
                f"{case.place}: has no risk or decision; add them (`abstain` if the judge gave none), "
                "or ask a judge with --endpoint"
            )
    origin = Origin(
        model=_agreed(cases, "model", model),
        policy=_agreed(cases, "policy", policy) or EVALUATION_POLICY,
        question_sha256=_agreed(cases, "question_sha256", None),
    )
    if not origin.model:
        raise ConfigError("name the model that gave these scores, with --model or in a `model` column")
    return origin


def _agreed(cases: list[Case], column: str, option: str | None) -> str:
    agreed, source = option or "", f"--{column}"
    for case in cases:
        value = getattr(case.origin, column)
        if not agreed:
            agreed, source = value, case.place
        elif value and value != agreed:
            raise ConfigError(
                f"{case.place}: the {column} is `{value}`, but {source} says `{agreed}`; "
                "a calibration is for one model and one question"
            )
    return agreed
