"""Mechanical changes to the reference broker's enforcement code."""

import ast
import contextlib
import difflib
import hashlib
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

PACKAGE = Path(__file__).parents[1] / "reference" / "paperknife_reference"
ENFORCEMENT = [
    *("api", "approvals", "execution", "intake", "journal", "judge", "policy", "proposals"),
    *("reconciliation", "records", "storage/store"),
    *("adapters/artifacts", "adapters/directory", "adapters/registry", "adapters/remote"),
]
# These wire things up or word a message, and decide nothing.
_PLUMBING = {"__init__", "routes", "explain", "question", "question_digest", "post", "form", "check_format"}
# Nearly every number there is a status or a size, which the contract leaves free.
_LEFT_OUT = ("Variable", "RemoveDecorator", "ReplaceBinaryOperator_BitOr", "NumberReplacer")
_MOST_FOR_A_PLACE = 2


@dataclass(frozen=True)
class Mutant:
    file: str
    source: str
    change: str

    @property
    def id(self) -> str:
        return hashlib.sha256(f"{self.file}{self.change}".encode()).hexdigest()[:8]


def population() -> list[Mutant]:
    """Shuffled, always in the same way, so that two stretches of it are two samples."""
    mutants = {}
    for file in (f"{name}.py" for name in ENFORCEMENT):
        source = (PACKAGE / file).read_text()
        for mutated in (*_replacements(source), *_deletions(source)):
            # Cosmic Ray takes the stars of unpacking for arithmetic.
            with contextlib.suppress(SyntaxError):
                mutant = Mutant(file, mutated, _change(source, mutated))
                mutants[mutant.id] = mutant
    return [mutants[name] for name in sorted(mutants)]


def _change(source: str, mutated: str) -> str:
    before, after = (ast.unparse(ast.parse(each)).splitlines() for each in (source, mutated))
    lines = list(difflib.unified_diff(before, after, n=1, lineterm=""))[2:]
    return "\n".join(f"{line[0]} {line[1:].strip()}" for line in lines if not line.startswith("@@"))


def _replacements(source: str) -> Iterator[str]:
    """Cosmic Ray's. It has a dozen for each `+`, which would crowd out the rest."""
    nodes, plumbing = list(ast_nodes(get_ast(source))), _plumbing(source)
    places = defaultdict(list)
    for name in sorted(name for name in operator_names() if not any(each in name for each in _LEFT_OUT)):
        operator = get_operator(name)()
        found = (start for node in nodes for start, _ in operator.mutation_positions(node))
        for occurrence, place in enumerate(found):
            places[place].append((operator, occurrence))
    for place, choices in places.items():
        if place[0] not in plumbing:
            chance = random.Random(source.splitlines()[place[0] - 1])
            for operator, occurrence in chance.sample(choices, min(len(choices), _MOST_FOR_A_PLACE)):
                yield mutate_code(source, operator, occurrence)


def _plumbing(source: str) -> set[int]:
    """Line numbers."""
    functions = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    spans = [range(each.lineno, (each.end_lineno or 0) + 1) for each in functions if each.name in _PLUMBING]
    frozen = {number for number, line in enumerate(source.splitlines(), 1) if "frozen=True" in line}
    return frozen.union(*spans)


def _deletions(source: str) -> Iterator[str]:
    """Cosmic Ray never leaves anything out, and a check that was left out is the commonest fault."""
    plumbing = _plumbing(source)
    for index, original in enumerate(ast.walk(ast.parse(source))):
        for position in range(_parts(original) if getattr(original, "lineno", 0) not in plumbing else 0):
            tree = ast.parse(source)
            _delete(list(ast.walk(tree))[index], position)
            yield ast.unparse(ast.fix_missing_locations(tree))


def _parts(node: ast.AST) -> int:
    match node:
        case ast.Expr(value=ast.Call()) | ast.If():
            return 1
        case ast.BoolOp(values=parts) | ast.Set(elts=parts) | ast.Dict(values=parts):
            return len(parts)
        case ast.Call(keywords=keywords) | ast.ClassDef(keywords=keywords):
            return len(keywords)
    return 0


def _delete(node: ast.AST, position: int) -> None:
    match node:
        case ast.Expr():
            node.value = ast.Constant(None)
        case ast.If():
            node.test = ast.Constant(False)
        case ast.Dict():
            del node.keys[position], node.values[position]
        case ast.BoolOp(values=parts) | ast.Set(elts=parts):
            del parts[position]
        case ast.Call(keywords=keywords) | ast.ClassDef(keywords=keywords):
            del keywords[position]
