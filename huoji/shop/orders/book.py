"""Every order, for staff and for the rules. A customer's way to an order is `Identity`."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.integrations.order_api import HttpOrders
from huoji.shop.options import OrderOptions
from huoji.shop.orders.imported import ImportedOrders
from huoji.shop.orders.model import Order
from huoji.shop.orders.numbers import OrderNumbers, order_key
from huoji.shop.orders.tracking import TrackingLinks
from huoji.shop.orders.view import OrderView, TrackedParcel, as_in_source, lay_over
from huoji.shop.refunds.model import Refund
from huoji.store.database import Database
from huoji.store.tables.shop import refund_balances, refunds


class Orders:
    """With the shop's own system behind it, a look-up may raise `SourceUnavailable`."""

    def __init__(
        self, database: Database, source: ImportedOrders | HttpOrders, options: OrderOptions
    ) -> None:
        self._database = database
        self._links = TrackingLinks(options.tracking_links)
        self.source = source
        self.numbers = OrderNumbers(options.pattern)

    async def get(self, order_id: str) -> OrderView | None:
        order = await self.source.get(order_id)
        return (await self.views([order]))[0] if order else None

    async def find(
        self, *, customer_id: str | None = None, phone: str | None = None, limit: int = 10
    ) -> list[OrderView]:
        return await self.views(await self.source.find(customer_id=customer_id, phone=phone, limit=limit))

    async def views(self, orders: Sequence[Order]) -> list[OrderView]:
        if not orders:
            return []
        async with self._database.read() as connection:
            return await self._views_in(connection, orders)

    async def reread(self, connection: AsyncConnection, seen: OrderView) -> OrderView | None:
        """The order as this transaction sees it.

        The shop's own system cannot be asked from in here. It checks again when the refund reaches it.
        """
        if isinstance(self.source, ImportedOrders):
            order = await self.source.get_in(connection, seen.order_id)
        else:
            order = as_in_source(seen)
        return (await self._views_in(connection, [order]))[0] if order else None

    async def _views_in(self, connection: AsyncConnection, orders: Sequence[Order]) -> list[OrderView]:
        keys = [order_key(order.order_id) for order in orders]
        query = select(refunds, refund_balances.c.elsewhere).join(refund_balances)
        rows = await connection.execute(query.where(refunds.c.order_key.in_(keys)).order_by(refunds.c.id))
        ledger: dict[str, list[Refund]] = {key: [] for key in keys}
        elsewhere = dict.fromkeys(keys, 0)
        for row in rows:
            ledger[row.order_key].append(Refund.model_validate(row))
            elsewhere[row.order_key] = row.elsewhere
        return [
            lay_over(order, ledger[key], elsewhere[key], self._tracked(order))
            for key, order in zip(keys, orders, strict=True)
        ]

    def _tracked(self, order: Order) -> list[TrackedParcel]:
        return [TrackedParcel(**dict(parcel) | {"link": self._links.of(parcel)}) for parcel in order.parcels]
