"""The blocks that a model is about to see."""

from dataclasses import dataclass
from html import escape

from paperknife_reference.provenance.blocks import Block, Source, derive


def render(block: Block) -> str:
    """The label is a hint to the model. The control is the code that reads `has_untrusted`."""
    label = {"trust": block.trust, "kind": block.kind, "origin": block.origin, "source": block.source_id}
    attributes = " ".join(f'{name}="{escape(" ".join(value.split()))}"' for name, value in label.items())
    return f"<block {attributes}>\n{escape(block.text, quote=False)}\n</block>"


@dataclass(frozen=True)
class Window:
    blocks: tuple[Block, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "blocks", tuple(self.blocks))

    def add(self, *blocks: Block) -> "Window":
        return Window((*self.blocks, *blocks))

    @property
    def has_untrusted(self) -> bool:
        return any(block.trust == "untrusted" for block in self.blocks)

    @property
    def sources(self) -> list[Source]:
        return sorted({source for block in self.blocks for source in block.sources})

    def derive(self, text: str, *, kind: str = "reply") -> Block:
        """What a model wrote after seeing this window."""
        return derive(text, *self.blocks, kind=kind)

    def render(self) -> str:
        return "\n".join(map(render, self.blocks))
