"""Connections and transactions, on SQLite or PostgreSQL."""

import asyncio
import errno
import json
import secrets
import sqlite3
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, Table, make_url, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine
from tenacity import retry, retry_if_exception, stop_after_delay, wait_fixed

from huoji.store.postgresql import Connector
from huoji.store.scrubbing import Scrubber
from huoji.store.sqlite import sqlite_engines

TIMEOUT_SECONDS = 30
IDLE_TRANSACTION_SECONDS = 4.0
"""How long a frozen process keeps its locks. Others queue behind them, and WeChat waits only 5."""
FROZEN_SECONDS = 3.0
"""Shorter, so that another process sees the stalled transaction before PostgreSQL ends it."""
_END_FROZEN = text("""
    WITH open AS (
        SELECT * FROM pg_stat_activity
        WHERE datname = current_database() AND usename = current_user AND xact_start IS NOT NULL
          AND application_name LIKE 'huoji process %' AND application_name <> :own
    )
    SELECT pg_terminate_backend(pid) FROM open WHERE application_name IN (
        SELECT application_name FROM open
        WHERE wait_event = 'ClientRead' AND state_change < now() - make_interval(secs => :seconds)
    )
""")
_DRIVERS = {
    "sqlite": "sqlite+aiosqlite",
    "postgres": "postgresql+asyncpg",
    "postgresql": "postgresql+asyncpg",
}
# Parameters are customers' words, and an error's text ends up in the log.
_engine = partial(
    create_async_engine, hide_parameters=True, json_serializer=partial(json.dumps, ensure_ascii=False)
)


class Database:
    def __init__(self, url: str | URL) -> None:
        url = make_url(url)
        if url.get_backend_name() not in _DRIVERS:
            raise ValueError(
                f"DATABASE_URL must begin with postgresql:// or sqlite://, not {url.drivername}://"
            )
        self.url = url.set(drivername=_DRIVERS[url.get_backend_name()])
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.ran_out_of_space = False
        """Since a write was refused for that. `space.is_full` finds out when it is over."""
        self._name = f"huoji process {secrets.token_hex(4)}"
        self._write_turn: AbstractAsyncContextManager[Any]
        self._scrubber: Scrubber | None = None
        if self.is_sqlite:
            engines = sqlite_engines(partial(_engine, self.url), TIMEOUT_SECONDS)
            self._reader, self._writer, self._unflushed = engines
            # Queueing here is fair and free; SQLite's own wait is a sleep in a loop.
            self._write_turn = turn = asyncio.Lock()
            self._scrubber = Scrubber(url.database or "", turn)
        else:
            self._reader, self._writer = _postgresql_engines(self.url, self._name)
            self._unflushed = self._writer
            self._write_turn = nullcontext()

    @classmethod
    def in_file(cls, path: Path) -> Self:
        return cls(URL.create("sqlite", database=str(path)))

    def read(self) -> AsyncConnection:
        """For `async with`. Each statement sees what was committed when it began."""
        return self._reader.connect()

    @asynccontextmanager
    async def write(self, *, flush: bool = True) -> AsyncIterator[AsyncConnection]:
        """One transaction. Keep it short, never nest it, and make no network call inside it.

        Without `flush` a power cut may undo it, which is no loss for a lease.
        """
        try:
            async with self._write_turn, (self._writer if flush else self._unflushed).begin() as connection:
                yield connection
        except DBAPIError as error:
            self.ran_out_of_space |= is_out_of_space(error)
            raise

    async def scrub(self) -> None:
        """After erasing, so that SQLite's files keep no copy. PostgreSQL reuses the space in its own time."""
        if self._scrubber:
            await self._scrubber.scrub()

    async def end_frozen_transactions(self) -> None:
        """All those of another process that has left one of them waiting.

        PostgreSQL's idle time-out misses one that froze in the middle of a statement, and gives each
        that was queueing for a lock its own turn at holding it.
        """
        async with self.read() as connection:
            await connection.execute(_END_FROZEN, {"own": self._name, "seconds": FROZEN_SECONDS})

    async def close(self) -> None:
        for engine in (self._reader, self._writer, self._unflushed):
            await engine.dispose()


def upsert(connection: AsyncConnection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def allow_long_transaction(connection: Connection) -> None:
    if connection.dialect.name != "sqlite":
        connection.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
        connection.execute(text("SET LOCAL application_name = 'huoji long transaction'"))


def is_out_of_space(error: BaseException) -> bool:
    """SQLite reports a quota as a failed write, and hosted PostgreSQL turns read-only when it is full."""
    cause = getattr(error, "orig", error)
    if isinstance(cause, OSError):
        return cause.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    no_room = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)
    return getattr(cause, "sqlite_errorcode", 0) in no_room or getattr(cause, "sqlstate", "") in (
        "53100",
        "25006",
    )


def is_outage(error: BaseException) -> bool:
    """Whether the database was out of reach or full, as opposed to refusing a statement."""
    if is_out_of_space(error):
        return True
    if isinstance(error, DBAPIError):
        # PostgreSQL's classes for a broken connection, for starting or stopping, and for an idle transaction.
        state = getattr(error.orig, "sqlstate", None) or ""
        return error.connection_invalidated or state.startswith(("08", "57P", "25P03"))
    # asyncpg's errors reach us unwrapped only while connecting.
    return isinstance(error, OSError) or type(error).__module__.startswith("asyncpg")


despite_outages = retry(
    retry=retry_if_exception(is_outage), wait=wait_fixed(0.25), stop=stop_after_delay(60), reraise=True
)
"""For recording what has already happened, which would otherwise be done again once its lease ran out."""


def _postgresql_engines(url: URL, name: str) -> tuple[AsyncEngine, AsyncEngine]:
    """Two pools, so that storing a message never queues behind the reads of a thousand turns."""
    connector = Connector(url, name, IDLE_TRANSACTION_SECONDS, TIMEOUT_SECONDS)
    pool = partial(_engine, connector.url, max_overflow=0, connect_args=connector.arguments)
    return pool(pool_size=4, isolation_level="AUTOCOMMIT"), pool(pool_size=8)
