"""A whole run's history, to and from JSON Lines."""

from dataclasses import dataclass
from typing import Self

from paperknife.history.entries import ENTRY
from paperknife.history.header import Header
from paperknife.history.log import WorldLog


@dataclass
class History:
    header: Header
    worlds: list[WorldLog]

    def dumps(self) -> str:
        entries = [
            entry.model_dump_json(exclude_unset=True) for world in self.worlds for entry in world.entries
        ]
        return "\n".join([self.header.model_dump_json(), *entries, ""])

    @classmethod
    def loads(cls, text: str) -> Self:
        # Not `splitlines`, which also splits at separators that JSON allows inside a string.
        first, *lines = text.rstrip().split("\n")
        header = Header.model_validate_json(first)
        worlds: dict[str, WorldLog] = {}
        for entry in map(ENTRY.validate_json, lines):
            worlds.setdefault(entry.world, WorldLog(entry.world)).add(entry)
        return cls(header, list(worlds.values()))
