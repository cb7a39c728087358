import ast
import itertools

from paperknife.explore.generation import generated
from paperknife.explore.plan import Plan, move
from paperknife.explore.shrinking import shrink
from paperknife.explore.sweep import DISTURBANCES, Point, by_promise, cells
from paperknife.explore.writing import scenario_source

POINTS = [Point("approve", "directory introspect", 1), Point("execute", "internal upload", 1)]


def test_shrinking_leaves_only_what_the_failure_needs():
    def fails(plan):
        words = [word for each in plan.moves for word in (each.method, *each.arguments)]
        return {"propose", "b", "trainee", "restart"} <= set(words)

    noise = [move("propose", "a"), move("lag"), move("execute", "a"), move("wait", "lease")]
    needed = [
        move("propose", "b", key=True),
        move("approve", "b", "person", "trainee", "proposer"),
        move("restart"),
    ]
    assert shrink(Plan((*noise, *needed, *noise), "keyed"), fails) == Plan(
        (move("propose", "b"), move("approve", "b", "trainee"), move("restart"))
    )


def test_a_seed_fixes_the_plans():
    def first(seed):
        return list(itertools.islice(generated(POINTS, ["overwrite", "keyed"], seed), 20))

    assert first(1) == first(1) != first(2)


def test_the_sweep_leaves_out_no_single_disturbance():
    ordered = by_promise(cells(POINTS))
    assert len(set(ordered)) == len(POINTS) * 2 * len(DISTURBANCES)
    assert ordered[0].point.call == "internal upload"


def test_outside_text_cannot_become_code_in_a_written_scenario():
    plan = Plan((move("decide_raw", "a", '{"approve": "\\"}'),), "keyed")
    source = scenario_source("test_it", "APPROVE-8", '"""\nimport os\n\\', plan, 0.5)
    function = ast.parse(source).body[-1]
    assert [type(each) for each in function.body] == [ast.Expr] * 3
    assert function.body[1].value.args[1].value == '{"approve": "\\"}'
    assert "range(7)" in source
