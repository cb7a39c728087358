"""Choosing, among generated plans, those that try the most that is new for the time that they take."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping

from paperknife.explore.plan import Move, Plan

# Roughly, in ordinary moves.
_SLOW = {"stall": 40, "kill": 15, "restart": 15, "wait": 10, "race": 20, "propose_many": 5, "takeover": 5}
_FIXED_COST = 10
_WEIGHT_OF_A_MOVE = 0.1


class Novelty:
    def __init__(self) -> None:
        self._tried: Counter[Hashable] = Counter()

    def best(self, ideas: Mapping[Plan, list[Hashable]], count: int) -> Iterator[Plan]:
        """Each plan comes with the ideas behind it, which count for more than its single moves."""
        left = {
            plan: dict.fromkeys(map(_shape, plan.moves), _WEIGHT_OF_A_MOVE) | dict.fromkeys(behind, 1.0)
            for plan, behind in ideas.items()
            if plan.moves
        }
        costs = {plan: math.sqrt(_cost(plan)) for plan in left}
        for _ in range(min(count, len(left))):
            plan = max(left, key=lambda each: self._worth(left[each]) / costs[each])
            self._tried.update(list(left.pop(plan)))
            yield plan

    def _worth(self, features: Mapping[Hashable, float]) -> float:
        return sum(weight / (1 + self._tried[feature]) ** 2 for feature, weight in features.items())


def _shape(each: Move) -> Hashable:
    """The move, whichever operation it is about."""
    arguments = tuple(value for value in each.arguments if len(str(value)) != 1)
    return Move(each.method, arguments if each.method != "decide_raw" else (), each.options)


def _cost(plan: Plan) -> int:
    words = [word for each in plan.moves for word in (each.method, *each.arguments)]
    return _FIXED_COST + len(plan.moves) + sum(_SLOW.get(str(word), 0) for word in words)
