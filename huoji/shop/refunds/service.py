"""A customer's way to a refund: assess, propose, confirm. These only read; their effects write."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    RefundRequest,
    RefundStatus,
    Refused,
    Terms,
)
from huoji.shop.refunds.rules import EVERYTHING, Rules
from huoji.shop.refunds.selection import select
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

    def is_final_sale(self, name: str, sku: str = "") -> bool:
        return self._rules.current.is_final_sale(name, sku)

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

    async def assess(
        self, order: OrderView, visitor: Visitor, request: RefundRequest = EVERYTHING
    ) -> Decision:
        async with self._database.read() as connection:
            return await _decide(connection, self._rules.current, order, visitor, request)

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
        if not proposal.is_live(self.options.proposal_minutes):
            return Expired()
        request = proposal.request or EVERYTHING
        async with self._database.read() as connection:
            offer = await _decide(connection, self._rules_for(proposal), order, visitor, request)
        if not isinstance(offer, Offer):
            return offer
        if not proposal.is_for(offer.terms):
            return Changed(offer)
        refund = self._draft(offer, order, "customer", proposal.key, conversation, proposal.customer_reason)

        async def make(connection: AsyncConnection) -> None:
            current = await self._locked(connection, order)
            asker = await reread_visitor(connection, visitor)
            latest = await _decide(connection, self._rules_for(proposal), current, asker, request)
            was_made = any(each.key == proposal.key for each in current.refunds)
            if was_made or not proposal.is_live(self.options.proposal_minutes) or latest != offer:
                raise Stale("the refund's terms changed meanwhile")
            await repository.add(connection, refund, current, CUSTOMER, visitor)

        return Made(refund, Deferred(make))

    def request_for_complaint(
        self,
        order: OrderView,
        visitor: Visitor | None,
        conversation: str | None,
        customer_reason: str = "",
        request: RefundRequest = EVERYTHING,
    ) -> Made | Existing | Refused:
        """Always waits for approval, so the rules that refuse a customer are left to staff.

        `visitor` is None for a complaint that the shop's own systems sent in.
        """
        if visitor and not visitor.access_to(order):
            return Refused("not_found")
        terms = self._terms_for_complaint(order, request)
        if not isinstance(terms, Terms):
            return terms
        offer = Offer(terms, ("complaint",))
        refund = self._draft(offer, order, "complaint", uuid4().hex, conversation, customer_reason)

        async def make(connection: AsyncConnection) -> None:
            current = await self._locked(connection, order)
            allowed = visitor is None or (await reread_visitor(connection, visitor)).access_to(current)
            if not allowed or self._terms_for_complaint(current, request) != terms:
                raise Stale("the order changed meanwhile")
            await repository.add(connection, refund, current, CUSTOMER if visitor else SYSTEM, visitor)

        return Made(refund, Deferred(make))

    def record_return(
        self, order: OrderView, visitor: Visitor, tracking_number: str, reference: str | None = None
    ) -> Made | None:
        """The customer has sent the goods back. None when no return is awaited on the order.

        Of several returns, and without a `reference`, the number goes to the oldest that has none.
        """
        number = tracking_number.strip()
        returns = [each for each in order.refunds if each.status == "awaiting_return"]
        returns = [each for each in returns if reference in (None, each.reference)]
        if not returns or not number or not visitor.access_to(order):
            return None
        awaited = min(returns, key=lambda each: (each.return_tracking != number, bool(each.return_tracking)))

        async def record(connection: AsyncConnection) -> None:
            await lock_shop(connection)
            refund = await repository.get(connection, awaited.reference)
            allowed = (await reread_visitor(connection, visitor)).access_to(order)
            if refund is None or refund.status != "awaiting_return" or not allowed:
                raise Stale("the return is no longer awaited")
            if refund.return_tracking != number:
                await repository.change(connection, refund, "return_sent", CUSTOMER, return_tracking=number)

        return Made(awaited.model_copy(update={"return_tracking": number}), Deferred(record))

    def _rules_for(self, proposal: Proposal) -> Rules:
        """A proposal that was open across the upgrade to order lines did not go by its parcel's age."""
        rules = self._rules.current
        if proposal.request is not None:
            return rules
        return replace(rules, options=rules.options.model_copy(update={"delivered_after_days": 0}))

    def _terms_for_complaint(self, order: OrderView, request: RefundRequest) -> Terms | Existing | Refused:
        """A complaint adds nothing to a request that the customer has open."""
        if asked := [each for each in order.refunds if each.is_open and each.origin != "staff"]:
            return Existing(asked[-1])
        rules = self._rules.current
        return rules.obstacle(order, request) or rules.terms(order, request, select(order, request.units))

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
        request, accepted = terms.request or EVERYTHING, self._rules.current.status_once_accepted(terms.kind)
        return Refund(
            **dict(terms) | {"amount": terms.amount or 0},
            reference=new_reference("R"),
            key=key,
            customer_id=order.customer_id,
            conversation=conversation,
            origin=origin,
            status=accepted if terms.automatic else "awaiting_approval",
            review_reasons=offer.review_reasons,
            requested=terms.amount or 0,
            reason=request.reason,
            has_parcel=request.has_parcel,
            customer_reason=customer_reason,
            order_paid=order.paid,
            order_refunded_elsewhere=order.refunded_elsewhere,
            created_at=now,
            updated_at=now,
        )


async def _decide(
    connection: AsyncConnection, rules: Rules, order: OrderView, visitor: Visitor, request: RefundRequest
) -> Decision:
    circumstances = await repository.circumstances(connection, rules, order, visitor)
    return rules.decide(order, visitor.access_to(order), circumstances, request)
