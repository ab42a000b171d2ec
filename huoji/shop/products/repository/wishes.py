"""Who waits to hear that something is back in stock."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.messages import Language
from huoji.store.database import upsert
from huoji.store.tables.products import restock_wishes as wishes


@dataclass(frozen=True)
class Wish:
    """Also the effect that records it. Wishing twice is wishing once."""

    conversation: str
    language: Language
    product_id: str
    variant_ids: tuple[str, ...] = ()
    """Any one of them will do. Empty for any variant at all."""

    async def apply(self, connection: AsyncConnection) -> None:
        values = {"language": self.language, "created_at": clock.now()}
        insert = upsert(connection, wishes).values(_key(self) | values)
        await connection.execute(insert.on_conflict_do_update(index_elements=list(_key(self)), set_=values))


def _key(wish: Wish) -> dict[str, str]:
    variant_ids = " ".join(sorted(wish.variant_ids))
    return {"conversation": wish.conversation, "product_id": wish.product_id, "variant_ids": variant_ids}


async def waiting(connection: AsyncConnection) -> list[Wish]:
    rows = await connection.execute(select(wishes).order_by(wishes.c.created_at))
    return [
        Wish(row.conversation, row.language, row.product_id, tuple(row.variant_ids.split())) for row in rows
    ]


async def take(connection: AsyncConnection, wish: Wish) -> bool:
    """Removes it. False if another process, or /forget, came first."""
    return bool((await connection.execute(delete(wishes).filter_by(**_key(wish)))).rowcount)


async def erase(
    connection: AsyncConnection, conversations: Sequence[str], product_id: str | None = None
) -> None:
    statement = delete(wishes).where(wishes.c.conversation.in_(conversations))
    await connection.execute(statement.filter_by(product_id=product_id) if product_id else statement)


async def expire(connection: AsyncConnection, before: datetime) -> None:
    await connection.execute(delete(wishes).where(wishes.c.created_at < before))
