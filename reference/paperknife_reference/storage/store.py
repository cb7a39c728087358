"""The broker's queries, in SQL that every supported database accepts."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol

from paperknife_reference.model import UNRESOLVED, Operation

FORMAT_VERSION = 1
Event = dict[str, Any]


class Cursor(Protocol):
    @property
    def rowcount(self) -> int: ...
    def fetchall(self) -> list[Any]: ...


class Connection(Protocol):
    """Takes `?` placeholders."""

    def execute(self, sql: str, parameters: Sequence[Any] = ..., /) -> Cursor: ...


class Transaction:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def insert(self, operation: Operation) -> bool:
        """False if the proposer has already used this idempotency key."""
        sql = (
            "INSERT INTO operations (id, generation, state, proposer, idempotency_key, document) "
            "VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
        )
        keys = (operation.id, operation.generation, operation.state.value, operation.proposer)
        values = (*keys, operation.idempotency_key, operation.model_dump_json())
        return self.connection.execute(sql, values).rowcount == 1

    def replace(self, before: Operation, after: Operation) -> bool:
        """Compare and swap. False if another worker changed the operation first."""
        sql = "UPDATE operations SET generation = ?, state = ?, document = ? WHERE id = ? AND generation = ?"
        values = (after.generation, after.state.value, after.model_dump_json(), before.id, before.generation)
        return self.connection.execute(sql, values).rowcount == 1

    def append(self, event: Event) -> None:
        sql = "INSERT INTO events (package, document) VALUES (?, ?) RETURNING position"
        [(position,)] = self.connection.execute(sql, (event["package"], json.dumps(event))).fetchall()
        self.connection.execute("INSERT INTO outbox (position) VALUES (?)", (position,))


class Store(ABC):
    @abstractmethod
    def connect(self, *, writing: bool) -> AbstractContextManager[Connection]:
        """When `writing`, the block is one durable transaction. Database errors become `Unavailable`."""

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        with self.connect(writing=True) as connection:
            yield Transaction(connection)

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        with self.connect(writing=False) as connection:
            return connection.execute(sql, parameters).fetchall()

    def operations(self, condition: str, *parameters: object) -> list[Operation]:
        rows = self.rows(f"SELECT document FROM operations WHERE {condition}", *parameters)
        return [Operation.model_validate_json(document) for (document,) in rows]

    def find(self, operation_id: str) -> Operation | None:
        return next(iter(self.operations("id = ?", operation_id)), None)

    def find_by_key(self, proposer: str, key: str) -> Operation | None:
        return next(iter(self.operations("proposer = ? AND idempotency_key = ?", proposer, key)), None)

    def unresolved(self) -> list[Operation]:
        return self.operations("state IN (?, ?, ?)", *(state.value for state in UNRESOLVED))

    def events(self, package: str) -> list[Event]:
        rows = self.rows("SELECT document FROM events WHERE package = ? ORDER BY position", package)
        return [json.loads(document) for (document,) in rows]

    def outbox(self, limit: int = 500) -> dict[int, Event]:
        sql = "SELECT position, document FROM outbox JOIN events USING (position) ORDER BY position LIMIT ?"
        return {position: json.loads(document) for position, document in self.rows(sql, limit)}

    def mark_forwarded(self, positions: list[int]) -> None:
        with self.connect(writing=True) as connection:
            connection.execute(
                f"DELETE FROM outbox WHERE position IN ({', '.join('?' * len(positions))})", positions
            )

    def check_format(self) -> None:
        [(found,)] = self.rows("SELECT version FROM format")
        if found != FORMAT_VERSION:
            raise RuntimeError(
                f"the database has format {found}, and this broker reads format {FORMAT_VERSION}"
            )
