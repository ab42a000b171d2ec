"""Whether an order is refunded, and how. No reading or writing happens here."""

from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from huoji import clock
from huoji.shop.identity.visitor import Access
from huoji.shop.money import to_major_units
from huoji.shop.options import RefundOptions
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds.model import (
    Decision,
    Existing,
    Offer,
    RefundKind,
    RefundStatus,
    Refused,
    ReviewReason,
    Terms,
)

_KINDS: dict[str, RefundKind] = {"pending": "cancel", "shipped": "stop_parcel", "delivered": "return_goods"}


@dataclass(frozen=True)
class Circumstances:
    """What the rules need to know beside the order."""

    automatic_today: int = 0
    recent_refunds: int = 0
    paused: bool = False


@dataclass(frozen=True)
class Rules:
    options: RefundOptions
    currency: str
    timezone: tzinfo
    moves_money: bool = False
    """Whether the shop's own system pays. Otherwise staff do, and mark the refund paid."""

    def decide(self, order: OrderView, access: Access | None, circumstances: Circumstances) -> Decision:
        if access is None:
            return Refused("not_found")
        if obstacle := self.nothing_to_ask(order) or self._refusal(order):
            return obstacle
        reasons = self._review_reasons(order, access, circumstances)
        return Offer(self.terms(order, automatic=not reasons), reasons)

    def nothing_to_ask(self, order: OrderView) -> Existing | Refused | None:
        """A part that staff gave of their own accord leaves the rest to be asked for."""
        standing = [refund for refund in order.refunds if refund.counts]
        if asked := [refund for refund in standing if refund.is_open and refund.origin != "staff"]:
            return Existing(asked[-1])
        if standing and (not order.refundable or order.status == "cancelled"):
            return Existing(standing[-1])
        if not order.refundable:
            return Refused("already_refunded" if order.paid or order.status == "refunded" else "not_paid")
        return None

    def terms(self, order: OrderView, *, automatic: bool) -> Terms:
        return Terms(
            order_id=order.order_id,
            kind=self.kind_for(order),
            amount=order.refundable,
            currency=order.currency,
            automatic=automatic,
        )

    def kind_for(self, order: OrderView) -> RefundKind:
        """What has to happen to the goods before the money goes back."""
        if any(refund.counts and refund.goods_back for refund in order.refunds):
            return "money_only"
        kind = _KINDS.get(order.source_status, "money_only")
        stays_with_customer = not self.options.require_return or self._nothing_returnable(order)
        return "money_only" if kind == "return_goods" and stays_with_customer else kind

    def status_once_accepted(self, kind: RefundKind) -> RefundStatus:
        if kind == "stop_parcel":
            return "awaiting_stop"
        return "awaiting_return" if kind == "return_goods" else self.payable_status

    @property
    def payable_status(self) -> RefundStatus:
        return "sending" if self.moves_money else "awaiting_payment"

    def start_of_day(self) -> datetime:
        return clock.now().astimezone(self.timezone).replace(hour=0, minute=0, second=0, microsecond=0)

    def _refusal(self, order: OrderView) -> Refused | None:
        if order.status == "cancelled":
            return Refused("cancelled")
        if self._by_status(order) == "refuse":
            return Refused("status")
        if order.status == "delivered" and self._nothing_returnable(order):
            return Refused("non_returnable")
        if order.status == "delivered" and order.delivered_at:
            since = self.start_of_day().date() - order.delivered_at.astimezone(self.timezone).date()
            if since.days > self.options.return_window_days:
                return Refused("window_closed")
        return None

    def _review_reasons(
        self, order: OrderView, access: Access, circumstances: Circumstances
    ) -> tuple[ReviewReason, ...]:
        options = self.options
        comparable = order.currency == self.currency
        amount = to_major_units(order.refundable, order.currency)
        spent = to_major_units(circumstances.automatic_today, self.currency)
        over_limit = comparable and amount > options.automatic_limit
        oldest = clock.now() - timedelta(hours=options.max_data_age_hours)
        doubts: dict[ReviewReason, bool] = {
            "status": self._by_status(order) != "automatic",
            "over_limit": over_limit,
            "other_currency": not comparable,
            "daily_total": comparable and not over_limit and spent + amount > options.daily_total,
            "frequent": circumstances.recent_refunds >= options.per_customer,
            "proof_only": access == "proof" and not options.automatic_on_proof,
            "old_data": order.known_at is not None and order.known_at < oldest,
            "paused": circumstances.paused,
            "non_returnable": any(self._non_returnable(item.name) for item in order.items),
            "earlier_refund": bool(order.refunds or order.refunded_elsewhere),
        }
        return tuple(reason for reason, applies in doubts.items() if applies)

    def _by_status(self, order: OrderView) -> str:
        options = self.options
        return {"pending": options.pending, "shipped": options.shipped}.get(order.status, options.delivered)

    def _nothing_returnable(self, order: OrderView) -> bool:
        return bool(order.items) and all(self._non_returnable(item.name) for item in order.items)

    def _non_returnable(self, name: str) -> bool:
        return any(word.casefold() in name.casefold() for word in self.options.non_returnable)
