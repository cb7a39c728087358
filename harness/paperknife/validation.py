"""Wording a document's first mistake."""

from pydantic import ValidationError


def first_mistake(problem: ValidationError) -> str:
    first = problem.errors()[0]
    return f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
