"""What staff do to refunds. Each method raises `Refusal`, and changes nothing, when it cannot be done."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from uuid import uuid4

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.live import Live
from huoji.shop.actor import Actor
from huoji.shop.locking import lock_shop
from huoji.shop.money import format_money
from huoji.shop.orders.book import Orders
from huoji.shop.orders.view import OrderView
from huoji.shop.references import new_reference
from huoji.shop.refunds import repository
from huoji.shop.refunds.model import Refund, RefundChange, RefundKind, RefundStatus
from huoji.shop.refunds.rules import Rules
from huoji.shop.refusal import Refusal
from huoji.store.database import Database


class StaffRefunds:
    def __init__(self, database: Database, orders: Orders, rules: Live[Rules]) -> None:
        self._database = database
        self._orders = orders
        self._rules = rules

    async def approve(
        self,
        reference: str,
        staff: str,
        *,
        amount: int | None = None,
        keep_goods: bool | None = None,
        return_address: str = "",
        note: str = "",
    ) -> Refund:
        """What happens to the goods follows from the order as it is now, since it may have shipped.

        Unless `keep_goods` says otherwise, a part leaves an undelivered order on its way.
        """
        seen = await self._order((await self._known(reference)).order_id)
        async with self._changing(reference, "approved", "awaiting_approval") as (connection, refund):
            order = await self._reread(connection, seen)
            amount = refund.requested if amount is None else amount
            if order.currency != refund.currency:
                raise Refusal("bad_amount", f"The order is now in {order.currency}. Decline and refund anew.")
            whole = min(refund.requested, order.refundable_beside(refund.reference))
            _check_amount(amount, whole, order)
            if keep_goods is None:
                keep_goods = amount < whole and order.status != "delivered"
            kind = "money_only" if keep_goods else self._rules.current.kind_for(order)
            approved = await repository.change(
                connection,
                refund,
                "approved",
                Actor.staff(staff),
                note,
                amount=amount,
                kind=kind,
                status=self._rules.current.status_once_accepted(kind),
                return_address=self._return_address(kind, return_address),
            )
            await repository.record_balance(connection, order)
            return approved

    async def decline(self, reference: str, staff: str, *, note: str = "") -> Refund:
        """Also for a parcel that could not be stopped, or goods that never came back."""
        waiting: tuple[RefundStatus, ...] = ("awaiting_approval", "awaiting_stop", "awaiting_return")
        async with self._changing(reference, "declined", *waiting, "awaiting_payment") as (
            connection,
            refund,
        ):
            return await repository.change(
                connection, refund, "declined", Actor.staff(staff), note, status="declined"
            )

    async def start(
        self,
        order_id: str,
        staff: str,
        *,
        amount: int | None = None,
        keep_goods: bool | None = None,
        return_address: str = "",
        note: str = "",
        conversation: str | None = None,
        key: str | None = None,
    ) -> Refund:
        """A refund of staff's own accord, by default of all that is left. For a part, the goods stay.

        A form that is sent twice with one `key` makes one refund.
        """
        seen = await self._order(order_id)
        async with self._database.write() as connection:
            await lock_shop(connection)
            if key and (made := await repository.get_by_key(connection, key)):
                return made
            order = await self._reread(connection, seen)
            amount = order.refundable if amount is None else amount
            _check_amount(amount, order.refundable, order)
            if keep_goods is None:
                keep_goods = amount < order.refundable
            kind = "money_only" if keep_goods else self._rules.current.kind_for(order)
            now = clock.now()
            refund = Refund(
                reference=new_reference("R"),
                key=key or uuid4().hex,
                order_id=order.order_id,
                customer_id=order.customer_id,
                conversation=conversation or await repository.latest_conversation(connection, order),
                origin="staff",
                kind=kind,
                status=self._rules.current.status_once_accepted(kind),
                requested=amount,
                amount=amount,
                currency=order.currency,
                note=note,
                return_address=self._return_address(kind, return_address),
                created_at=now,
                updated_at=now,
            )
            await repository.add(connection, refund, order, Actor.staff(staff))
            return refund

    async def mark_stopped(self, reference: str, staff: str, *, note: str = "") -> Refund:
        return await self._goods_back(reference, staff, note, "stopped", "awaiting_stop")

    async def mark_returned(self, reference: str, staff: str, *, note: str = "") -> Refund:
        return await self._goods_back(reference, staff, note, "returned", "awaiting_stop", "awaiting_return")

    async def mark_paid(self, reference: str, staff: str, *, note: str = "") -> Refund:
        """With the shop's own system, this settles a refund that staff have looked up there."""
        known = await self._known(reference)
        seen = None if self._rules.current.moves_money else await self._orders.get(known.order_id)
        goods_out: tuple[RefundStatus, ...] = ("awaiting_stop", "awaiting_return")
        payable: tuple[RefundStatus, ...] = ("awaiting_payment", "unknown", "processing")
        async with self._changing(reference, "marked paid", *payable, *goods_out) as (connection, refund):
            order = await self._orders.reread(connection, seen) if seen else None
            has_left = order is not None and order.source_status in ("shipped", "delivered")
            if refund.status in goods_out or (has_left and _is_unchecked_cancellation(refund)):
                raise Refusal(
                    "goods_not_back",
                    f"Order {refund.order_id} has shipped. Record it as stopped or returned before paying.",
                )
            return await repository.change(
                connection, refund, "paid", Actor.staff(staff), note, status="paid"
            )

    async def _goods_back(
        self, reference: str, staff: str, note: str, what: RefundChange, *statuses: RefundStatus
    ) -> Refund:
        action = f"marked {what}"
        async with self._changing(reference, action, *statuses, "awaiting_payment") as (connection, refund):
            if refund.status == "awaiting_payment" and not _is_unchecked_cancellation(refund):
                raise _wrong_status(refund, action)
            return await repository.change(
                connection,
                refund,
                what,
                Actor.staff(staff),
                note,
                status=self._rules.current.payable_status,
                goods_back=True,
            )

    @asynccontextmanager
    async def _changing(
        self, reference: str, action: str, *statuses: RefundStatus
    ) -> AsyncIterator[tuple[AsyncConnection, Refund]]:
        async with self._database.write() as connection:
            await lock_shop(connection)
            refund = await repository.get(connection, reference)
            if refund is None:
                raise _no_such_refund(reference)
            if refund.status not in statuses:
                raise _wrong_status(refund, action)
            yield connection, refund

    async def _known(self, reference: str) -> Refund:
        async with self._database.read() as connection:
            if refund := await repository.get(connection, reference):
                return refund
        raise _no_such_refund(reference)

    async def _order(self, order_id: str) -> OrderView:
        if order := await self._orders.get(order_id):
            return order
        raise Refusal("no_such_order", f"There is no order {order_id}.")

    async def _reread(self, connection: AsyncConnection, seen: OrderView) -> OrderView:
        if order := await self._orders.reread(connection, seen):
            return order
        raise Refusal("no_such_order", f"There is no order {seen.order_id}.")

    def _return_address(self, kind: RefundKind, given: str) -> str:
        if kind != "return_goods":
            return ""
        if address := given.strip() or self._rules.current.options.return_address:
            return address
        raise Refusal(
            "no_return_address",
            "A return needs an address. Set return_address under [refunds] in huoji.toml, "
            "or require_return = false if goods need not come back.",
        )


def _is_unchecked_cancellation(refund: Refund) -> bool:
    """A cancelled order can still leave the warehouse."""
    return refund.kind == "cancel" and not refund.goods_back


def _check_amount(amount: int, most: int, order: OrderView) -> None:
    if not most:
        raise Refusal("more_than_paid", f"Nothing is left to refund on order {order.order_id}.")
    if amount <= 0:
        raise Refusal("bad_amount", "A refund must be more than zero.")
    if amount > most:
        limit = format_money(most, order.currency)
        raise Refusal("more_than_paid", f"At most {limit} can be refunded on order {order.order_id}.")


def _no_such_refund(reference: str) -> Refusal:
    return Refusal("no_such_refund", f"There is no refund {reference}.")


def _wrong_status(refund: Refund, action: str) -> Refusal:
    status = refund.status.replace("_", " ")
    return Refusal("wrong_status", f"Refund {refund.reference} is {status}, so it cannot be {action}.")
