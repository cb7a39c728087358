"""Making a failing plan as small as it gets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from paperknife.explore.plan import Move, Plan

Item = TypeVar("Item")
_TAKES_A_LIST = ("approve", "reject", "decide_raw", "present")


def shrink(plan: Plan, still_fails: Callable[[Plan], bool], suspect: str | None = None) -> Plan:
    """Until no single removal keeps the failure. `suspect` names the operation that showed it."""
    tried = {plan}
    if suspect:
        models = {
            str(each.arguments[1])
            for each in plan.moves
            if each.method == "propose_again" and each.arguments[0] == suspect
        }
        if (alone := _about(plan, {suspect, *models})) != plan and still_fails(alone):
            plan = alone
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
    yield from (_about(plan, set(part)) for part in _without_a_chunk(names))
    yield from (replace(plan, moves=tuple(part)) for part in _without_a_chunk(moves))
    yield replace(plan, duplicates=None)
    for index, each in enumerate(moves):
        for simpler in _simplifications(each):
            yield replace(plan, moves=(*moves[:index], simpler, *moves[index + 1 :]))


def _without_a_chunk(items: Sequence[Item]) -> Iterator[list[Item]]:
    size = max(len(items), 2)
    while size := size // 3 or int(size > 1):
        for start in reversed(range(0, len(items), size)):
            yield [*items[:start], *items[start + size :]]


def _about(plan: Plan, names: set[str]) -> Plan:
    """A trap goes with the move that it was laid for."""
    kept: list[Move] = []
    for each in plan.moves:
        if not _is_about_one(each) or each.arguments[0] in names:
            kept.append(each)
        else:
            while kept and kept[-1].method == "at":
                kept.pop()
    return replace(plan, moves=tuple(kept))


def _is_about_one(each: Move) -> bool:
    return bool(each.arguments) and len(str(each.arguments[0])) == 1


def _simplifications(each: Move) -> Iterator[Move]:
    if each.method in _TAKES_A_LIST and len(listed := each.arguments[1:]) > 1:
        for half in (listed[: len(listed) // 2], listed[len(listed) // 2 :]):
            yield replace(each, arguments=(each.arguments[0], *half))
    for option in each.options:
        yield replace(each, options=tuple(other for other in each.options if other != option))
