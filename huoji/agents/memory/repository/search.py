"""Keyword search over one customer's own transcripts."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Select, bindparam, case, func, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.store.conversations import Conversation
from huoji.store.tables.memory import resets
from huoji.store.tables.messaging import conversations, transcript

SEARCHED_LINES = 2000
MOST_TERMS = 8
MOST_MATCHES = 12


class Match(NamedTuple):
    role: str
    text: str
    said_at: datetime
    answer: str | None
    """The shop's next line."""


def _statement() -> Select[str, str, datetime, str]:
    lines, other, thread = transcript.c, transcript.alias().c, conversations.c
    oldest_searched = (
        select(other.id)
        .where(other.conversation == thread.key)
        .order_by(other.id.desc())
        .offset(SEARCHED_LINES)
        .limit(1)
        .scalar_subquery()
    )
    # Materialised, so that no planner starts from the whole transcript.
    own = (
        select(
            thread.key,
            func.coalesce(oldest_searched, 0).label("floor"),
            func.coalesce(resets.c.through, 0).label("reset"),
        )
        .outerjoin(resets, resets.c.conversation == thread.key)
        .where((thread.key == bindparam("key")) | (thread.customer_id == bindparam("customer")))
        .cte()
        .prefix_with("MATERIALIZED")
    )
    has = [lines.text.ilike(bindparam(f"term{n}")) for n in range(MOST_TERMS)]
    hits = [case((found, 1.0), else_=0.0) for found in has]
    # A word that few lines have says more than one that many have.
    score = sum(
        (hit / (func.sum(hit).over() + 1) for hit in hits[1:]), hits[0] / (func.sum(hits[0]).over() + 1)
    )
    best = (
        select(lines.id, lines.conversation, lines.role, lines.text, lines.created_at, score.label("score"))
        .join_from(own, transcript, (lines.conversation == own.c.key) & (lines.id > own.c.floor))
        .where(lines.id > own.c.reset, lines.role != "bot", or_(*has))
        .where((lines.conversation != bindparam("key")) | (lines.id < bindparam("before")))
        .order_by(score.desc(), lines.id.desc())
        .limit(MOST_MATCHES)
        .subquery()
    )
    answer = (
        select(other.text)
        .where(other.conversation == best.c.conversation, other.id > best.c.id, other.role != "customer")
        .order_by(other.id)
        .limit(1)
        .scalar_subquery()
    )
    return select(best.c.role, best.c.text, best.c.created_at, answer).order_by(
        best.c.score.desc(), best.c.id.desc()
    )


_SEARCH = _statement()


async def search_lines(
    connection: AsyncConnection, conversation: Conversation, terms: Sequence[str], before: int
) -> list[Match]:
    """The best first. In this conversation, only lines before the id `before` are searched."""
    wanted = {f"term{n}": f"%{terms[n]}%" if n < len(terms) else None for n in range(MOST_TERMS)}
    customer = None if conversation.key.is_group else conversation.customer_id
    rows = await connection.execute(
        _SEARCH, {"key": str(conversation.key), "customer": customer, "before": before, **wanted}
    )
    return [Match(*row) for row in rows]
