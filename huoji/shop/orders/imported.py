"""The built-in order source: what the shop's exports said."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, func, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.orders.model import Order
from huoji.shop.orders.numbers import order_key
from huoji.shop.phones import real_phone
from huoji.store.database import Database
from huoji.store.tables.orders import current_orders

_SEARCHED = ("customer_id", "customer_name", "phone", "email", "product", "tracking_number")


class ImportedOrders:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, order_id: str) -> Order | None:
        async with self._database.read() as connection:
            return await self.get_in(connection, order_id)

    async def get_in(self, connection: AsyncConnection, order_id: str) -> Order | None:
        query = select(current_orders).where(current_orders.c.order_key == order_key(order_id))
        row = (await connection.execute(query)).mappings().first()
        return Order.model_validate(row) if row else None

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
        """For staff only: any part of a number, a customer's details or a product. No text matches all."""
        matches: list[ColumnElement[bool]] = []
        if text := text.strip():
            matches.append(current_orders.c.order_key.contains(order_key(text) or text, autoescape=True))
            matches += [current_orders.c[name].icontains(text, autoescape=True) for name in _SEARCHED]
        return await self._newest(matches, limit, offset)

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
