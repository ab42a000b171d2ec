"""What staff do to refunds. Each method raises `Refusal`, and changes nothing, when it cannot be done.

`revision` is that of the refund on the page or card that staff acted from. If it is given and the refund has
changed since, the step is refused.
"""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.live import Live
from huoji.shop.actor import Actor
from huoji.shop.locking import lock_shop
from huoji.shop.orders.book import Orders
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.orders.view import OrderView
from huoji.shop.references import new_reference
from huoji.shop.refunds import approval, conflicts, repository
from huoji.shop.refunds.approval import Choices
from huoji.shop.refunds.model import WITH_STAFF, Refund, RefundChange, RefundStatus
from huoji.shop.refunds.rules import Rules
from huoji.shop.refusal import Refusal
from huoji.store.database import Database


@dataclass(frozen=True)
class _Step:
    """A refund and its order, locked for one change."""

    connection: AsyncConnection
    refund: Refund
    found_order: OrderView | None
    """None if the order is gone, or its source is down and the step can do without."""

    @property
    def order(self) -> OrderView:
        if self.found_order is None:
            raise _no_such_order(self.refund.order_id)
        return self.found_order

    def check_still_owed(self) -> None:
        if self.found_order:
            conflicts.check_none(self.found_order, self.refund)

    async def record(self, what: RefundChange, staff: str, note: str, **fields: Any) -> Refund:
        return await repository.change(self.connection, self.refund, what, Actor.staff(staff), note, **fields)


