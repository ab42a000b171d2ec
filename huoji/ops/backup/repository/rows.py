"""A table as JSON Lines: the columns' names, then one array a row. The columns' types decide the rest."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import IO, Any

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    Date,
    DateTime,
    LargeBinary,
    Table,
    Text,
    TypeDecorator,
    cast,
    select,
    tuple_,
)

from huoji.store.tables.messaging import shared_state

ROWS_AT_ONCE = 1000
FILES_AT_ONCE = 4
"""For tables whose rows may each hold a whole document or attachment."""
BYTES_AT_ONCE = 4 * 2**20


def write_rows(connection: Connection, table: Table, out: IO[bytes]) -> int:
    # JSON is kept as its text, which tells a stored null from no value.
    columns = [cast(column, Text) if _is_json(column) else column for column in table.c]
    holds_files = any(isinstance(column.type, LargeBinary) for column in table.c)
    key = list(table.primary_key)
    query = select(*columns).order_by(*key).limit(FILES_AT_ONCE if holds_files else ROWS_AT_ONCE)
    if table is shared_state:  # WeChat's access tokens are secrets, and are fetched again
        query = query.where(~shared_state.c.name.startswith("token:"))
    out.write(_line(table.c.keys()))
    if table.info.get("derived") or table.info.get("secret"):
        return 0
    count, page = 0, query
    while rows := connection.execute(page).all():  # in pages, since a pooler may allow no cursor
        out.write(b"".join(_line(list(row)) for row in rows))
        count += len(rows)
        page = query.where(tuple_(*key) > tuple(rows[-1]._mapping[column] for column in key))
    return count


def read_rows(connection: Connection, table: Table, source: IO[bytes]) -> int:
    """Into a reflected table."""
    names = json.loads(source.readline())
    for column in table.c:
        if isinstance(column.type, JSON):
            column.type = JSON(none_as_null=True)
    decoders = [_decoder(table.c[name]) for name in names]
    count = 0
    while lines := source.readlines(BYTES_AT_ONCE):
        rows = [
            {
                name: decode(value) if decode and value is not None else value
                for name, decode, value in zip(names, decoders, json.loads(line), strict=True)
            }
            for line in lines
        ]
        connection.execute(table.insert(), rows)
        count += len(rows)
    return count


def _is_json(column: Column[Any]) -> bool:
    kind = column.type
    return isinstance(kind.impl_instance if isinstance(kind, TypeDecorator) else kind, JSON)


def _line(values: list[Any]) -> bytes:
    return _ENCODER.encode(values).encode() + b"\n"


def _as_text(value: bytes | date) -> str:
    return b64encode(value).decode() if isinstance(value, bytes) else value.isoformat()


_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_as_text)


def _decoder(column: Column[Any]) -> Callable[[str], Any] | None:
    match column.type:
        case JSON():
            return lambda text: JSON.NULL if text == "null" else json.loads(text)
        case LargeBinary():
            return b64decode
        case DateTime():
            return lambda text: datetime.fromisoformat(text).astimezone(UTC).replace(tzinfo=None)
        case Date():
            return date.fromisoformat
    return None
