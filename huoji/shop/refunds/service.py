"""A customer's way to a refund: assess, propose, confirm. These only read; their effects write."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal
from uuid import uuid4

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.live import Live
from huoji.shop.actor import CUSTOMER, SYSTEM
from huoji.shop.deferred import Deferred
from huoji.shop.identity.visitor import Visitor, reread_visitor
from huoji.shop.locking import lock_shop
from huoji.shop.options import RefundOptions
from huoji.shop.orders.book import Orders
from huoji.shop.orders.view import OrderView
from huoji.shop.references import new_reference
from huoji.shop.refunds import repository
from huoji.shop.refunds.model import (
    Decision,
    Existing,
    Offer,
    Proposal,
    Refund,
    RefundKind,
    RefundStatus,
    Refused,
    TrailEntry,
)
from huoji.shop.refunds.rules import Rules
from huoji.store.database import Database
from huoji.store.effects import Effect, Stale


@dataclass(frozen=True)
class Made:
    """The refund as it is once the effect is applied."""

    refund: Refund
    effect: Effect


@dataclass(frozen=True)
class Changed:
    """The terms are no longer the confirmed ones. Nothing is made; the customer may confirm these."""

    offer: Offer


@dataclass(frozen=True)
class Expired:
    pass


Confirmation = Made | Changed | Expired | Existing | Refused


PAID_STAYS_LISTED = timedelta(days=30)


class Refunds:
    def __init__(self, database: Database, orders: Orders, rules: Live[Rules]) -> None:
        self._database = database
        self._orders = orders
        self._rules = rules

    @property
    def options(self) -> RefundOptions:
        return self._rules.current.options

    @property
    def moves_money(self) -> bool:
        return self._rules.current.moves_money

    def working_days(self, kind: RefundKind) -> tuple[int, int]:
        days: tuple[int, int] = getattr(self.options.working_days, kind)
        return days

    async def get(self, reference: str) -> Refund | None:
        async with self._database.read() as connection:
            return await repository.get(connection, reference)

    async def listing(
        self,
        *,
        statuses: Sequence[RefundStatus] = (),
        order_id: str | None = None,
        customer_id: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Refund]:
        """Newest first. It checks no access: a customer's refunds are on the orders that they may see."""
        async with self._database.read() as connection:
            return await repository.listing(
                connection,
                statuses=statuses,
                order_id=order_id,
                customer_id=customer_id,
                limit=limit,
                offset=offset,
            )

    async def do_not_ship(self) -> list[Refund]:
        """Cancelled orders and parcels to stop, until the goods are safe or the shop's own data agrees."""
        paid_since = clock.now() - (timedelta() if self.moves_money else PAID_STAYS_LISTED)
        async with self._database.read() as connection:
            candidates = await repository.holding_goods(connection, paid_since)
        return [refund for refund in candidates if refund.is_open or await self._could_still_ship(refund)]

    async def trail(self, reference: str) -> list[TrailEntry]:
        async with self._database.read() as connection:
            return await repository.trail(connection, reference)

    async def assess(self, order: OrderView, visitor: Visitor) -> Decision:
        async with self._database.read() as connection:
            return await self._decide(connection, order, visitor)

    def propose(self, offer: Offer, visitor: Visitor, customer_reason: str = "") -> Proposal:
        return Proposal(
            **dict(offer.terms),
            key=uuid4().hex,
            visitor=visitor.fingerprint,
            expires_at=clock.now() + timedelta(minutes=self.options.proposal_minutes),
            customer_reason=customer_reason,
        )

    async def confirm(self, proposal: Proposal, visitor: Visitor, conversation: str) -> Confirmation:
        """However often it is confirmed, a proposal makes one refund, on exactly its terms."""
        order = await self._orders.get(proposal.order_id)
        if order is None or not visitor.access_to(order) or proposal.visitor != visitor.fingerprint:
            return Refused("not_found")
        if made := next((refund for refund in order.refunds if refund.key == proposal.key), None):
            return Existing(made)
        if proposal.expired:
            return Expired()
        offer = await self.assess(order, visitor)
        if not isinstance(offer, Offer):
            return offer
        if offer.terms != proposal.terms:
            return Changed(offer)
        refund = self._draft(offer, order, "customer", proposal.key, conversation, proposal.customer_reason)

        async def make(connection: AsyncConnection) -> None:
            current = await self._locked(connection, order)
            latest = await self._decide(connection, current, await reread_visitor(connection, visitor))
            was_made = any(each.key == proposal.key for each in current.refunds)
            if was_made or proposal.expired or latest != offer:
                raise Stale("the refund's terms changed meanwhile")
            await repository.add(connection, _dated_now(refund), current, CUSTOMER, visitor)

        return Made(refund, Deferred(make))

    def request_for_complaint(
        self, order: OrderView, visitor: Visitor | None, conversation: str | None, customer_reason: str = ""
    ) -> Made | Existing | Refused:
        """Always waits for approval, so the rules that refuse a customer are left to staff.

        `visitor` is None for a complaint that the shop's own systems sent in.
        """
        if visitor and not visitor.access_to(order):
            return Refused("not_found")
        if obstacle := self._rules.current.nothing_to_ask(order):
            return obstacle
        offer = Offer(self._rules.current.terms(order, automatic=False), ("complaint",))
        refund = self._draft(offer, order, "complaint", uuid4().hex, conversation, customer_reason)

        async def make(connection: AsyncConnection) -> None:
            current = await self._locked(connection, order)
            allowed = visitor is None or (await reread_visitor(connection, visitor)).access_to(current)
            same = self._rules.current.terms(current, automatic=False) == offer.terms
            if not allowed or not same or self._rules.current.nothing_to_ask(current):
                raise Stale("the order changed meanwhile")
            await repository.add(
                connection, _dated_now(refund), current, CUSTOMER if visitor else SYSTEM, visitor
            )

        return Made(refund, Deferred(make))

    def record_return(self, order: OrderView, visitor: Visitor, tracking_number: str) -> Made | None:
        """The customer has sent the goods back. None when no return is awaited on the order."""
        awaited = next((refund for refund in order.refunds if refund.status == "awaiting_return"), None)
        tracking_number = tracking_number.strip()
        if awaited is None or not tracking_number or not visitor.access_to(order):
            return None

        async def record(connection: AsyncConnection) -> None:
            await lock_shop(connection)
            refund = await repository.get(connection, awaited.reference)
            allowed = (await reread_visitor(connection, visitor)).access_to(order)
            if refund is None or refund.status != "awaiting_return" or not allowed:
                raise Stale("the return is no longer awaited")
            if refund.return_tracking != tracking_number:
                await repository.change(
                    connection, refund, "return_sent", CUSTOMER, return_tracking=tracking_number
                )

        return Made(awaited.model_copy(update={"return_tracking": tracking_number}), Deferred(record))

    async def _could_still_ship(self, refund: Refund) -> bool:
        order = await self._orders.source.get(refund.order_id)
        return order is not None and order.status in ("pending", "shipped")

    async def _decide(self, connection: AsyncConnection, order: OrderView, visitor: Visitor) -> Decision:
        circumstances = await repository.circumstances(connection, self._rules.current, order, visitor)
        return self._rules.current.decide(order, visitor.access_to(order), circumstances)

    async def _locked(self, connection: AsyncConnection, seen: OrderView) -> OrderView:
        await lock_shop(connection)
        if order := await self._orders.reread(connection, seen):
            return order
        raise Stale("the order is gone")

    def _draft(
        self,
        offer: Offer,
        order: OrderView,
        origin: Literal["customer", "complaint"],
        key: str,
        conversation: str | None,
        customer_reason: str,
    ) -> Refund:
        terms, now = offer.terms, clock.now()
        return Refund(
            **dict(terms),
            reference=new_reference("R"),
            key=key,
            customer_id=order.customer_id,
            conversation=conversation,
            origin=origin,
            status=self._rules.current.status_once_accepted(terms.kind)
            if terms.automatic
            else "awaiting_approval",
            review_reasons=offer.review_reasons,
            requested=terms.amount,
            customer_reason=customer_reason,
            created_at=now,
            updated_at=now,
        )


def _dated_now(refund: Refund) -> Refund:
    """It must count towards the day whose total it was checked against."""
    now = clock.now()
    return refund.model_copy(update={"created_at": now, "updated_at": now})
