"""Records a refund as paid once the shop's own system shows that staff have made it there."""

from collections.abc import Sequence
from contextlib import suppress

from huoji.shop.actor import SYSTEM
from huoji.shop.locking import lock_shop
from huoji.shop.orders.book import Orders
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.orders.payouts import ACCEPTED
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds import repository
from huoji.shop.refunds.model import RefundStatus
from huoji.store.database import Database


class RefundSettler:
    """Safe in any number of processes: a payout is matched again under the shop's lock."""

    def __init__(self, database: Database, orders: Orders) -> None:
        self._database = database
        self._orders = orders

    async def settle_payable(self) -> None:
        """The few that staff may be paying at this moment."""
        await self.settle(("awaiting_payment",))

    async def settle(self, statuses: Sequence[RefundStatus] = ACCEPTED) -> None:
        if not self._orders.source.lists_payouts:
            return
        async with self._database.read() as connection:
            waiting = await repository.listing(connection, statuses=statuses)
        with suppress(SourceUnavailable):  # the next round will see them
            for order_id in dict.fromkeys(refund.order_id for refund in waiting):
                if (order := await self._orders.get(order_id)) and order.shown_as_paid:
                    await self._record(order)

    async def _record(self, seen: OrderView) -> None:
        async with self._database.write() as connection:
            await lock_shop(connection)
            order = await self._orders.reread(connection, seen)
            for refund in order.shown_as_paid if order else ():
                await repository.change(connection, refund, "paid", SYSTEM, status="paid", conflict=None)
