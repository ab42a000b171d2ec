"""One row of the list beside a conversation: who it is, and what they want."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

from sqlalchemy import Row, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.agents.understanding.substance import has_substance
from huoji.console.repository.customers import read_names
from huoji.store.tables.messaging import conversations, transcript

LINES_READ, LONGEST = 20, 160
SAME_VISIT = timedelta(days=1)

_has_substance = lru_cache(4096)(has_substance)  # The queue is read again every few seconds.


@dataclass(frozen=True)
class Listed:
    """A ticket or a chat that a list has chosen."""

    conversation: str | None
    ticket: Row[Any] | None = None
    """With `replied_at`, set while the customer waits for whoever claimed it."""
    line: Row[Any] | None = None
    """The one that a search found."""


@dataclass(frozen=True)
class Entry:
    chat: Row[*tuple[Any, ...]] | None
    ticket: Row[Any] | None
    name: str
    words: str
    at: datetime
    line_id: int | None


async def read_entries(connection: AsyncConnection, listed: Sequence[Listed]) -> list[Entry]:
    keys, chat = {each.conversation for each in listed if each.conversation}, conversations.c
    query = select(chat.key, chat.channel, chat.sender, chat.taken_by, chat.updated_at)
    chats = {row.key: row for row in await connection.execute(query.where(chat.key.in_(keys)))}
    names, said = await read_names(connection, keys), await _latest_lines(connection, keys)
    entries = []
    for each in listed:
        key, ticket, line = each.conversation or "", each.ticket, each.line
        if ticket is None and key not in chats:
            continue
        at = (
            ticket.replied_at or ticket.closed_at or ticket.waiting_since if ticket else chats[key].updated_at
        )
        words = line.text if line else _request(ticket, said[key])[:LONGEST]
        at, line_id = (line.created_at, line.id) if line else (at, None)
        entries.append(Entry(chats.get(key), ticket, names.get(key, ""), words, at, line_id))
    return entries


def _request(ticket: Row[Any] | None, lines: Sequence[Row[Any]]) -> str:
    """The latest words that say what the matter is. `lines` are the customer's, newest first."""
    if ticket is None:
        texts = [line.text for line in lines]
        return str(next(filter(_has_substance, texts), texts[0] if texts else ""))
    if ticket.replied_at and lines:
        replies = [line.text for line in lines if line.created_at > ticket.claimed_at]
        return str(next(filter(_has_substance, replies), lines[0].text))
    stated = [part for part in ticket.details[: 5 * LONGEST].splitlines() if _has_substance(part)]
    since, until = ticket.created_at - SAME_VISIT, ticket.closed_at or datetime.max.replace(tzinfo=UTC)
    around = (line.text for line in lines if since < line.created_at <= until)
    return " ".join(stated) or next(filter(_has_substance, around), "")


async def _latest_lines(connection: AsyncConnection, keys: Collection[str]) -> dict[str, list[Row[Any]]]:
    line, other, key = transcript.c, transcript.alias().c, conversations.c.key
    floor = select(other.id).where(other.conversation == key).order_by(other.id.desc()).offset(LINES_READ)
    # Materialised, so that no planner starts from the whole transcript.
    chats = select(key, func.coalesce(floor.limit(1).scalar_subquery(), 0).label("floor"))
    floors = chats.where(key.in_(keys)).cte().prefix_with("MATERIALIZED")
    query = (
        select(line.conversation, func.substr(line.text, 1, LONGEST).label("text"), line.created_at)
        .join_from(floors, transcript, (line.conversation == floors.c.key) & (line.id > floors.c.floor))
        .where(line.role == "customer")
    )
    said: dict[str, list[Any]] = defaultdict(list)
    for row in await connection.execute(query.order_by(line.id.desc())):
        said[row.conversation].append(row)
    return said