class StaffRefunds:
    def __init__(self, database: Database, orders: Orders, rules: Live[Rules]) -> None:
        self._database = database
        self._orders = orders
        self._rules = rules

    async def start(
        self,
        order_id: str,
        staff: str,
        *,
        units: Mapping[str, int] | None = None,
        amount: int | None = None,
        keep_goods: bool | None = None,
        return_address: str = "",
        note: str = "",
        message: str = "",
        key: str | None = None,
        refunds_seen: int | None = None,
    ) -> Refund:
        """Makes a refund that nobody asked for. A form that is sent twice with one `key` makes one."""
        if (seen := await self._orders.get(order_id)) is None:
            raise _no_such_order(order_id)
        async with self._database.write() as connection:
            await lock_shop(connection)
            if key and (made := await repository.get_by_key(connection, key)):
                return made
            if (order := await self._orders.reread(connection, seen)) is None:
                raise _no_such_order(order_id)
            if refunds_seen not in (None, len(order.refunds)):
                raise Refusal("stale", f"Order {order.order_id} has had another refund meanwhile.")
            rules, now = self._rules.current, clock.now()
            grant = approval.start(rules, order, Choices(units, amount, keep_goods, return_address))
            refund = Refund(
                **vars(grant),
                reference=new_reference("R"),
                key=key or uuid4().hex,
                order_id=order.order_id,
                customer_id=order.customer_id,
                conversation=await repository.conversation_to_tell(connection, order),
                origin="staff",
                status=rules.status_once_accepted(grant.kind),
                requested=grant.amount,
                currency=order.currency,
                note=note,
                message=message,
                created_at=now,
                updated_at=now,
            )
            return await repository.add(connection, refund, order, Actor.staff(staff))

    async def approve(
        self,
        reference: str,
        staff: str,
        *,
        units: Mapping[str, int] | None = None,
        amount: int | None = None,
        keep_goods: bool | None = None,
        return_address: str = "",
        note: str = "",
        message: str = "",
        revision: int | None = None,
    ) -> Refund:
        """`units` approves only some of its items, and frees the others. The customer reads `message`."""
        async with self._step(reference, revision, "approved", "awaiting_approval") as step:
            step.check_still_owed()
            rules, choices = self._rules.current, Choices(units, amount, keep_goods, return_address)
            grant = approval.approve(rules, step.order, step.refund, choices)
            await repository.record_lines(step.connection, step.order, grant.items)
            approved = await step.record(
                "approved",
                staff,
                note,
                **vars(grant),
                requested=max(step.refund.requested, grant.amount),
                status=rules.status_once_accepted(grant.kind),
                message=message,
                conflict=None,
            )
            await repository.record_balance(step.connection, step.order)
            return approved

    async def decline(
        self, reference: str, staff: str, *, note: str = "", message: str = "", revision: int | None = None
    ) -> Refund:
        """Also for a parcel that could not be stopped, or goods that never came back."""
        async with self._step(reference, revision, "declined", *WITH_STAFF, needs_order=False) as step:
            order = step.found_order
            is_called_off = order is not None and order.source_status in ("cancelled", "refunded")
            is_refunded = order is not None and order.refunded_elsewhere >= order.paid
            resumes = step.refund.holds_goods and not is_called_off and not is_refunded
            return await step.record(
                "declined",
                staff,
                note,
                status="declined",
                message=message,
                order_resumes=resumes,
                conflict=None,
            )

    async def mark_stopped(
        self, reference: str, staff: str, *, note: str = "", revision: int | None = None
    ) -> Refund:
        return await self._goods_back(reference, staff, note, revision, "stopped", "awaiting_stop")

    async def mark_returned(
        self, reference: str, staff: str, *, note: str = "", revision: int | None = None
    ) -> Refund:
        statuses: tuple[RefundStatus, ...] = ("awaiting_stop", "awaiting_return")
        return await self._goods_back(reference, staff, note, revision, "returned", *statuses)

    async def mark_paid(
        self, reference: str, staff: str, *, note: str = "", revision: int | None = None
    ) -> Refund:
        """With the shop's own system, this settles a refund that staff have looked up there."""
        goods_out: tuple[RefundStatus, ...] = ("awaiting_stop", "awaiting_return")
        statuses: tuple[RefundStatus, ...] = ("awaiting_payment", "unknown", "processing", *goods_out)
        by_hand = not self._rules.current.moves_money
        async with self._step(reference, revision, "marked paid", *statuses, needs_order=by_hand) as step:
            step.check_still_owed()
            refund, order = step.refund, step.found_order
            left_anyway = by_hand and order and order.has_left and refund.is_unchecked_cancellation
            if refund.status in goods_out or left_anyway:
                raise Refusal(
                    "goods_not_back",
                    f"Order {refund.order_id} has shipped. Record it as stopped or returned before paying.",
                )
            return await step.record("paid", staff, note, status="paid", conflict=None)

    async def confirm_same(
        self,
        reference: str,
        staff: str,
        *,
        amount: int | None = None,
        note: str = "",
        revision: int | None = None,
    ) -> Refund:
        """The refund that the shop's data shows is this one. It is recorded as paid, and not paid again."""
        async with self._step(reference, revision, "settled", *WITH_STAFF) as step:
            paid = conflicts.amount_paid_elsewhere(step.order, step.refund, amount)
            elsewhere = max(step.refund.order_refunded_elsewhere, step.order.refunded_elsewhere - paid)
            await repository.lower_elsewhere(step.connection, step.order, elsewhere)
            requested = max(step.refund.requested, paid)
            return await step.record(
                "paid", staff, note, status="paid", amount=paid, requested=requested, conflict=None
            )

    async def proceed(
        self,
        reference: str,
        staff: str,
        *,
        amount: int | None = None,
        note: str = "",
        revision: int | None = None,
    ) -> Refund:
        """The refund is owed in spite of its conflict, up to what is left of the order."""
        async with self._step(reference, revision, "resumed", *WITH_STAFF) as step:
            order = step.order
            resumed = await step.record(
                "resumed",
                staff,
                note,
                amount=conflicts.amount_still_owed(order, step.refund, amount),
                order_paid=order.paid,
                order_refunded_elsewhere=order.refunded_elsewhere,
                conflict=None,
            )
            await repository.record_balance(step.connection, order)
            return resumed

    async def _goods_back(
        self,
        reference: str,
        staff: str,
        note: str,
        revision: int | None,
        what: RefundChange,
        *statuses: RefundStatus,
    ) -> Refund:
        rules, action = self._rules.current, f"marked {what}"
        async with self._step(
            reference, revision, action, *statuses, "awaiting_payment", needs_order=False
        ) as step:
            if step.refund.status == "awaiting_payment" and not step.refund.is_unchecked_cancellation:
                raise _wrong_status(step.refund, action)
            if rules.moves_money:  # this step sends the money
                step.check_still_owed()
            conflict = step.found_order.conflict_with(step.refund) if step.found_order else None
            return await step.record(
                what, staff, note, status=rules.payable_status, goods_back=True, conflict=conflict
            )

    @asynccontextmanager
    async def _step(
        self,
        reference: str,
        revision: int | None,
        action: str,
        *statuses: RefundStatus,
        needs_order: bool = True,
    ) -> AsyncIterator[_Step]:
        async with self._database.read() as connection:
            if (known := await repository.get(connection, reference)) is None:
                raise Refusal("no_such_refund", f"There is no refund {reference}.")
        try:
            seen = await self._orders.get(known.order_id)
        except SourceUnavailable:
            if needs_order:
                raise
            seen = None
        async with self._database.write() as connection:
            await lock_shop(connection)
            refund = await repository.get(connection, reference) or known
            if refund.status not in statuses:
                raise _wrong_status(refund, action)
            if revision not in (None, refund.revision):
                raise Refusal("stale", f"Refund {refund.reference} has changed meanwhile. Look at it again.")
            yield _Step(connection, refund, await self._orders.reread(connection, seen) if seen else None)


def _no_such_order(order_id: str) -> Refusal:
    return Refusal("no_such_order", f"There is no order {order_id}.")


def _wrong_status(refund: Refund, action: str) -> Refusal:
    status = refund.status.replace("_", " ")
    return Refusal("wrong_status", f"Refund {refund.reference} is {status}, so it cannot be {action}.")
