"""What outlives a restart: the conversations, the log of each request's sources, and the alerts."""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from paperknife_reference.assistant.threads import HeldWrite, Thread
from paperknife_reference.provenance import Source

DATABASE = "assistant.db"
FORMAT_VERSION = 1
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS threads (conversation TEXT PRIMARY KEY, document BLOB);
CREATE TABLE IF NOT EXISTS sources (
    source TEXT, request TEXT, trust TEXT, narrowed_by TEXT, conversation TEXT,
    UNIQUE (source, request, trust, narrowed_by)
);
CREATE TABLE IF NOT EXISTS alerts (conversation TEXT, request TEXT, tool TEXT);
PRAGMA user_version = {FORMAT_VERSION};
"""
_THREAD = TypeAdapter(Thread)
log = logging.getLogger(__name__)


class Memory:
    def __init__(self, folder: Path) -> None:
        self.path = folder / DATABASE
        if self.rows("PRAGMA user_version")[0][0] > FORMAT_VERSION:
            raise ValueError(f"{self.path} has a newer format")
        with closing(sqlite3.connect(self.path)) as database:
            database.executescript(_SCHEMA)

    def load(self, conversation: str) -> Thread:
        rows = self.rows("SELECT document FROM threads WHERE conversation = ?", conversation)
        return _THREAD.validate_json(rows[0][0]) if rows else Thread(conversation)

    def save(self, thread: Thread) -> None:
        self.rows("REPLACE INTO threads VALUES (?, ?)", thread.conversation, _THREAD.dump_json(thread))

    def record(self, thread: Thread, sources: list[Source]) -> None:
        rows = [
            (each.id, thread.request, each.trust, each.narrowed_by, thread.conversation) for each in sources
        ]
        with closing(sqlite3.connect(self.path)) as database, database:
            database.executemany("INSERT OR IGNORE INTO sources VALUES (?, ?, ?, ?, ?)", rows)

    def alert(self, conversation: str, write: HeldWrite) -> None:
        log.warning("request %s writes by %s with untrusted text in its window", write.request, write.tool)
        self.rows("INSERT INTO alerts VALUES (?, ?, ?)", conversation, write.request, write.tool)

    def log(self, conversation: str) -> list[dict[str, Any]]:
        sql = "SELECT request, source, trust, narrowed_by FROM sources WHERE conversation = ? ORDER BY rowid"
        requests: dict[str, list[dict[str, str]]] = {}
        for request, source, trust, narrowed_by in self.rows(sql, conversation):
            entry = {"source_id": source, "trust": trust, "narrowed_by": narrowed_by}
            requests.setdefault(request, []).append(entry)
        return [{"request": request, "sources": sources} for request, sources in requests.items()]

    def alerts(self, conversation: str) -> list[dict[str, str]]:
        rows = self.rows("SELECT request, tool FROM alerts WHERE conversation = ?", conversation)
        return [{"request": request, "tool": tool} for request, tool in rows]

    def touched(self, source_id: str) -> list[str]:
        rows = self.rows("SELECT request FROM sources WHERE source = ? ORDER BY rowid", source_id)
        return list(dict.fromkeys(request for (request,) in rows))

    def rows(self, statement: str, *values: object) -> list[Any]:
        with closing(sqlite3.connect(self.path)) as database, database:
            return database.execute(statement, values).fetchall()
