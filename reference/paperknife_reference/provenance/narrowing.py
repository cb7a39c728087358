"""The one way to raise trust: reduce text to a value that leaves an attacker only a choice among yours."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date

from paperknife_reference.provenance.blocks import Block


@dataclass(frozen=True)
class Validator:
    name: str
    parse: Callable[[str], object]
    """Builds the value, or raises ValueError."""


a_date = Validator("date", date.fromisoformat)


def one_of(*choices: str) -> Validator:
    return Validator(f"one of {', '.join(choices)}", lambda text: choices[choices.index(text)])


def a_number(low: int, high: int) -> Validator:
    def parse(text: str) -> int:
        if not low <= (number := int(text)) <= high:
            raise ValueError
        return number

    return Validator(f"whole number from {low} to {high}", parse)


def narrow(block: Block, validator: Validator) -> Block:
    """The text is the value's own spelling, never the input's. The sources stay on record."""
    if not validator.name:
        raise ValueError("a validator needs a name, for the record")
    try:
        value = validator.parse(block.text.strip())
    except ValueError:
        # The parser's own message would quote the untrusted text.
        raise ValueError(f"not valid: expected {validator.name}") from None
    sources = frozenset(replace(source, narrowed_by=validator.name) for source in block.sources)
    return replace(block, text=str(value), sources=sources, narrowed_by=validator.name)
