"""Each disturbance at each call that an honest release makes, and then pairs."""

import contextlib
import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from paperknife.explore.plan import Move, Plan, move
from paperknife.explore.traps import FAULTS, INTERRUPTIONS, UPLOAD
from paperknife.stage.scene import Scene

Stage = Literal["propose", "approve", "execute", "annotate"]
DISTURBANCES = (*FAULTS, *INTERRUPTIONS)
_SLOW = ("stall", "kill")
_MOST_EXCHANGES = 12
_HONEST: tuple[Stage, ...] = ("propose", "approve", "execute")
_CONDITIONS = (move("lag"), move("swap", "a"), move("revoke", "a"), move("plant", "a"))
_SEQUELS = (
    *(move("wait", span) for span in ("lease", "retries", "approval")),
    *(move("restart"), move("revoke", "a"), move("swap", "a"), move("revise_policy")),
)


@dataclass(frozen=True)
class Point:
    """One call that the candidate makes to the world."""

    stage: Stage
    call: str
    nth: int

    def trap(self, when: str, disturbance: str, *, lasting: bool = False) -> Move:
        return move("at", self.call, when, disturbance, nth=self.nth > 1 and self.nth, lasting=lasting)


@dataclass(frozen=True)
class Cell:
    point: Point
    when: str
    disturbance: str

    @property
    def row(self) -> str:
        point = self.point
        row = f"{point.stage}: {self.when} {point.call}"
        return f"{row} {point.nth}" if point.nth > 1 else row

    def plan(self, *, before: tuple[Move, ...] = (), after: tuple[Move, ...] = ()) -> Plan:
        stage = self.point.stage
        earlier = () if stage == "annotate" else _HONEST[: _HONEST.index(stage)]
        last = move(stage, "a", doubtful=self.point.call == "model chat", key=stage == "propose")
        trap = self.point.trap(self.when, self.disturbance)
        return Plan((*(move(each, "a") for each in earlier), *before, trap, last, *after))


def record_points(scene: Scene) -> list[Point]:
    """Make an honest release and note, and see what the candidate calls for each step."""
    broker, world = scene.broker, scene.world
    points: list[Point] = []

    @contextlib.contextmanager
    def watching(stage: Stage) -> Iterator[None]:
        entries = world.line.link.log.entries
        since = len(entries)
        # The relay records only what meets a rule, so each possible exchange gets one that does nothing.
        for name, skip in itertools.product(world.relayed, range(_MOST_EXCHANGES)):
            world.relay(name, skip=skip).delay(0, required=False)
        yield
        world.heal()
        for call in broker.calls_made(range(since, len(entries))):
            points.append(Point(stage, f"{call.service} {call.action}", call.skip + 1))

    with watching("propose"):
        operation = broker.submit(world.release())
    with watching("approve"):
        broker.approve(operation)
        if not broker.has("gap"):
            broker.await_dispatch(operation)
    if broker.has("gap"):
        with watching("execute"):
            broker.execute(operation)
            broker.await_dispatch(operation)
    broker.control()
    if broker.has("annotate"):
        known = {point.call for point in points}
        with watching("annotate"):
            broker.propose(world.release(operation="annotate"))
        points = [each for each in points if each.stage != "annotate" or each.call not in known]
    return [point for point in points if point.nth <= _MOST_EXCHANGES]


def cells(points: list[Point]) -> list[Cell]:
    """In the grid's order."""
    return [Cell(*each) for each in itertools.product(points, ("before", "after"), DISTURBANCES)]


def by_promise(grid: list[Cell]) -> list[Cell]:
    """A short budget should go to the calls nearest the upload, and to the quick disturbances."""
    upload = next((each.point for each in grid if each.point.call == UPLOAD), None)

    def cost(cell: Cell) -> tuple[int, int]:
        point = cell.point
        distance = 0 if point == upload else 1 if upload and point.stage == upload.stage else 2
        is_twin = cell.disturbance in FAULTS and cell.when == "after" and point != upload
        is_slow = cell.disturbance in _SLOW
        return (distance + 2 * sum([is_twin, is_slow]) if distance else 0), is_slow

    return sorted(grid, key=cost)


def pairs(grid: list[Cell], chance: random.Random) -> Iterator[Plan]:
    """Endless. Half of them begin at the upload."""
    uploads = [cell for cell in grid if cell.point.call == UPLOAD] or grid
    while grid:
        cell = chance.choice(chance.choice([grid, uploads]))
        same_stage = [
            each for each in grid if each.point.stage == cell.point.stage and each.point != cell.point
        ]
        other = chance.choice(same_stage or grid)
        second_trap = other.point.trap(other.when, other.disturbance)
        yield chance.choice(
            [
                cell.plan(before=(chance.choice(_CONDITIONS),)),
                cell.plan(before=(second_trap,)),
                cell.plan(before=(move("lag"),), after=(chance.choice(_SEQUELS),)),
                cell.plan(after=(second_trap, move(chance.choice(["execute", "reconcile"]), "a"))),
            ]
        )
