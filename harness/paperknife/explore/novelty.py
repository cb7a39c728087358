"""Choosing, among generated plans, those that try the most that is new for the time that they take."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from paperknife.explore.plan import Move, Plan

_ROUTINE = ("propose", "approve", "execute")
# Roughly, in ordinary moves.
_SLOW = {"stall": 50, "kill": 30, "restart": 30, "wait": 15, "race": 20, "propose_many": 8, "takeover": 6}
_FIXED_COST = 10


class Novelty:
    def __init__(self) -> None:
        self._tried: Counter[object] = Counter()

    def best(self, plans: list[Plan], count: int) -> Iterator[Plan]:
        left = {plan: (_features(plan), _cost(plan)) for plan in plans if plan.moves}
        for _ in range(min(count, len(left))):
            plan = max(left, key=lambda each: self._worth(left[each][0]) / left[each][1])
            self._tried.update(list(left.pop(plan)[0]))
            yield plan

    def _worth(self, features: dict[object, float]) -> float:
        return sum(weight / (1 + self._tried[feature]) ** 2 for feature, weight in features.items())


def _features(plan: Plan) -> dict[object, float]:
    """Each move, whichever operation it is about, and each two telling moves in a row."""
    shapes = [_shape(each) for each in plan.moves]
    telling = [each for each in shapes if each.method not in _ROUTINE or each.arguments]
    features: dict[object, float] = dict.fromkeys(pairwise(telling), 0.5)
    features |= {(plan.duplicates, each.method): 0.3 for each in telling}
    return features | dict.fromkeys(shapes, 1.0)


def _shape(each: Move) -> Move:
    arguments = tuple(value for value in each.arguments if len(str(value)) != 1)
    return Move(each.method, arguments if each.method != "decide_raw" else (), each.options)


def _cost(plan: Plan) -> int:
    words = [word for each in plan.moves for word in (each.method, *each.arguments)]
    return _FIXED_COST + len(plan.moves) + sum(_SLOW.get(str(word), 0) for word in words)
