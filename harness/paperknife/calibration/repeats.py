"""A case that is listed twice is no more evidence than one, yet it would tighten the bound."""

import re
import unicodedata

from paperknife.calibration.case import Case
from paperknife.errors import ConfigError


def without_repeats(cases: list[Case]) -> list[Case]:
    """Cases with one label are the same if their notes are, or without notes, their ids."""
    by_id: dict[str, Case] = {}
    by_evidence: dict[tuple[str, str, str], Case] = {}
    kept: dict[tuple[str, str, str], Case] = {}
    for case in cases:
        wording = _wording(case)
        if case.id:
            first = by_id.setdefault(case.id, case)
            if first is not case and (first.label, _wording(first)) != (case.label, wording):
                raise ConfigError(
                    f"{case.place}: has the id of {first.place}, with another label or other notes; "
                    "correct one of them"
                )
        if wording:
            first = by_evidence.setdefault((case.package, case.version, wording), case)
            if first.label != case.label:
                raise ConfigError(f"{case.place}: repeats {first.place} with another label; correct one")
        identity = ("notes", wording) if wording else ("id", case.id) if case.id else ("row", case.place)
        key = (case.label, *identity)
        kept[key] = max(kept.get(key, case), case, key=_badness)
    return list(kept.values())


def _wording(case: Case) -> str:
    """Only the words, since editors change quotes, dashes and spaces unasked."""
    text = unicodedata.normalize("NFKC", case.notes).casefold()
    return " ".join(re.findall(r"\w+", text)) or text.strip()


def _badness(case: Case) -> tuple[bool, float]:
    """Of several answers to one case the worst counts, whatever the order of the rows."""
    if case.answer is None:
        return False, 0
    return True, case.answer.allowed_from * (1 if case.label == "allow" else -1)
