"""A trial as data, so that it can be generated, shrunk, run again and written out."""

import json
from dataclasses import dataclass

from paperknife_fakes.rules import Duplicates

Value = str | int | bool


@dataclass(frozen=True)
class Move:
    """One call of a method of `Play`."""

    method: str
    arguments: tuple[Value, ...] = ()
    options: tuple[tuple[str, Value], ...] = ()

    def __str__(self) -> str:
        words = [*map(_literal, self.arguments), *(f"{name}={_literal(each)}" for name, each in self.options)]
        return f"play.{self.method}({', '.join(words)})"


def move(method: str, *arguments: Value, **options: Value | None) -> Move:
    """An option that is None or False is left at its default."""
    given = tuple((name, each) for name, each in options.items() if each is not None and each is not False)
    return Move(method, arguments, given)


def _literal(value: Value) -> str:
    return json.dumps(value) if isinstance(value, str) and '"' not in value else repr(value)


@dataclass(frozen=True)
class Plan:
    moves: tuple[Move, ...]
    duplicates: Duplicates | None = None
