"""Every order, for staff and for the rules. A customer's way to an order is `Identity`."""

from collections.abc import Mapping, Sequence

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.options import OrderOptions
from huoji.shop.orders.model import Order, Parcel, TrackedParcel
from huoji.shop.orders.numbers import OrderNumbers, order_key, series_of
from huoji.shop.orders.once_per_turn import OncePerTurn
from huoji.shop.orders.repository.ledger import ledgers
from huoji.shop.orders.source import OrderSource
from huoji.shop.orders.tracking import TrackingLinks
from huoji.shop.orders.view import OrderView, as_in_source, lay_over
from huoji.shop.parcels.model import Scan
from huoji.shop.parcels.service import ParcelScans
from huoji.shop.phones import real_phone
from huoji.store.database import Database

SERIES_SAMPLE = 20


class Orders:
    """With a live source behind it, a look-up may raise `SourceUnavailable`."""

    def __init__(
        self, database: Database, source: OrderSource, options: OrderOptions, scans: ParcelScans
    ) -> None:
        self._scans = scans
        self._database = database
        self._links = TrackingLinks(options.tracking_links)
        self.source = source
        self.lookup = source if source.transaction_reader else OncePerTurn(source)
        """Finds orders as `source` does, and spares a live one the repeats of a customer's turn."""
        self.numbers = OrderNumbers(options.pattern, confirmation_numbers=source.has_confirmation_numbers)
        self.takes_imports = source.takes_imports
        self.can_search = source.searcher is not None
        self.moves_money = source.payer is not None

    async def get(self, order_id: str) -> OrderView | None:
        order = await self.lookup.get(order_id)
        return (await self.views([order]))[0] if order else None

    async def find(
        self, *, customer_id: str | None = None, phone: str | None = None, limit: int = 10
    ) -> list[OrderView]:
        return await self.views(await self.lookup.find(customer_id=customer_id, phone=phone, limit=limit))

    async def series(self) -> set[tuple[int, str]]:
        """The shapes of the shop's order numbers, which tell nothing of any one order."""
        if not (self.takes_imports and self.source.searcher):
            return set()
        keys = (
            order_key(order.order_id) for order in await self.source.searcher.search("", SERIES_SAMPLE, 0)
        )
        return {series_of(key) for key in keys if key}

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

    async def traced(self, order: Order) -> OrderView:
        """With its parcels looked up, for a customer who may see it and has asked about it."""
        await self._scans.refresh(order)
        return (await self.views([order]))[0]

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
        scans = await self._scans.known(connection, orders)
        return [
            lay_over(
                order,
                ledger[key].refunds,
                ledger[key].elsewhere,
                self._tracked(order, found),
                ledger[key].exchanges,
            )
            for key, order, found in zip(keys, orders, scans, strict=True)
        ]

    def _tracked(self, order: Order, scans: Mapping[Parcel, Scan]) -> list[TrackedParcel]:
        tracked = []
        for parcel in order.parcels:
            given = dict(parcel)
            link, scan = given.get("link") or self._links.of(parcel), scans.get(parcel) or given.get("scan")
            tracked.append(TrackedParcel(**given | {"link": link, "scan": scan}))
        return tracked
