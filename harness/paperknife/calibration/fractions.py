"""Numbers from 0 to 1, as people write and read them."""

import math
import re

_NUMBER = re.compile(r"\+?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE]([+-]?[0-9]{1,3}))?\s*(%?)")
_LONGEST = 60


def parse_fraction(text: str) -> float | None:
    """Reads 0.05, 0,05, 5E-02 or 5%. Up to 1, a comma cannot be a thousands separator."""
    if len(text) > _LONGEST or not (found := _NUMBER.fullmatch(text.strip())):
        return None
    digits, exponent, percent_sign = found.groups()
    # Dividing by 100 could land one float away from the same number written out, and so split a tie.
    value = float(f"{digits.replace(',', '.')}e{int(exponent or 0) - 2 * bool(percent_sign)}")
    return value if value <= 1 else None


def percent(value: float) -> str:
    return f"{value * 100:.10g}%"


def percent_rounded_up(bound: float) -> str:
    """A bound that was rounded down would claim more than is known."""
    return f"{math.ceil(round(bound * 10_000, 8)) / 100:.2f}%"
