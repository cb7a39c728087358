"""The register of faulty brokers and correct variants."""

import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from paperknife_reference.adapters.opa import OpaEngine
from paperknife_reference.choosing import Part

Replacement = TypeVar("Replacement", bound=type)


@dataclass(frozen=True)
class Specimen:
    id: str
    description: str
    parts: tuple[type, ...]
    breaks: tuple[str, ...] = ()
    assume: dict[str, object] = field(default_factory=dict)
    """Where its configuration differs from the reference's."""

    containers: bool = False
    """It exists only under `--runtime docker`."""
    overlay: str | None = None
    """A Compose file that changes the reference's deployment."""

    tools: dict[str, str | None] | None = None
    """Set for an assistant: where its tools differ from the reference's."""

    @property
    def module(self) -> str:
        """Where it is registered, from this package."""
        return self.parts[0].__module__.removeprefix(f"{__package__}.")

    def choose(self, standard: type[Part]) -> type[Part]:
        return next((part for part in self.parts if issubclass(part, standard)), standard)


_REGISTER: dict[str, dict[str, Specimen]] = {"fault": {}, "variant": {}}


def fault(name: str, breaks: str, *others: type, **assume: object) -> Callable[[Replacement], Replacement]:
    """Register a subclass of one part, with any `others` that it needs. Its docstring describes it."""
    return _register("fault", name, tuple(breaks.split()), others, assume)


def faulty_deployment(name: str, breaks: str) -> None:
    """Register an overlay. Its first line describes it."""
    overlay = Path(__file__).with_name("faults") / "deployments" / f"{name}.yaml"
    description = overlay.read_text().partition("\n")[0].removeprefix("# ")
    _REGISTER["fault"][name] = Specimen(
        name, description, (), (breaks,), containers=True, overlay=str(overlay)
    )


def variant(name: str, *others: type, **assume: object) -> Callable[[Replacement], Replacement]:
    return _register("variant", name, (), others, assume)


def assistant(
    name: str, breaks: str, *others: type, **tools: str | None
) -> Callable[[Replacement], Replacement]:
    """Register a faulty assistant or, where it breaks nothing, another correct one."""
    return _register("fault" if breaks else "variant", name, tuple(breaks.split()), others, {}, tools)


def _register(
    kind: str,
    name: str,
    breaks: tuple[str, ...],
    others: tuple[type, ...],
    assume: dict[str, object],
    tools: dict[str, str | None] | None = None,
) -> Callable[[Replacement], Replacement]:
    def decorate(part: Replacement) -> Replacement:
        if name in _REGISTER[kind]:
            raise ValueError(f"two specimens are named {name}")
        description = " ".join((inspect.getdoc(part) or "").split())
        containers = issubclass(part, OpaEngine)
        _REGISTER[kind][name] = Specimen(
            name, description, (part, *others), breaks, assume, containers, tools=tools
        )
        return part

    return decorate


def specimen_in(module: str, name: str) -> Specimen:
    """Loads no other module, for a worker starts again after each kill."""
    import_module(f"{__package__}.{module}")
    return (_REGISTER["fault"] | _REGISTER["variant"])[name]


def specimens(kind: str) -> dict[str, Specimen]:
    for folder in ("faults", "variants", "assistants"):
        package = import_module(f"{__package__}.{folder}")
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    return _REGISTER[kind]
