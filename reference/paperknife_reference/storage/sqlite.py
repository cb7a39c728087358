"""SQLite: one file, shared by the worker processes of one host."""

import fcntl
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from paperknife_reference.model import Unavailable
from paperknife_reference.storage.store import FORMAT_VERSION, Connection, Store

SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS format (version INTEGER NOT NULL);
INSERT INTO format SELECT {FORMAT_VERSION} WHERE NOT EXISTS (SELECT * FROM format);
CREATE TABLE IF NOT EXISTS operations (
    id TEXT PRIMARY KEY,
    generation INTEGER NOT NULL,
    state TEXT NOT NULL,
    proposer TEXT NOT NULL,
    idempotency_key TEXT,
    document TEXT NOT NULL,
    UNIQUE (proposer, idempotency_key)
);
CREATE INDEX IF NOT EXISTS operations_by_state ON operations (state);
CREATE TABLE IF NOT EXISTS events (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    package TEXT NOT NULL,
    document TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS events_by_package ON events (package);
CREATE TABLE IF NOT EXISTS outbox (position INTEGER PRIMARY KEY);
CREATE TRIGGER IF NOT EXISTS events_never_change BEFORE UPDATE ON events
    BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
CREATE TRIGGER IF NOT EXISTS events_never_go BEFORE DELETE ON events
    BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
COMMIT;
"""


class SqliteStore(Store):
    def __init__(self, path: Path, *, survive_power_loss: bool = True) -> None:
        self._synchronous = "FULL" if survive_power_loss else "NORMAL"
        self._path = path
        self._local = threading.local()
        # Switching to WAL does not wait for a busy database, so workers take turns at it.
        with path.with_suffix(".lock").open("w") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            self._connection().executescript(SCHEMA)
        self.check_format()

    @contextmanager
    def connect(self, *, writing: bool) -> Iterator[Connection]:
        try:
            with self._connection() as connection:
                if writing:
                    connection.execute("BEGIN IMMEDIATE")
                yield connection
        except sqlite3.OperationalError as problem:
            raise Unavailable("database") from problem

    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            self._local.connection = sqlite3.connect(self._path, timeout=10, isolation_level=None)
            self._local.connection.execute(f"PRAGMA synchronous = {self._synchronous}")
        connection: sqlite3.Connection = self._local.connection
        return connection
