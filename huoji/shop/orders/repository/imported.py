"""The built-in order source: what the shop's exports said."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, and_, func, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.orders.model import Order
from huoji.shop.orders.numbers import answers_to, loose_key, order_key
from huoji.shop.orders.source import OrderSource
from huoji.shop.phones import real_phone
from huoji.shop.search_words import MOST_WORDS, SearchWord, search_words
from huoji.store.database import Database
from huoji.store.tables.orders import current_orders, order_aliases

MAX_MATCHES = 50
_SEARCHED = ("customer_id", "customer_name", "email", "product")


class ImportedOrders(OrderSource):
    takes_imports = True

    def __init__(self, database: Database) -> None:
        self._database = database
        self.searcher = self.transaction_reader = self

    async def get(self, order_id: str) -> Order | None:
        async with self._database.read() as connection:
            return await self.get_in(connection, order_id)

    async def get_in(self, connection: AsyncConnection, order_id: str) -> Order | None:
        query = select(current_orders).where(current_orders.c.order_key == order_key(order_id))
        row = (await connection.execute(query)).mappings().first()
        return Order.model_validate(row) if row else None

    async def matching(self, number: str) -> Sequence[Order]:
        loose = loose_key(number)
        aliased = select(order_aliases.c.order_key).where(order_aliases.c.alias == loose).limit(MAX_MATCHES)
        async with self._database.read() as connection:
            keys = {order_key(number), loose, *await connection.scalars(aliased)}
        found = await self._newest([current_orders.c.order_key.in_(keys)], len(keys))
        return [order for order in found if answers_to(order, number)]

    async def find(
        self, *, customer_id: str | None = None, phone: str | None = None, limit: int = 10
    ) -> Sequence[Order]:
        matches = []
        if customer_id:
            matches.append(current_orders.c.customer_id == customer_id)
        if number := real_phone(phone or ""):
            matches.append(current_orders.c.phone == number)
        return await self._newest(matches, limit) if matches else []

    async def search(self, text: str = "", limit: int = 50, offset: int = 0) -> Sequence[Order]:
        """Those that have every word, each in any of the searched fields."""
        words = search_words(text)
        # Numbers with spaces between them are one phone number, unless no order has that.
        apart = [word for part in text.split() for word in search_words(part)][:MOST_WORDS]
        if len(apart) > len(words) and not await self._newest([and_(*map(_has, words))], 1):
            words = apart
        return await self._newest([and_(*map(_has, words))] if words else [], limit, offset)

    async def count(self) -> int:
        async with self._database.read() as connection:
            return await connection.scalar(select(func.count()).select_from(current_orders)) or 0

    async def _newest(self, any_of: Sequence[ColumnElement[Any]], limit: int, offset: int = 0) -> list[Order]:
        query = (
            select(current_orders)
            .order_by(current_orders.c.ordered_at.desc().nulls_last(), current_orders.c.order_key.desc())
            .limit(limit)
            .offset(offset)
        )
        async with self._database.read() as connection:
            rows = await connection.execute(query.where(or_(*any_of)) if any_of else query)
        return [Order.model_validate(row) for row in rows.mappings()]


def _has(word: SearchWord) -> ColumnElement[bool]:
    order, joined = current_orders.c, loose_key(word.text) or word.text
    undashed = func.replace(func.replace(order.order_key, "-", ""), "_", "")
    return or_(
        undashed.contains(joined, autoescape=True),
        order.tracking_number.icontains(joined, autoescape=True),
        order.phone.contains(word.phone or joined, autoescape=True),
        *(order[name].icontains(word.text, autoescape=True) for name in _SEARCHED),
    )
