"""Bytes that may be too many to hold in memory."""

import hashlib
import os
import weakref
from collections.abc import AsyncIterator, Iterator
from functools import cached_property
from tempfile import SpooledTemporaryFile

CHUNK = 2**20


class Content:
    """Written once, and then only read. Past one chunk it moves to a file with no name."""

    def __init__(self, first: bytes = b"") -> None:
        self.file = SpooledTemporaryFile(CHUNK)  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        self.file.write(first)

    def __len__(self) -> int:
        return self.file.seek(0, os.SEEK_END)

    def __iter__(self) -> Iterator[bytes]:
        # Readers take turns, so each keeps its own place.
        for place in range(0, len(self), CHUNK):
            self.file.seek(place)
            yield self.file.read(CHUNK)

    async def stream(self) -> AsyncIterator[bytes]:
        for chunk in self:
            yield chunk

    @cached_property
    def sha256(self) -> str:
        return self.hash("sha256")

    def hash(self, name: str) -> str:
        state = (
            hashlib.blake2b(digest_size=32)
            if name == "blake2_256"
            else hashlib.new(name, usedforsecurity=False)
        )
        for chunk in self:
            state.update(chunk)
        return state.hexdigest()
