"""What staff do to exchanges. Each method raises `Refusal`, and changes nothing, when it cannot be done.

`seen` is the stage on the page or card that staff acted from. If it is given and the exchange has moved on
since, the step is refused.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.live import Live
from huoji.shop.actor import Actor
from huoji.shop.orders.book import Orders
from huoji.shop.refunds import approval
from huoji.shop.refunds.rules import Rules
from huoji.shop.refusal import Refusal
from huoji.shop.tickets import repository
from huoji.shop.tickets.exchange_model import UNDER_WAY, Exchange, ExchangeChange, Stage
from huoji.shop.tickets.model import Ticket
from huoji.store.database import Database

MAX_TRACKING_LENGTH = 100


class StaffExchanges:
    def __init__(self, database: Database, orders: Orders, rules: Live[Rules]) -> None:
        self._database = database
        self._orders = orders
        self._rules = rules

    async def approve(
        self,
        reference: str,
        staff: str,
        *,
        keep_goods: bool = False,
        return_address: str = "",
        message: str = "",
        seen: str | None = None,
    ) -> Ticket:
        """Goods that have shipped by now come back first, unless the customer may keep them."""
        async with self._database.read() as connection:
            known = await repository.get(connection, reference)
        order = await self._orders.get(known.order_id) if known and known.order_id else None
        async with self._changing(reference, seen, "awaiting_approval") as (connection, ticket, exchange):
            order = await self._orders.reread(connection, order) if order else None
            if order is None:
                raise Refusal("no_such_order", f"There is no order {ticket.order_id}.")
            if order.status in ("cancelled", "refunded"):
                raise Refusal("order_ended", f"Order {order.order_id} is {order.status} by now.")
            rules, has_shipped = self._rules.current, exchange.has_shipped or order.has_left
            comes_back = has_shipped and rules.options.require_return and not keep_goods
            approved = {
                "stage": "awaiting_return" if comes_back else "awaiting_dispatch",
                "has_shipped": has_shipped,
                "return_address": approval.return_address(rules, return_address) if comes_back else "",
                "message": message,
            }
            return await _record(connection, ticket, "approved", staff, exchange.model_copy(update=approved))

    async def decline(
        self, reference: str, staff: str, *, message: str = "", seen: str | None = None
    ) -> Ticket:
        """Its units are free again. The customer reads `message`."""
        async with self._changing(reference, seen, *UNDER_WAY) as (connection, ticket, exchange):
            declined = exchange.model_copy(update={"stage": "declined", "message": message})
            return await _record(connection, ticket, "declined", staff, declined)

    async def mark_returned(
        self, reference: str, staff: str, *, tracking_number: str = "", seen: str | None = None
    ) -> Ticket:
        async with self._changing(reference, seen, "awaiting_return") as (connection, ticket, exchange):
            number = _checked(tracking_number) or exchange.return_tracking
            returned = exchange.model_copy(update={"stage": "awaiting_dispatch", "return_tracking": number})
            return await _record(connection, ticket, "returned", staff, returned)

    async def mark_dispatched(
        self, reference: str, staff: str, *, tracking_number: str = "", seen: str | None = None
    ) -> Ticket:
        """The new variant is on its way, or an unshipped order has been changed, which needs no number."""
        async with self._changing(reference, seen, "awaiting_dispatch") as (connection, ticket, exchange):
            number = _checked(tracking_number)
            if not number and exchange.has_shipped and self._rules.current.options.require_return:
                raise Refusal("tracking_needed", "Give the tracking number of the replacement.")
            done = exchange.model_copy(update={"stage": "done", "replacement_tracking": number})
            return await _record(connection, ticket, "dispatched", staff, done)

    @asynccontextmanager
    async def _changing(
        self, reference: str, seen: str | None, *stages: Stage
    ) -> AsyncIterator[tuple[AsyncConnection, Ticket, Exchange]]:
        async with self._database.write() as connection:
            ticket = await repository.get_locked(connection, reference)
            if ticket is None or ticket.exchange is None:
                raise Refusal("no_such_exchange", f"{reference} is not an exchange with items.")
            stage = ticket.exchange.stage
            standing = f"Exchange {ticket.reference} is {stage.replace('_', ' ')}."
            if stage not in stages:
                raise Refusal("wrong_status", standing)
            if seen not in (None, stage):
                raise Refusal("stale", standing)
            yield connection, ticket, ticket.exchange


async def _record(
    connection: AsyncConnection, ticket: Ticket, what: ExchangeChange, staff: str, exchange: Exchange
) -> Ticket:
    """The last step closes the ticket. After any other, the wait for staff begins anew."""
    now = clock.now()
    fields = (
        {"waiting_since": now, "escalated_at": None}
        if exchange.is_under_way
        else {"status": "closed", "closed_as": "closed", "closed_at": now}
    )
    return await repository.change(connection, ticket, what, Actor.staff(staff), exchange=exchange, **fields)


def _checked(tracking_number: str) -> str:
    if len(number := " ".join(tracking_number.split())) > MAX_TRACKING_LENGTH:
        raise Refusal("too_long", f"A tracking number may have {MAX_TRACKING_LENGTH} characters.")
    return number
