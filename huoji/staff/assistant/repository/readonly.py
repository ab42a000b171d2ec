"""Runs one query on a connection of its own that cannot write, within limits of time and size."""

import asyncio
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import URL, NullPool
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import create_async_engine

from huoji.staff.assistant.answer import Cell
from huoji.staff.assistant.repository.views import BASE_TABLES, PREFIX
from huoji.store.database import Database
from huoji.store.postgresql import Connector

MAX_ROWS, MAX_COLUMNS, MAX_CELL = 50, 20, 200
MAX_SECONDS = 5.0

_Fetched = tuple[Sequence[str], Sequence[Sequence[Any]]]


class QueryFailed(Exception):
    pass


@dataclass(frozen=True)
class Result:
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    has_more: bool


async def run_read_only(database: Database, sql: str, zone: ZoneInfo) -> Result:
    """Raises `QueryFailed`."""
    try:
        if database.is_sqlite:
            names, rows = await asyncio.to_thread(_on_sqlite, Path(database.url.database or ""), sql, zone)
        else:
            names, rows = await _on_postgresql(database.url, sql)
    except (sqlite3.Error, DBAPIError) as error:
        reason = str(getattr(error, "orig", error)).replace(PREFIX, "").partition("\n")[0]
        too_slow = reason == "interrupted" or "statement timeout" in reason
        raise QueryFailed(
            f"it took more than {MAX_SECONDS:g} s" if too_slow else reason[:MAX_CELL]
        ) from error
    if len(names) > MAX_COLUMNS:
        raise QueryFailed(f"it has more than {MAX_COLUMNS} columns")
    return Result(
        tuple(name.replace(PREFIX, "")[:MAX_CELL] for name in names),
        tuple(tuple(map(_cell, row)) for row in rows[:MAX_ROWS]),
        has_more=len(rows) > MAX_ROWS,
    )


def _on_sqlite(path: Path, sql: str, zone: ZoneInfo) -> _Fetched:
    def shop_time(utc: str | None) -> str | None:
        return utc and f"{datetime.fromisoformat(utc).replace(tzinfo=UTC).astimezone(zone):%F %T}"

    deadline = time.monotonic() + MAX_SECONDS
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        connection.create_function("shop_time", 1, shop_time, deterministic=True)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 1_000_000)
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
        connection.set_authorizer(_authorize)
        cursor = connection.execute(sql)
        return [column[0] for column in cursor.description], cursor.fetchmany(MAX_ROWS + 1)


def _authorize(action: int, table: str | None, *_: str | None) -> int:
    readable = action == sqlite3.SQLITE_READ and table and (table in BASE_TABLES or table.startswith(PREFIX))
    allowed = readable or action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION)
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


async def _on_postgresql(url: URL, sql: str) -> _Fetched:
    settings = {
        "transaction_read_only": "on",
        "statement_timeout": str(int(MAX_SECONDS * 1000)),
        "standard_conforming_strings": "on",
        "jit": "off",  # Compiling a query does not heed the time-out.
    }
    connector = Connector(url, "huoji question", MAX_SECONDS, MAX_SECONDS + 10)
    engine = create_async_engine(connector.url, poolclass=NullPool, connect_args=connector.arguments)
    async with engine.connect() as connection:
        for name, value in settings.items():
            await connection.exec_driver_sql(f"SET LOCAL {name} = {value}")
        result = await connection.exec_driver_sql(sql)
        return list(result.keys()), result.fetchmany(MAX_ROWS + 1)


def _cell(value: object) -> Cell:
    if isinstance(value, Decimal | float) and abs(number := float(value)) < 1e15:
        return int(number) if number.is_integer() else round(number, 4)
    if value is None or isinstance(value, int):
        return value
    text = f"{value:%F %T}" if isinstance(value, datetime) else str(value)
    return text if len(text) <= MAX_CELL else text[: MAX_CELL - 1] + "…"
