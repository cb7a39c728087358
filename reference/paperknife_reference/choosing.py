"""How a program that is built from parts lets one be replaced by a subclass."""

from typing import Protocol, TypeVar

Part = TypeVar("Part")


class Chooser(Protocol):
    def __call__(self, standard: type[Part], /) -> type[Part]: ...
