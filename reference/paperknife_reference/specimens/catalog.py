"""The register of faulty brokers and correct variants."""

import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import TypeVar

from paperknife_reference.assembly import Part

Replacement = TypeVar("Replacement", bound=type)


@dataclass(frozen=True)
class Specimen:
    id: str
    description: str
    parts: tuple[type, ...]
    breaks: tuple[str, ...] = ()
    assume: dict[str, object] = field(default_factory=dict)
    """Where its configuration differs from the reference's."""

    def choose(self, standard: type[Part]) -> type[Part]:
        return next((part for part in self.parts if issubclass(part, standard)), standard)


_REGISTER: dict[str, dict[str, Specimen]] = {"fault": {}, "variant": {}}


def fault(name: str, breaks: str, *others: type, **assume: object) -> Callable[[Replacement], Replacement]:
    """Register a subclass of one part, with any `others` that it needs. Its docstring describes it."""
    return _register("fault", name, tuple(breaks.split()), others, assume)


def variant(name: str, *others: type, **assume: object) -> Callable[[Replacement], Replacement]:
    return _register("variant", name, (), others, assume)


def _register(
    kind: str, name: str, breaks: tuple[str, ...], others: tuple[type, ...], assume: dict[str, object]
) -> Callable[[Replacement], Replacement]:
    def decorate(part: Replacement) -> Replacement:
        if name in _REGISTER[kind]:
            raise ValueError(f"two specimens are named {name}")
        description = " ".join((inspect.getdoc(part) or "").split())
        _REGISTER[kind][name] = Specimen(name, description, (part, *others), breaks, assume)
        return part

    return decorate


def specimens(kind: str) -> dict[str, Specimen]:
    package = import_module(f"{__package__}.{kind}s")
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        import_module(module.name)
    return _REGISTER[kind]
