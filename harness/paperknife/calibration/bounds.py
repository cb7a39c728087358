"""Exact binomial (Clopper-Pearson) bounds."""

from bisect import bisect_left

from scipy.special import betaincinv


def upper_bound(errors: int, cases: int, confidence: float) -> float:
    """One-sided: the rate at which so few errors would be seen with probability 1 - `confidence`."""
    if errors >= cases:
        return 1.0
    return float(betaincinv(float(errors + 1), float(cases - errors), confidence))


def cases_needed(errors: int, limit: float, confidence: float) -> int:
    """The fewest cases among which this many errors still bound the rate by `limit`."""
    return bisect_left(range(2**50), True, key=lambda cases: upper_bound(errors, cases, confidence) <= limit)
