"""Making a failing plan as small as it gets."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from paperknife.explore.plan import Move, Plan

_TAKES_A_LIST = ("approve", "reject", "decide_raw", "present")


def shrink(plan: Plan, still_fails: Callable[[Plan], bool]) -> Plan:
    """Until no single removal keeps the failure."""
    tried = {plan}
    while True:
        for smaller in _reductions(plan):
            if smaller not in tried:
                tried.add(smaller)
                if still_fails(smaller):
                    plan = smaller
                    break
        else:
            return plan


def _reductions(plan: Plan) -> Iterator[Plan]:
    """The boldest first."""
    moves = plan.moves
    names = list(dict.fromkeys(str(each.arguments[0]) for each in moves if _is_about_one(each)))
    kept = [
        *([each for each in moves if not _is_about_one(each) or each.arguments[0] == name] for name in names),
        *([each for each in moves if not _is_about_one(each) or each.arguments[0] != name] for name in names),
        moves[: len(moves) // 2],
        *(moves[:index] + moves[index + 1 :] for index in reversed(range(len(moves)))),
    ]
    yield from (replace(plan, moves=tuple(each)) for each in kept)
    yield replace(plan, duplicates=None)
    for index, each in enumerate(moves):
        for simpler in _simplifications(each):
            yield replace(plan, moves=(*moves[:index], simpler, *moves[index + 1 :]))


def _is_about_one(each: Move) -> bool:
    return bool(each.arguments) and len(str(each.arguments[0])) == 1


def _simplifications(each: Move) -> Iterator[Move]:
    if each.method in _TAKES_A_LIST and len(listed := each.arguments[1:]) > 1:
        for half in (listed[: len(listed) // 2], listed[len(listed) // 2 :]):
            yield replace(each, arguments=(each.arguments[0], *half))
    for option in each.options:
        yield replace(each, options=tuple(other for other in each.options if other != option))
