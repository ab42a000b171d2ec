"""Whether something is refunded, for how much, and what happens to the goods. Nothing is read or written."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from functools import partial

from huoji import clock
from huoji.shop.identity.visitor import Access
from huoji.shop.money import to_major_units
from huoji.shop.options import RefundOptions
from huoji.shop.orders.model import OrderStatus
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds.model import (
    Decision,
    Existing,
    Offer,
    RefundKind,
    RefundRequest,
    RefundStatus,
    RefusalReason,
    Refused,
    ReviewReason,
    Terms,
    Units,
)
from huoji.shop.refunds.selection import Selection, is_partial, names_real_units, price_of, select

EVERYTHING = RefundRequest()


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

    def decide(
        self,
        order: OrderView,
        access: Access | None,
        circumstances: Circumstances,
        request: RefundRequest = EVERYTHING,
    ) -> Decision:
        if access is None:
            return Refused("not_found")
        if obstacle := self.obstacle(order, request):
            return obstacle
        if reason := self._refuses_order(order, request):
            return Refused(reason)
        selection = select(order, request.units, partial(self.refuses_line, order, request))
        if order.items and not selection.items:
            return selection.refusal()
        terms = self.terms(order, request, selection)
        if terms.amount == 0:
            return Refused("not_paid", select(order, request.units, lambda _: "not_paid").refused)
        reasons = self._review_reasons(order, request, terms, access, circumstances)
        return Offer(terms.model_copy(update={"automatic": not reasons}), reasons)

    def obstacle(self, order: OrderView, request: RefundRequest = EVERYTHING) -> Existing | Refused | None:
        """Why there is nothing to ask for, whatever the shop's rules."""
        if not names_real_units(order, request.units):
            return Refused("no_such_item")
        named = [line for line in order.lines if line.key in request.units or not request.units]
        standing = [refund for refund in order.refunds if refund.counts]
        if named and not any(line.quantity for line in named):
            holding = [each for each in standing if any(each.reference in line.held_by for line in named)]
            if holding and not any(line.exchanged for line in named):
                return Existing(holding[-1])
            return select(order, request.units).refusal()
        if not named and (asked := [each for each in standing if each.is_open and each.origin != "staff"]):
            return Existing(asked[-1])
        if standing and (not order.refundable or order.status == "cancelled"):
            return Existing(standing[-1])
        if not order.refundable:
            return Refused("already_refunded" if order.paid or order.status == "refunded" else "not_paid")
        return None

    def terms(self, order: OrderView, request: RefundRequest, selection: Selection) -> Terms:
        """For staff to review. Postage is given back with the last of the goods."""
        kind = self.kind_for(order, request, selection.items, selection.staying)
        is_choice = request.reason == "change_of_mind"
        postage = 0 if selection.staying else order.postage_left
        is_spent = is_choice and self.whereabouts(order, request) != "pending"
        kept = postage if is_spent and self.options.deduct_outbound_postage else 0
        fee = self._return_postage(order) if is_choice and kind == "return_goods" else 0
        amount = price_of(order, selection, postage)
        if amount:
            # Where postage would eat the whole refund, staff decide.
            amount = amount - kept - fee if amount > kept + fee else None
        return Terms(
            order_id=order.order_id,
            kind=kind,
            amount=amount,
            currency=order.currency,
            automatic=False,
            request=request,
            items=selection.items,
            staying=selection.staying,
            refused=selection.refused,
            partial=is_partial(order, selection.items),
            postage=postage - kept if amount else 0,
            postage_kept=kept,
            return_postage=fee,
        )

    def whereabouts(self, order: OrderView, request: RefundRequest = EVERYTHING) -> OrderStatus:
        """Many exports never say "delivered", so the customer's word and the parcel's age count too."""
        status = order.source_status
        says_so = request.has_parcel or request.reason != "change_of_mind"
        if (says_so and status in ("pending", "shipped")) or self._is_probably_delivered(order):
            return "delivered"
        return status

    def kind_for(
        self, order: OrderView, request: RefundRequest, items: Sequence[Units], staying: Sequence[Units]
    ) -> RefundKind:
        """What has to happen to the goods before the money goes back."""
        where = self.whereabouts(order, request)
        if any(each.counts and each.goods_back and not each.partial for each in order.refunds):
            return "money_only"
        if where == "pending":
            return "cancel"
        if where == "shipped" and not staying:  # a part of a parcel cannot be stopped
            return "stop_parcel"
        is_returnable = not items or not all(map(self._is_final_sale, items))
        comes_back = self.options.require_return and is_returnable and request.reason != "missing"
        return "return_goods" if comes_back and where in ("shipped", "delivered") else "money_only"

    def refuses_line(self, order: OrderView, request: RefundRequest, line: Units) -> RefusalReason | None:
        """Final sale rules out a change of mind, once the goods would have to come back."""
        if request.reason != "change_of_mind" or not self._is_final_sale(line):
            return None
        where = self.whereabouts(order, request)
        is_return = where == "delivered" or (where == "shipped" and select(order, request.units).staying)
        return "non_returnable" if is_return else None

    def is_past(self, order: OrderView, window_days: int) -> bool:
        """Without a date of delivery, staff judge the window."""
        if order.status != "delivered" or not order.delivered_at:
            return False
        since = self.start_of_day().date() - order.delivered_at.astimezone(self.timezone).date()
        return since.days > window_days

    def status_once_accepted(self, kind: RefundKind) -> RefundStatus:
        if kind == "stop_parcel":
            return "awaiting_stop"
        return "awaiting_return" if kind == "return_goods" else self.payable_status

    @property
    def payable_status(self) -> RefundStatus:
        return "sending" if self.moves_money else "awaiting_payment"

    def start_of_day(self) -> datetime:
        return clock.now().astimezone(self.timezone).replace(hour=0, minute=0, second=0, microsecond=0)

    def _refuses_order(self, order: OrderView, request: RefundRequest) -> RefusalReason | None:
        if order.status == "cancelled":
            return "cancelled"
        if request.reason != "change_of_mind":
            return None
        if self._policy(order, request) == "refuse":
            return "status"
        return "window_closed" if self.is_past(order, self.options.return_window_days) else None

    def _review_reasons(
        self,
        order: OrderView,
        request: RefundRequest,
        terms: Terms,
        access: Access,
        circumstances: Circumstances,
    ) -> tuple[ReviewReason, ...]:
        options = self.options
        comparable = order.currency == self.currency
        amount = to_major_units(terms.amount or 0, order.currency)
        spent = to_major_units(circumstances.automatic_today, self.currency)
        over_limit = comparable and amount > options.automatic_limit
        oldest = clock.now() - timedelta(hours=options.max_data_age_hours)
        where = self.whereabouts(order, request)
        doubts: dict[ReviewReason, bool] = {
            "fault": request.reason != "change_of_mind",
            "status": where == order.source_status and self._policy(order, request) != "automatic",
            "has_parcel": where != order.source_status and not self._is_probably_delivered(order),
            "probably_delivered": self._is_probably_delivered(order),
            "no_line_amounts": terms.amount is None,
            "part_of_parcel": where == "shipped" and bool(terms.staying),
            # The shop's system is asked only for the money, so someone has to take the items out.
            "part_of_order": self.moves_money and terms.partial and terms.kind == "cancel",
            "over_limit": over_limit,
            "other_currency": not comparable,
            "daily_total": comparable and not over_limit and spent + amount > options.daily_total,
            "frequent": circumstances.recent_refunds >= options.per_customer,
            "proof_only": access == "proof" and not options.automatic_on_proof,
            "old_data": order.known_at is not None and not oldest <= order.known_at <= clock.horizon(),
            "paused": circumstances.paused,
            "non_returnable": any(map(self._is_final_sale, terms.items)),
            "earlier_refund": bool(order.refunds or order.refunded_elsewhere),
        }
        return tuple(reason for reason, applies in doubts.items() if applies)

    def _policy(self, order: OrderView, request: RefundRequest) -> str:
        by_status = {"pending": self.options.pending, "shipped": self.options.shipped}
        return by_status.get(self.whereabouts(order, request), self.options.delivered)

    def _is_probably_delivered(self, order: OrderView) -> bool:
        left_at, days = order.shipped_at or order.ordered_at, self.options.delivered_after_days
        if order.source_status != "shipped" or left_at is None or not days:
            return False
        return clock.now() - left_at > timedelta(days=days)

    def _is_final_sale(self, line: Units) -> bool:
        return self.is_final_sale(f"{line.name} {line.variant}", line.sku)

    def is_final_sale(self, name: str, sku: str = "") -> bool:
        words = (word.casefold() for word in self.options.non_returnable)
        return any(word in name.casefold() or word == sku.casefold() for word in words)

    def _return_postage(self, order: OrderView) -> int:
        if order.currency != self.currency:
            return 0
        return int(self.options.deduct_return_postage / to_major_units(1, self.currency))
