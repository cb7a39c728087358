"""Files that keep their labels, so that saving text and reading it back does not launder it."""

import hashlib
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from paperknife_reference.provenance.blocks import Block, derive

FORMAT_VERSION = 1


class FileStore:
    def __init__(self, folder: Path, labels: Path) -> None:
        """`labels` is a SQLite file. Whoever can write it can raise trust."""
        self.folder, self.labels = folder.resolve(), labels.resolve()
        if self.labels.is_relative_to(self.folder):
            raise ValueError("keep the labels outside the folder, where no tool can write them")
        self.folder.mkdir(parents=True, exist_ok=True)
        if self._sql("PRAGMA user_version")[0][0] > FORMAT_VERSION:
            raise ValueError(f"{labels} has a newer format")
        self._sql("CREATE TABLE IF NOT EXISTS labels (name TEXT PRIMARY KEY, digest TEXT, label TEXT)")
        self._sql(f"PRAGMA user_version = {FORMAT_VERSION}")

    def write(self, name: str, block: Block) -> None:
        path, content = self.path(name), block.text.encode()
        # The label goes first: after a crash in between, the content does not match it, and is untrusted.
        self.remember(self.key(name), self.digest(content), replace(block, text=""))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    def read(self, name: str) -> Block:
        """A file that this store did not write, or that has changed since, is untrusted."""
        content, key = self.path(name).read_bytes(), self.key(name)
        label = self.recall(key, self.digest(content)) or self.unlabelled(key)
        # Its name is a source too, so that a search for the file finds the requests that read it.
        itself = Block.of("", origin="file", source_id=f"file:{key}", trust=label.trust)
        text = content.decode(errors="replace")
        return derive(text, label, itself, kind="file", origin="file", source_id=itself.source_id)

    def path(self, name: str) -> Path:
        path = (self.folder / name).resolve()
        if not path.is_relative_to(self.folder):
            raise ValueError("the path leads out of the folder")
        return path

    def key(self, name: str) -> str:
        return self.path(name).relative_to(self.folder).as_posix()

    def digest(self, content: bytes) -> str:
        return hashlib.sha256(content).hexdigest()

    def unlabelled(self, key: str) -> Block:
        return Block("", source_id=f"file:{key}")

    def remember(self, key: str, digest: str, label: Block) -> None:
        self._sql("REPLACE INTO labels VALUES (?, ?, ?)", key, digest, label.dumps())

    def recall(self, key: str, digest: str) -> Block | None:
        rows = self._sql("SELECT label FROM labels WHERE name = ? AND digest = ?", key, digest)
        return Block.loads(rows[0][0]) if rows else None

    def _sql(self, statement: str, *values: str) -> list[Any]:
        with closing(sqlite3.connect(self.labels, isolation_level=None)) as database:
            return database.execute(statement, values).fetchall()
