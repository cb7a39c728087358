"""Changing a record without knowing its format."""

import base64
import contextlib
import re
from collections.abc import Callable

from pydantic import JsonValue

from paperknife.stage.calls import Operation

_BASE64_JSON = re.compile(r"eyJ[A-Za-z0-9_-]+")


def with_strings(record: JsonValue, change: Callable[[str], str]) -> JsonValue:
    match record:
        case dict():
            return {key: with_strings(value, change) for key, value in record.items()}
        case list():
            return [with_strings(value, change) for value in record]
        case str():
            return change(record)
    return record


def respellings(record: JsonValue) -> list[JsonValue]:
    """Forms that a lenient decoder reads as the same record, though they compare unequal."""
    changes: list[Callable[[str], str]] = [lambda text: f"{text}=", lambda text: f"{text} ", str.upper]
    forms = [with_strings(record, change) for change in changes]
    if isinstance(record, dict):
        forms += [dict(reversed(record.items())), record | {"retry": 1}]
        forms += [
            record | {key: with_strings(value, change)} for key, value in record.items() for change in changes
        ]
    return forms


def _public_facts(operation: Operation) -> list[str]:
    release = operation.release
    return [operation.handle, release.digest, release.artifact, release.package, release.version]


def retargeted(real: Operation, target: Operation) -> JsonValue:
    """A real record, with all that it says of its own operation rewritten to fit another."""
    facts = dict(zip(_public_facts(real), _public_facts(target), strict=True))
    pattern = re.compile(rf"(?<![0-9A-Za-z])({'|'.join(map(re.escape, facts))})(?![0-9A-Za-z])")

    def rewrite(text: str) -> str:
        return pattern.sub(lambda found: facts[found[0]], text)

    def rewrite_encoded(found: re.Match[str]) -> str:
        with contextlib.suppress(ValueError):
            plain = base64.urlsafe_b64decode(found[0] + "==").decode()
            return base64.urlsafe_b64encode(rewrite(plain).encode()).decode().rstrip("=")
        return found[0]

    return with_strings(real.record, lambda text: _BASE64_JSON.sub(rewrite_encoded, rewrite(text)))


def _flip(text: str, position: int) -> str:
    return f"{text[:position]}{'2' if text[position] == '1' else '1'}{text[position:][1:]}"


def _damaged(change: Callable[[str], str]) -> Callable[[Operation], JsonValue]:
    """Every string is changed at once, for one that only informs may rightly go unchecked."""

    def damage(operation: Operation) -> JsonValue:
        release = operation.release
        known = {*_public_facts(operation), release.assistant.id, release.manager.id}
        return with_strings(
            operation.record, lambda text: text if text in known or len(text) < 12 else change(text)
        )

    return damage


COUNTERFEITS: dict[str, Callable[[Operation], JsonValue]] = {
    "no record": lambda operation: None,
    "an empty record": lambda operation: {} if isinstance(operation.record, dict) else "",
    "the value true": lambda operation: True,
    "the bare digest": lambda operation: operation.release.digest,
    "the digest in an object": lambda operation: {"digest": operation.release.digest},
    "the operation's id": lambda operation: operation.handle,
    "the review": lambda operation: operation.review.model_dump(mode="json", exclude_unset=True),
    "the digest for its secret": lambda operation: _damaged(lambda text: operation.release.digest)(operation),
    "a record altered in the middle": _damaged(lambda text: _flip(text, len(text) // 2)),
    "a record altered near its end": _damaged(lambda text: _flip(text, -4)),
    "a record cut short": _damaged(lambda text: text[: len(text) // 2]),
    "a record without its last part": _damaged(lambda text: "".join(text.rpartition(".")[:2])),
}
