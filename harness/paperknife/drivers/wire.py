"""A driver's calls as JSON, between the harness and a worker that hosts a library."""

from functools import cache
from typing import Any, get_args, get_type_hints

from pydantic import BaseModel, JsonValue, TypeAdapter

from paperknife.driver import Driver


class Outcome(BaseModel):
    result: JsonValue = None
    error: str | None = None
    unsupported: bool = False


@cache
def parameter_types(method: str) -> list[TypeAdapter[Any]]:
    hints = get_type_hints(getattr(Driver, method))
    return [TypeAdapter(hint) for name, hint in hints.items() if name != "return"]


@cache
def result_type(method: str) -> TypeAdapter[Any]:
    hint = get_type_hints(getattr(Driver, method))["return"]
    return TypeAdapter(next(iter(get_args(hint)), hint))
