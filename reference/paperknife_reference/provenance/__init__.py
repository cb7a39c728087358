"""Labels that say where each piece of a model's context came from. It needs only the standard library."""

from paperknife_reference.provenance.blocks import Block, Source, Trust, derive
from paperknife_reference.provenance.files import FileStore
from paperknife_reference.provenance.narrowing import Validator, a_date, a_number, narrow, one_of
from paperknife_reference.provenance.window import Window, render

__all__ = [
    "Block", "FileStore", "Source", "Trust", "Validator", "Window",
    "a_date", "a_number", "derive", "narrow", "one_of", "render",
]  # fmt: skip
