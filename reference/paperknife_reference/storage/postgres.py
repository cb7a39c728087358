"""PostgreSQL, for workers on several hosts. `postgres.sql` creates the tables and the broker's role."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import psycopg

from paperknife_reference.model import Unavailable
from paperknife_reference.storage.store import Connection, Cursor, Store


@dataclass
class _WithQuestionMarks:
    connection: psycopg.Connection[Any]

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Cursor:
        return self.connection.execute(sql.replace("?", "%s"), parameters)


class PostgresStore(Store):
    """One connection for each thread. A pool would back off after an outage, and prolong it."""

    def __init__(self, url: str, timeout: float) -> None:
        self._url = url
        self._timeout = timeout
        self._local = threading.local()
        self.check_format()

    @contextmanager
    def connect(self, *, writing: bool) -> Iterator[Connection]:
        try:
            connection = self._connection()
            with connection.transaction() if writing else nullcontext():
                yield _WithQuestionMarks(connection)
        except (psycopg.OperationalError, psycopg.errors.IdleInTransactionSessionTimeout) as problem:
            raise Unavailable("database") from problem

    def _connection(self) -> psycopg.Connection[Any]:
        connection: psycopg.Connection[Any] | None = getattr(self._local, "connection", None)
        if connection is None or connection.closed:
            # The second limit frees the rows of a worker that stalls in the middle of a transaction.
            limit = round(self._timeout * 1000)
            options = f"-c statement_timeout={limit} -c idle_in_transaction_session_timeout={limit}"
            connection = self._local.connection = psycopg.connect(
                self._url, autocommit=True, connect_timeout=math.ceil(self._timeout), options=options
            )
        return connection
