"""Text, together with every source that had a hand in it."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Literal, Self

Trust = Literal["trusted", "user", "untrusted"]
_LEAST_FIRST: tuple[Trust, ...] = ("untrusted", "user", "trusted")


@dataclass(frozen=True, order=True)
class Source:
    id: str
    trust: Trust = "untrusted"
    narrowed_by: str = ""
    """The validator that its text passed through on the way here, if one did."""

    def __post_init__(self) -> None:
        if self.trust not in _LEAST_FIRST:
            raise ValueError(f"trust is one of {', '.join(_LEAST_FIRST)}, not {self.trust!r}")


def least_trust(sources: Iterable[Source]) -> Trust:
    levels: list[Trust] = ["trusted" if source.narrowed_by else source.trust for source in sources]
    return min(levels, key=_LEAST_FIRST.index, default="untrusted")


@dataclass(frozen=True)
class Block:
    """It has no field for its trust, which follows from its sources and so cannot be set."""

    text: str
    kind: str = "evidence"
    origin: str = "unknown"
    source_id: str = ""
    sources: frozenset[Source] = frozenset()
    narrowed_by: str = ""

    def __post_init__(self) -> None:
        # A block with no sources must still drag down whatever is derived from it.
        object.__setattr__(self, "sources", frozenset(self.sources or [Source(self.source_id)]))

    @classmethod
    def of(
        cls, text: str, *, origin: str, source_id: str, kind: str = "evidence", trust: Trust = "untrusted"
    ) -> Self:
        """Text that enters here. Anything better than untrusted has to be claimed."""
        return cls(text, kind, origin, source_id, frozenset([Source(source_id, trust)]))

    @property
    def trust(self) -> Trust:
        return least_trust(self.sources)

    def dumps(self) -> str:
        return json.dumps(vars(self) | {"sources": [asdict(source) for source in sorted(self.sources)]})

    @classmethod
    def loads(cls, document: str) -> Self:
        fields = json.loads(document)
        return cls(**fields | {"sources": frozenset(Source(**source) for source in fields["sources"])})


def derive(
    text: str, *parents: Block, kind: str = "derived", origin: str = "model", source_id: str = ""
) -> Block:
    """Text that was made with these blocks in view. It has the least trust of them all."""
    return Block(text, kind, origin, source_id, frozenset().union(*(parent.sources for parent in parents)))
