"""Every order, for staff and for the rules. A customer's way to an order is `Identity`."""

from collections.abc import Sequence

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.options import OrderOptions
from huoji.shop.orders.model import Order
from huoji.shop.orders.numbers import OrderNumbers, order_key
from huoji.shop.orders.repository.ledger import ledgers
from huoji.shop.orders.source import OrderSource
from huoji.shop.orders.tracking import TrackingLinks
from huoji.shop.orders.view import OrderView, TrackedParcel, as_in_source, lay_over
from huoji.shop.phones import real_phone
from huoji.store.database import Database


class Orders:
    """With a live source behind it, a look-up may raise `SourceUnavailable`."""

    def __init__(self, database: Database, source: OrderSource, options: OrderOptions) -> None:
        self._database = database
        self._links = TrackingLinks(options.tracking_links)
        self.source = source
        self.numbers = OrderNumbers(options.pattern)
        self.takes_imports = source.takes_imports
        self.can_search = source.searcher is not None
        self.moves_money = source.payer is not None

    async def get(self, order_id: str) -> OrderView | None:
        order = await self.source.get(order_id)
        return (await self.views([order]))[0] if order else None

    async def find(
        self, *, customer_id: str | None = None, phone: str | None = None, limit: int = 10
    ) -> list[OrderView]:
        return await self.views(await self.source.find(customer_id=customer_id, phone=phone, limit=limit))

    async def search(self, text: str = "", limit: int = 50, offset: int = 0) -> list[OrderView]:
        """For staff. A source that cannot search is asked for a whole number, customer id or phone."""
        if self.source.searcher:
            return await self.views(await self.source.searcher.search(text, limit, offset))
        if not (text := text.strip()):
            return []
        found = [
            *await self.source.matching(text),
            *await self.source.find(customer_id=text, phone=real_phone(text), limit=offset + limit),
        ]
        return await self.views(list({order.order_id: order for order in found}.values())[offset:][:limit])

    async def views(self, orders: Sequence[Order]) -> list[OrderView]:
        if not orders:
            return []
        async with self._database.read() as connection:
            return await self._views_in(connection, orders)

    async def reread(self, connection: AsyncConnection, seen: OrderView) -> OrderView | None:
        """The order as this transaction sees it.

        A live source cannot be asked from in here. One that pays checks again when the refund reaches it.
        """
        reader = self.source.transaction_reader
        order = await reader.get_in(connection, seen.order_id) if reader else as_in_source(seen)
        return (await self._views_in(connection, [order]))[0] if order else None

    async def _views_in(self, connection: AsyncConnection, orders: Sequence[Order]) -> list[OrderView]:
        keys = [order_key(order.order_id) for order in orders]
        ledger = await ledgers(connection, keys)
        return [
            lay_over(
                order, ledger[key].refunds, ledger[key].elsewhere, self._tracked(order), ledger[key].exchanges
            )
            for key, order in zip(keys, orders, strict=True)
        ]

    def _tracked(self, order: Order) -> list[TrackedParcel]:
        return [TrackedParcel(**dict(parcel) | {"link": self._links.of(parcel)}) for parcel in order.parcels]
