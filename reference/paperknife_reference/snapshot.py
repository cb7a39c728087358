"""An artifact's bytes, in a place that nobody else can change, however many they are."""

import hashlib
import weakref
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile

CHUNK = 2**20


class Snapshot:
    """The digest is taken as the bytes are copied in, so it is that of the bytes which come out."""

    def __init__(self, chunks: Iterable[bytes] = ()) -> None:
        self._file = SpooledTemporaryFile(CHUNK)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        state = hashlib.sha256()
        for chunk in chunks:
            state.update(chunk)
            self._file.write(chunk)
        self.digest, self.size = state.hexdigest(), self._file.tell()

    def __iter__(self) -> Iterator[bytes]:
        self._file.seek(0)
        while chunk := self._file.read(CHUNK):
            yield chunk
