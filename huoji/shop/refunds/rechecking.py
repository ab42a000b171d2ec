"""Puts a refund on hold when its order's data comes to conflict with it, and resumes it when that ends."""

from contextlib import suppress

from huoji.shop.actor import SYSTEM
from huoji.shop.locking import lock_shop
from huoji.shop.orders.book import Orders
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds import repository
from huoji.shop.refunds.model import WITH_STAFF, RefundChange
from huoji.store.database import Database


class RefundRechecker:
    """Staff hear of each change once, however many processes run this: it checks again under the lock."""

    def __init__(self, database: Database, orders: Orders) -> None:
        self._database = database
        self._orders = orders

    async def recheck_open(self) -> None:
        async with self._database.read() as connection:
            waiting = await repository.listing(connection, statuses=WITH_STAFF)
        with suppress(SourceUnavailable):  # the next round will see them
            for refund in waiting:
                order = await self._orders.get(refund.order_id)
                if order and order.conflict_with(refund) != refund.conflict:
                    await self._record(refund.reference, order)

    async def _record(self, reference: str, seen: OrderView) -> None:
        async with self._database.write() as connection:
            await lock_shop(connection)
            refund = await repository.get(connection, reference)
            order = await self._orders.reread(connection, seen)
            if refund is None or order is None or refund.status not in WITH_STAFF:
                return  # staff have just moved it on
            if (conflict := order.conflict_with(refund)) != refund.conflict:
                what: RefundChange = "held" if conflict else "resumed"
                await repository.change(connection, refund, what, SYSTEM, conflict=conflict)
