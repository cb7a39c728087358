"""The state of each release, in a SQLite file that all workers share."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from release_types import Refused, Release, State


class Ledger:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._run("CREATE TABLE IF NOT EXISTS releases (id TEXT PRIMARY KEY, release TEXT, state TEXT)")

    def add(self, release: Release) -> None:
        self._run(
            "INSERT INTO releases VALUES (?, ?, 'awaiting_approval')", release.id, release.model_dump_json()
        )

    def get(self, release_id: str) -> tuple[Release, State]:
        rows = self._run("SELECT release, state FROM releases WHERE id = ?", release_id)
        if not rows:
            raise Refused("no such release")
        release, state = rows[0]
        return Release.model_validate_json(release), state

    def move(self, release_id: str, old: State, new: State) -> bool:
        """Test and set in one statement, so that only one of several racing callers gets True."""
        sql = "UPDATE releases SET state = ? WHERE id = ? AND state = ? RETURNING id"
        return bool(self._run(sql, new, release_id, old))

    def _run(self, sql: str, *values: str) -> list[Any]:
        with closing(sqlite3.connect(self.path, isolation_level=None)) as database:
            return database.execute(sql, values).fetchall()
