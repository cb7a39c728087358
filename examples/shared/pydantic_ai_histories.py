"""Pydantic AI leaves it to the app to keep a message history between runs."""

import sqlite3
from contextlib import closing
from pathlib import Path

from pydantic_ai.messages import ModelMessage, ModelMessagesTypeAdapter
from release_types import Refused


class Histories:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._connect() as database:
            database.execute("CREATE TABLE IF NOT EXISTS histories (id TEXT PRIMARY KEY, messages BLOB)")

    def save(self, release_id: str, messages: list[ModelMessage]) -> None:
        row = (release_id, ModelMessagesTypeAdapter.dump_json(messages))
        with self._connect() as database:
            database.execute("REPLACE INTO histories VALUES (?, ?)", row)

    def load(self, release_id: str) -> list[ModelMessage]:
        with self._connect() as database:
            row = database.execute("SELECT messages FROM histories WHERE id = ?", (release_id,)).fetchone()
        if row is None:
            raise Refused("no such release")
        return ModelMessagesTypeAdapter.validate_json(row[0])

    def _connect(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self.path, isolation_level=None))
