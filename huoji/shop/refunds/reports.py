"""What staff read about refunds: searches, audit trails, the do-not-ship list and the export."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from huoji import clock
from huoji.shop.orders.book import Orders
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.refunds import repository
from huoji.shop.refunds.model import Refund, RefundStatus, TrailEntry
from huoji.store.database import Database

PAID_STAYS_LISTED = timedelta(days=30)
SEARCHED_ORDERS, EXPORT_BATCH, LOOKUPS_AT_ONCE = 1000, 500, 8


@dataclass(frozen=True)
class ExportRow:
    refund: Refund
    customer_name: str
    notes: Sequence[str]


class RefundReports:
    def __init__(self, database: Database, orders: Orders) -> None:
        self._database = database
        self._orders = orders

    async def search(
        self, text: str, *, statuses: Sequence[RefundStatus] = (), limit: int | None = None, offset: int = 0
    ) -> list[Refund]:
        """Newest first. It finds by whatever finds the order, too. No text matches all."""
        orders = []
        if text := text.strip():
            with suppress(SourceUnavailable):
                orders = [each.order_id for each in await self._orders.search(text, SEARCHED_ORDERS)]
        async with self._database.read() as connection:
            return await repository.search(connection, text, orders, statuses, limit, offset)

    async def trail(self, reference: str) -> list[TrailEntry]:
        async with self._database.read() as connection:
            return await repository.trail(connection, reference)

    async def do_not_ship(self) -> list[Refund]:
        """Cancelled orders and items, and parcels to stop, until the goods are safe or the data agrees."""
        async with self._database.read() as connection:
            candidates = await repository.holding_goods(connection, clock.now() - PAID_STAYS_LISTED)
        return [refund for refund in candidates if refund.is_open or await self._could_still_ship(refund)]

    async def export(self, text: str = "", statuses: Sequence[RefundStatus] = ()) -> list[ExportRow]:
        # By reference, since a refund made meanwhile moves the others down a place.
        refunds: dict[str, Refund] = {}
        notes: dict[str, list[str]] = {}
        offset = 0
        while batch := await self.search(text, statuses=statuses, limit=EXPORT_BATCH, offset=offset):
            refunds |= {refund.reference: refund for refund in batch}
            async with self._database.read() as connection:
                notes |= await repository.notes(connection, [refund.reference for refund in batch])
            offset += len(batch)
        names = await self._customer_names(list({refund.order_id for refund in refunds.values()}))
        return [
            ExportRow(each, names.get(each.order_id, ""), notes[each.reference]) for each in refunds.values()
        ]

    async def _customer_names(self, order_ids: Sequence[str]) -> dict[str, str]:
        """As many as the source gives before it fails: the export is worth having without them."""
        names: dict[str, str] = {}
        with suppress(SourceUnavailable):
            for start in range(0, len(order_ids), LOOKUPS_AT_ONCE):
                some = order_ids[start : start + LOOKUPS_AT_ONCE]
                orders = await asyncio.gather(*map(self._orders.source.get, some))
                names |= {key: order.customer_name for key, order in zip(some, orders, strict=True) if order}
        return names

    async def _could_still_ship(self, refund: Refund) -> bool:
        if self._orders.moves_money and not refund.partial:  # the shop's system has cancelled it
            return False
        try:
            order = await self._orders.source.get(refund.order_id)
        except SourceUnavailable:
            return True
        # The rest of a partly cancelled order is meant to ship.
        return order is not None and (
            order.status == "pending" or (order.status == "shipped" and not refund.partial)
        )
