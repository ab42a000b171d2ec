"""Searches all that customers and staff wrote. Lines are indexed in the background, off a turn's path."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, Select, Text, bindparam, column, exists, func, select, text

from huoji.store.database import Database, upsert
from huoji.store.tables.messaging import transcript
from huoji.store.tables.search import SEARCH_INDEX, search_terms
from huoji.text.ngrams import contains_all, squeeze, terms_of

MOST_LINES = 1000
"""A search reads this many of the newest lines that may match."""
BATCH = 500
LATE_COMMITS = 2000
"""On PostgreSQL a line may be committed after lines with higher ids."""

_line = transcript.c
_LINES = select(_line.id, _line.conversation, _line.text, _line.created_at).where(_line.role != "bot")
_LAST_INDEXED = select(func.coalesce(func.max(search_terms.c.line_id), 0))
_IN_SQLITE = f"SELECT rowid AS id FROM {SEARCH_INDEX}(:terms) ORDER BY rowid DESC LIMIT {MOST_LINES}"
# Materialised, or the planner would look for a rare word by reading the table backwards.
_IN_POSTGRESQL = f"""
    WITH found AS MATERIALIZED (
        SELECT line_id AS id FROM search_terms
        WHERE string_to_array(terms, ' ')::integer[] @> string_to_array(:terms, ' ')::integer[]
    ) SELECT id FROM found ORDER BY id DESC LIMIT {MOST_LINES}
"""


class MessageSearch:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def find(self, words: Sequence[str]) -> list[Row[Any]]:
        """The lines that have all the words, newest first. One or two letters search only recent lines."""
        if not (words := [word for word in words if squeeze(word)]):
            return []
        recent, queries = _LINES, []
        if terms := set().union(*map(terms_of, words)):
            indexed = text(_IN_SQLITE if self._database.is_sqlite else _IN_POSTGRESQL)
            ids = indexed.bindparams(terms=_joined(terms)).columns(column("id")).subquery()
            recent, queries = await self._unindexed(), [_LINES.join(ids, ids.c.id == _line.id)]
        async with self._database.read() as connection:
            # In this order, a line that is indexed meanwhile is read twice rather than missed.
            queries.insert(0, recent.order_by(_line.id.desc()).limit(MOST_LINES))
            rows = {row.id: row for query in queries for row in await connection.execute(query)}
        newest_first = [rows[key] for key in sorted(rows, reverse=True)]
        return await asyncio.to_thread(lambda: [row for row in newest_first if contains_all(row.text, words)])

    async def index_new_lines(self) -> None:
        """Any number of processes may call it."""
        while True:
            query = (await self._unindexed()).order_by(_line.id).limit(BATCH)
            async with self._database.read() as connection:
                lines = (await connection.execute(query)).all()
            if lines:
                await self._store(await asyncio.to_thread(_with_terms, lines))
            if len(lines) < BATCH:
                return

    async def _unindexed(self) -> Select[*tuple[Any, ...]]:
        async with self._database.read() as connection:
            floor = (await connection.execute(_LAST_INDEXED)).scalar_one() - LATE_COMMITS
        is_indexed = exists().where(search_terms.c.line_id == _line.id, search_terms.c.line_id > floor)
        return _LINES.where(_line.id > floor, ~is_indexed)

    async def _store(self, rows: Sequence[dict[str, Any]]) -> None:
        still_there = select(_line.id, bindparam("joined", type_=Text)).where(_line.id == bindparam("line"))
        async with self._database.write(flush=False) as connection:
            began = time.monotonic()
            statement = upsert(connection, search_terms).from_select(["line_id", "terms"], still_there)
            await connection.execute(statement.on_conflict_do_nothing(), rows)
        if self._database.is_sqlite:  # Another process only polls for the lock, so it must often be free.
            await asyncio.sleep(min(time.monotonic() - began, 0.1))


def _with_terms(lines: Sequence[Row[Any]]) -> list[dict[str, Any]]:
    return [{"line": line.id, "joined": _joined(terms_of(line.text))} for line in lines]


def _joined(terms: set[int]) -> str:
    return " ".join(map(str, sorted(terms)))
