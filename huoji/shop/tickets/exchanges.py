"""A customer's way to an exchange: assess, confirm, send back. These only read; their effects write."""

from dataclasses import dataclass
from functools import partial

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.live import Live
from huoji.shop.actor import CUSTOMER
from huoji.shop.deferred import Deferred
from huoji.shop.identity.visitor import Visitor, reread_visitor
from huoji.shop.orders.balances import LineBalance
from huoji.shop.orders.book import Orders
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds import repository as refund_repository
from huoji.shop.refunds.model import RefundRequest, RefusalReason, Refused
from huoji.shop.refunds.rules import Rules
from huoji.shop.refunds.selection import names_real_units, select
from huoji.shop.tickets import repository
from huoji.shop.tickets.exchange_model import Exchange, ExchangeItem, ExchangeOffer, ExchangeRequest, Swap
from huoji.shop.tickets.model import MAX_DETAILS_LENGTH, Ticket, TicketRequest
from huoji.shop.tickets.service import Filing
from huoji.store.effects import Stale


@dataclass(frozen=True)
class ExistingExchange:
    ticket: Ticket


ExchangeDecision = ExchangeOffer | Refused | ExistingExchange


class Exchanges:
    def __init__(self, orders: Orders, rules: Live[Rules]) -> None:
        self._orders = orders
        self._rules = rules

    def assess(self, order: OrderView, visitor: Visitor, request: ExchangeRequest) -> ExchangeDecision:
        """A line may be in one swap of a request. Whether the new variant is in stock is not checked here."""
        if not visitor.access_to(order):
            return Refused("not_found")
        swaps = {swap.key: swap for swap in request.swaps}
        units = {key: swap.quantity for key, swap in swaps.items()}
        if not swaps or len(swaps) < len(request.swaps) or not names_real_units(order, units):
            return Refused("no_such_item")
        rules = self._rules.current
        asked = RefundRequest(units=units, reason=request.reason, has_parcel=request.has_parcel)
        if reason := _refuses_order(rules, order, request):
            return Refused(reason)
        has_shipped = rules.whereabouts(order, asked) != "pending"
        as_return = asked.model_copy(update={"has_parcel": has_shipped})
        selection = select(order, units, partial(rules.refuses_line, order, as_return))
        lines = {line.key: line for line in order.lines}
        if not selection.items:
            holding = [t for t in order.exchanges if any(t.reference in lines[key].held_by for key in units)]
            return ExistingExchange(holding[-1]) if holding else selection.refusal()
        items = tuple(_item(lines[item.key], swaps[item.key], item.quantity) for item in selection.items)
        known = [item.difference for item in items if item.difference is not None]
        return ExchangeOffer(
            order_id=order.order_id,
            request=request,
            items=items,
            refused=selection.refused,
            difference=sum(known) if len(known) == len(items) else None,
            currency=order.currency,
            has_shipped=has_shipped,
            number=len(order.exchanges) + 1,
        )

    async def confirm(
        self, offer: ExchangeOffer, visitor: Visitor, conversation: str, details: str = ""
    ) -> Filing | ExchangeDecision:
        """Files one ticket however often it is confirmed. Another offer means that the terms have changed."""
        order = await self._orders.get(offer.order_id)
        if order is None or not visitor.access_to(order):
            return Refused("not_found")
        if made := [each for each in order.exchanges[offer.number - 1 :] if each.items == offer.items]:
            return ExistingExchange(made[0])
        if (latest := self.assess(order, visitor, offer.request)) != offer:
            return latest
        request = TicketRequest(
            kind="exchange",
            conversation=conversation,
            customer_id=order.customer_id,
            order_id=order.order_id,
            reason="" if offer.request.reason == "change_of_mind" else offer.request.reason,
            details=details[-MAX_DETAILS_LENGTH:],
            # The old variant may leave the warehouse at any moment.
            priority="normal" if offer.has_shipped else "high",
        )
        exchange = Exchange(
            difference=offer.difference, currency=offer.currency, has_shipped=offer.has_shipped
        )
        ticket = Ticket.new(request).model_copy(update={"items": offer.items, "exchange": exchange})

        async def file(connection: AsyncConnection) -> None:
            await repository.lock(connection, conversation)
            current = await self._orders.reread(connection, order)
            asker = await reread_visitor(connection, visitor)
            if current is None or self.assess(current, asker, offer.request) != offer:
                raise Stale("the exchange's terms changed meanwhile")
            await refund_repository.record_lines(connection, current, offer.items)
            await repository.add(connection, ticket, "opened", CUSTOMER)

        return Filing(ticket, True, Deferred(file))

    def record_return(
        self, order: OrderView, visitor: Visitor, tracking_number: str, reference: str | None = None
    ) -> Filing | None:
        """The customer has sent the goods back. None when no exchange on the order waits for them."""
        awaited = [
            (ticket, ticket.exchange)
            for ticket in order.exchanges
            if ticket.exchange
            and ticket.exchange.stage == "awaiting_return"
            and reference in (None, ticket.reference)
        ]
        number = tracking_number.strip()
        if not awaited or not number or not visitor.access_to(order):
            return None
        ticket, exchange = min(
            awaited, key=lambda each: (each[1].return_tracking != number, bool(each[1].return_tracking))
        )
        sent = exchange.model_copy(update={"return_tracking": number})

        async def record(connection: AsyncConnection) -> None:
            current = await repository.get_locked(connection, ticket.reference)
            allowed = (await reread_visitor(connection, visitor)).access_to(order)
            if current is None or current.exchange != exchange or not allowed:
                raise Stale("the exchange changed meanwhile")
            if sent != exchange:
                await repository.change(connection, current, "return_sent", CUSTOMER, exchange=sent)

        return Filing(ticket.model_copy(update={"exchange": sent}), False, Deferred(record))


def _refuses_order(rules: Rules, order: OrderView, request: ExchangeRequest) -> RefusalReason | None:
    if order.status == "cancelled":
        return "cancelled"
    if order.status == "refunded" or (order.paid and order.refunded_elsewhere >= order.paid):
        return "already_refunded"
    days = rules.options.exchange_window_days
    is_late = days is not None and request.reason == "change_of_mind" and rules.is_past(order, days)
    return "window_closed" if is_late else None


def _item(line: LineBalance, swap: Swap, quantity: int) -> ExchangeItem:
    paid = line.take(quantity).amount
    old = paid if swap.old_price is None else swap.old_price * quantity
    difference = None if swap.new_price is None or old is None else swap.new_price * quantity - old
    return ExchangeItem.of(
        line, quantity, amount=paid, new_sku=swap.new_sku, new_variant=swap.new_variant, difference=difference
    )
