"""Gets every case an answer, and keeps the answers, since they cost time and money."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from paperknife.calibration.case import Case, Origin
from paperknife.calibration.endpoint import Endpoint
from paperknife.calibration.folder import SCORES, UNFINISHED, save
from paperknife.calibration.question import EVALUATION_POLICY, evidence, question_digest
from paperknife.errors import ConfigError, Inconclusive

_PROGRESS_EVERY = 25


def ask_about(
    cases: list[Case], endpoint: Endpoint, source: Path, out: Path, say: Callable[[str], None]
) -> list[Case]:
    """Asks about each case that has no saved answer from this model to this question."""
    origin = Origin(endpoint.model, EVALUATION_POLICY, question_digest())
    cases = [case if case.origin == origin else replace(case, origin=origin, answer=None) for case in cases]
    pending = {index: evidence(case) for index, case in enumerate(cases) if case.answer is None}
    if source.resolve() == (out / SCORES).resolve():
        if pending:
            raise ConfigError(f"--out: the new scores would replace {source}; name another folder")
        return cases

    say(f"Asking {endpoint.model} about {len(pending)} of {len(cases)} cases.")
    answered = 0
    try:
        for index, shown in pending.items():
            try:
                cases[index] = replace(cases[index], answer=endpoint.ask(shown))
            except Inconclusive as cause:
                raise Inconclusive(
                    f"The judge gave no answer for {cases[index].place}: {cause}. "
                    "Counting that as a hold would flatter the bound."
                ) from None
            answered += 1
            if answered % _PROGRESS_EVERY == 0:
                say(f"  {answered} answered")
    finally:
        if answered == len(pending):
            save(out, {SCORES: _json_lines(cases)})
            say(f"Scores: {out / SCORES}. Name that file, without --endpoint, to run again without asking.")
        elif answered:
            save(out, {UNFINISHED: _json_lines(cases)})
            say(f"Answers so far: {out / UNFINISHED}. Name that file, with --endpoint, to ask for the rest.")
    return cases


def _json_lines(cases: list[Case]) -> bytes:
    rows = (
        {name: getattr(case, name) for name in ("id", "label", "labelled_by", "package", "version", "notes")}
        | (asdict(case.answer) if case.answer else {"decision": None, "risk": None})
        | asdict(case.origin)
        for case in cases
    )
    return "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows).encode()
