"""Changing a record without knowing its format."""

from collections.abc import Callable

from pydantic import JsonValue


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
