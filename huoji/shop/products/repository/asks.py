"""What customers asked for and could not buy."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date
from typing import Literal

from sqlalchemy import delete, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.store.database import upsert
from huoji.store.tables.products import product_asks as asks

AskKind = Literal["sold_out", "not_sold"]


@dataclass(frozen=True)
class Ask:
    """An effect that records it."""

    conversation: str
    day: date
    kind: AskKind
    subject: str
    """The id of a variant or a product that is sold out, or the customer's words for what is not sold."""

    async def apply(self, connection: AsyncConnection) -> None:
        await connection.execute(upsert(connection, asks).values(asdict(self)).on_conflict_do_nothing())


async def most_asked(connection: AsyncConnection, kind: AskKind, since: date, limit: int) -> dict[str, int]:
    """How many conversations asked for each subject, most first."""
    people = func.count(asks.c.conversation.distinct())
    query = (
        select(asks.c.subject, people)
        .where(asks.c.kind == kind, asks.c.day >= since)
        .group_by(asks.c.subject)
    )
    rows = await connection.execute(query.order_by(people.desc(), asks.c.subject).limit(limit))
    return {row[0]: row[1] for row in rows}


async def erase(connection: AsyncConnection, conversations: Sequence[str]) -> None:
    await connection.execute(delete(asks).where(asks.c.conversation.in_(conversations)))


async def expire(connection: AsyncConnection, before: date) -> None:
    await connection.execute(delete(asks).where(asks.c.day < before))
