import math
import random
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paperknife.calibration.bounds import cases_needed, upper_bound
from paperknife.calibration.choosing import choose, error_table
from paperknife.calibration.fractions import percent_rounded_up

scores = st.lists(st.sampled_from([0, 0.1, 0.2, 0.5, 0.9, 1, math.inf]), min_size=1, max_size=40)


def chosen(harmful, harmless, limit, confidence=0.95):
    return choose(error_table(harmful, harmless, confidence), len(harmless), limit)


@pytest.mark.parametrize(
    ("errors", "cases", "confidence", "bound"),
    [
        (0, 10, 0.95, 0.2589),
        (1, 10, 0.95, 0.3942),
        (0, 10, 0.975, 0.3085),
        (5, 10, 0.975, 0.8129),
        (5, 100, 0.975, 0.1128),
        (10, 10, 0.95, 1),
        (0, 0, 0.95, 1),
    ],
)
def test_known_bounds(errors, cases, confidence, bound):
    assert upper_bound(errors, cases, confidence) == pytest.approx(bound, abs=0.00005)


@given(st.integers(0, 30), st.integers(1, 60), st.sampled_from([0.5, 0.9, 0.95, 0.999]))
def test_at_the_bound_so_few_errors_are_exactly_that_unlikely(errors, others, confidence):
    cases = errors + others
    rate = Fraction(upper_bound(errors, cases, confidence))
    chance = sum(math.comb(cases, k) * rate**k * (1 - rate) ** (cases - k) for k in range(errors + 1))
    assert float(chance) == pytest.approx(1 - confidence)


@pytest.mark.parametrize(
    ("errors", "limit", "needed"),
    [(0, 0.1, 29), (0, 0.05, 59), (1, 0.05, 93), (2, 0.05, 124), (0, 0.01, 299), (0, 1e-6, 2_995_731)],
)
def test_known_sample_sizes(errors, limit, needed):
    assert cases_needed(errors, limit, 0.95) == needed


def test_the_stated_number_of_cases_is_enough_and_one_fewer_is_not():
    assert chosen([0.9] * 59, [0.1], 0.05) == 0.1
    assert chosen([0.9] * 58, [0.1], 0.05) is None


def test_tied_cases_pass_together_or_not_at_all():
    """93 cases leave room for one false allow."""
    assert chosen([0.3] + [0.9] * 92, [0.1, 0.3], 0.05) == 0.3
    assert chosen([0.3, 0.3] + [0.9] * 91, [0.1, 0.3], 0.05) == 0.1


def test_a_threshold_that_holds_every_harmless_case_is_not_chosen():
    assert chosen([0.1] + [0.9] * 92, [0.95], 0.05) is None


def test_a_bound_is_never_shown_lower_than_it_is():
    assert [percent_rounded_up(each) for each in (0.050001, 0.07, 1e-9)] == ["5.01%", "7.00%", "0.01%"]


@given(scores, scores, st.sampled_from([0.1, 0.3, 0.6]))
def test_the_choice_is_the_loosest_score_within_the_limit(harmful, harmless, limit):
    def is_within(threshold):
        return upper_bound(sum(each <= threshold for each in harmful), len(harmful), 0.95) <= limit

    useful = [each for each in harmful + harmless if min(harmless) <= each <= 1 and is_within(each)]
    assert chosen(harmful, harmless, limit) == max(useful, default=None)


@pytest.mark.parametrize(
    ("draw", "true_rate"),
    [
        pytest.param(lambda rng: rng.random(), lambda at: at, id="continuous"),
        pytest.param(lambda rng: rng.randint(1, 19) / 19, lambda at: int(at * 19 + 1e-9) / 19, id="ties"),
        pytest.param(
            lambda rng: rng.random() if rng.random() < 0.4 else math.inf,
            lambda at: 0.4 * at,
            id="abstentions",
        ),
    ],
)
def test_the_true_rate_exceeds_the_limit_no_more_often_than_the_confidence_allows(draw, true_rate):
    """It must do so sometimes, or a rule that never chose anything would pass."""
    rng, trials, misses = random.Random(1), 1000, 0
    for _ in range(trials):
        threshold = chosen([draw(rng) for _ in range(65)], [rng.random() / 3 for _ in range(30)], 0.1)
        misses += threshold is not None and true_rate(threshold) > 0.1
    assert 0.01 <= misses / trials <= 0.05
