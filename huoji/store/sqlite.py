"""SQLite engines: several readers, and writers that take the lock as they begin."""

import sqlite3
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

import aiosqlite
from sqlalchemy.ext.asyncio import AsyncEngine

# With `secure_delete=FAST` the pages of a deleted photo would keep their bytes.
PRAGMAS = ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON")
ROWS_AHEAD = 100


def sqlite_engines(create: Callable[..., AsyncEngine], timeout: float) -> list[AsyncEngine]:
    """For reading, for writing, and for writing without a flush to disk."""

    def engine(kind: type[sqlite3.Connection], **options: Any) -> AsyncEngine:
        arguments = {"timeout": timeout, "factory": kind, "async_creator_fn": _Connection.to}
        return create(connect_args=arguments, max_overflow=0, pool_reset_on_return=None, **options)

    return [
        engine(sqlite3.Connection, pool_size=4, isolation_level="AUTOCOMMIT", skip_autocommit_rollback=True),
        engine(_Writer, pool_size=1),
        engine(_UnflushedWriter, pool_size=1),
    ]


class _Writer(sqlite3.Connection):
    """Locks at its first statement: a transaction that locks later fails if another process wrote between."""

    synchronous = "FULL"

    def __init__(self, path: str, **options: Any) -> None:
        super().__init__(path, **options, isolation_level=None)
        for pragma in (*PRAGMAS, f"synchronous={self.synchronous}"):
            super().cursor().execute(f"PRAGMA {pragma}")

    def cursor(self) -> sqlite3.Cursor:  # type: ignore[override]
        if not self.in_transaction:
            super().cursor().execute("BEGIN IMMEDIATE")
        return super().cursor()


class _UnflushedWriter(_Writer):
    synchronous = "NORMAL"


class _Connection(aiosqlite.Connection):
    """aiosqlite goes to its thread four times for a statement, which is most of its cost. This goes once."""

    @classmethod
    def to(cls, path: str, **options: Any) -> Self:
        connection = cls(partial(sqlite3.connect, path, **options), ROWS_AHEAD)
        connection._thread.daemon = True
        return connection

    def cursor(self) -> "_Cursor":  # type: ignore[override]
        return _Cursor(self._conn, self._execute)


class _Cursor:
    """Brings the first rows back with the statement. Only a longer result needs another trip."""

    description: Any = None
    rowcount, lastrowid, arraysize = -1, 0, 1

    def __init__(self, connection: sqlite3.Connection, in_thread: Callable[..., Any]) -> None:
        self._connection, self._in_thread = connection, in_thread
        self._ahead: list[Any] = []
        self._unfinished: sqlite3.Cursor | None = None

    async def __aenter__(self) -> Self:
        return self

    async def execute(self, sql: str, parameters: Sequence[Any] = ()) -> None:
        await self._in_thread(self._run, sqlite3.Cursor.execute, sql, parameters)

    async def executemany(self, sql: str, parameters: Sequence[Sequence[Any]]) -> None:
        await self._in_thread(self._run, sqlite3.Cursor.executemany, sql, parameters)

    async def fetchmany(self, size: int | None = None) -> list[Any]:
        size = size or self.arraysize
        if self._unfinished and len(self._ahead) < size:
            self._ahead += await self._in_thread(self._unfinished.fetchmany, size)
        rows, self._ahead = self._ahead[:size], self._ahead[size:]
        return rows

    async def fetchone(self) -> Any:
        return next(iter(await self.fetchmany(1)), None)

    async def fetchall(self) -> list[Any]:
        rows, self._ahead = self._ahead, []
        if self._unfinished:
            rows += await self._in_thread(self._unfinished.fetchall)
            self.rowcount = self._unfinished.rowcount
        return rows

    async def close(self) -> None:
        if self._unfinished:
            await self._in_thread(self._unfinished.close)
            self._unfinished = None

    def _run(self, execute: Callable[..., sqlite3.Cursor], sql: str, parameters: Sequence[Any]) -> None:
        cursor = execute(self._connection.cursor(), sql, parameters)
        self._ahead = cursor.fetchmany(ROWS_AHEAD)
        self._unfinished = cursor if len(self._ahead) == ROWS_AHEAD else None
        self.description, self.rowcount = cursor.description, cursor.rowcount
        self.lastrowid = cursor.lastrowid or 0
