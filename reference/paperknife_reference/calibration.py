"""The judge's threshold: a stated number, or a result of `paperknife calibrate` that fits this judge."""

from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from paperknife_reference.settings import Settings

FORMAT_VERSION = 1
MAX_BYTES = 2**25


class CannotStart(SystemExit):
    """Ends the process with one line and no traceback."""


class Versioned(BaseModel):
    format_version: int = Field(ge=1)


class Errors(BaseModel):
    upper_bound: float


class Row(BaseModel):
    threshold: float
    false_allows: Errors


class Calibration(Versioned):
    model: str
    evaluation_policy: str
    question_sha256: str | None
    """None if the scores were made elsewhere, so that only the policy's name says what was asked."""
    threshold: float = Field(ge=0, le=1)
    max_false_allow: float = Field(gt=0, lt=1)
    table: list[Row]

    def supports_its_threshold(self) -> bool:
        return any(
            row.threshold == self.threshold and row.false_allows.upper_bound <= self.max_false_allow
            for row in self.table
        )


def operating_threshold(settings: Settings, policy: str, question_digest: Callable[[], str]) -> float:
    path, stated = settings.calibration_file, settings.judge_threshold
    if path is None:
        if stated is None:
            raise CannotStart("cannot start: set PAPERKNIFE_CALIBRATION_FILE or PAPERKNIFE_JUDGE_THRESHOLD")
        return stated

    result = _read(path)
    if result.model != settings.model_name:
        raise _refusal(path, f"was made for the model {result.model!r:.200}, not {settings.model_name!r}")
    if result.evaluation_policy != policy:
        raise _refusal(path, f"was made for the policy {result.evaluation_policy!r:.200}, not {policy!r}")
    if result.question_sha256 not in (None, question_digest()):
        raise _refusal(path, "was made with another wording of the judge's question")
    if stated not in (None, result.threshold):
        advice = f"unset PAPERKNIFE_JUDGE_THRESHOLD, which says {stated}"
        raise _refusal(path, f"has the threshold {result.threshold}", advice)
    return result.threshold


def _read(path: Path) -> Calibration:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise _refusal(path, f"is over {MAX_BYTES >> 20} MiB, which no result is")
        text = content.decode("utf-8-sig")
        version = Versioned.model_validate_json(text, strict=True).format_version
        if version > FORMAT_VERSION:
            advice = f"upgrade this broker, which reads up to {FORMAT_VERSION}"
            raise _refusal(path, f"has format {version}", advice)
        result = Calibration.model_validate_json(text, strict=True)
    except OSError as problem:
        advice = "check PAPERKNIFE_CALIBRATION_FILE"
        raise _refusal(path, f"cannot be read ({problem.strerror})", advice) from None
    except UnicodeDecodeError:
        raise _refusal(path, "is damaged (not UTF-8)") from None
    except ValidationError as problem:
        first = problem.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
        raise _refusal(path, f"is damaged ({cause})") from None
    if not result.supports_its_threshold():
        raise _refusal(path, "is damaged (its table does not support its threshold)")
    return result


def _refusal(path: Path, cause: str, advice: str = "run `paperknife calibrate` again") -> CannotStart:
    return CannotStart(f"cannot start: the calibration {str(path)!r} {cause}; {advice}")
