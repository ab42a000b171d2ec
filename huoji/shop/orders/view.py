"""An order with its refunds and exchanges laid over it, so that no import can undo what happened here."""

from collections.abc import Sequence
from typing import Self

from huoji.shop.orders.balances import LineBalance, balances, is_all_cancelled
from huoji.shop.orders.model import Order, OrderStatus, TrackedParcel
from huoji.shop.orders.payouts import match_payouts
from huoji.shop.refunds.model import VOID, WITH_STAFF, Conflict, Refund
from huoji.shop.tickets.model import Ticket


class OrderView(Order, frozen=True):
    parcels: tuple[TrackedParcel, ...] = ()
    source_status: OrderStatus
    """What the shop's own data or the courier says. `status` also knows of what was done here."""
    refunds: tuple[Refund, ...] = ()
    """Oldest first, with the declined ones."""
    exchanges: tuple[Ticket, ...] = ()
    """Likewise."""
    refunded_elsewhere: int = 0

    @property
    def refundable(self) -> int:
        """Minor units that are neither given back nor reserved for a refund under way."""
        if self.source_status == "refunded":
            return 0
        reserved = sum(each.amount for each in self.refunds if each.counts)
        return max(0, self.paid - self.refunded_elsewhere - reserved)

    @property
    def lines(self) -> tuple[LineBalance, ...]:
        return balances(self.items, self.refunds, self.exchanges)

    @property
    def lines_left(self) -> tuple[LineBalance, ...]:
        """The lines with units that are in no refund or exchange."""
        return tuple(line for line in self.lines if line.quantity)

    @property
    def postage_left(self) -> int:
        return max(0, (self.postage or 0) - sum(each.postage for each in self.refunds if each.counts))

    @property
    def is_unpaid(self) -> bool:
        return self.status == "pending" and not self.paid

    @property
    def has_left(self) -> bool:
        return self.source_status in ("shipped", "delivered")

    @property
    def has_exchange_under_way(self) -> bool:
        return any(each.exchange and each.exchange.is_under_way for each in self.exchanges)

    @property
    def shown_as_paid(self) -> list[Refund]:
        """The accepted refunds that the shop's own system shows as made, and that are not yet recorded so."""
        matched = match_payouts(self.payouts, self.refunds)
        return [
            each for each in self.refunds if each.reference in matched and matched[each.reference].succeeded
        ]

    def without(self, refund: Refund) -> Self:
        """With the money and the units of that refund free again."""
        others = tuple(each for each in self.refunds if each.reference != refund.reference)
        return self.model_copy(update={"refunds": others})

    def conflict_with(self, refund: Refund) -> Conflict | None:
        """Why the refund may no longer be owed, by what the shop's data has said since it was made."""
        if refund.status not in WITH_STAFF or refund.reference in match_payouts(self.payouts, self.refunds):
            return None
        if self.source_status == "refunded" or self.refunded_elsewhere > refund.order_refunded_elsewhere:
            return "refunded_elsewhere"
        return "worth_less" if self.paid < refund.order_paid or self.currency != refund.currency else None


def lay_over(
    order: Order,
    refunds: Sequence[Refund],
    known_elsewhere: int,
    parcels: Sequence[TrackedParcel],
    exchanges: Sequence[Ticket] = (),
) -> OrderView:
    order = _as_signed_for(order, parcels)
    # The shop's own figure comes to include what was paid or sent to be paid here, but cannot include more.
    reported_here = sum(each.amount for each in refunds if each.status not in (*WITH_STAFF, *VOID))
    reported_here += sum(each.amount for each in match_payouts(order.payouts, refunds).values())
    elsewhere = max(known_elsewhere, order.already_refunded - reported_here)
    paid_back = sum(each.amount for each in refunds if each.status == "paid")
    status = order.status
    if paid_back and paid_back + elsewhere >= order.paid:
        status = "refunded"
    elif status != "refunded" and is_all_cancelled(order.items, refunds):
        status = "cancelled"
    overlay = {"status": status, "source_status": order.status, "parcels": parcels}
    return OrderView(
        **dict(order) | overlay,
        refunds=tuple(refunds),
        exchanges=tuple(exchanges),
        refunded_elsewhere=elsewhere,
    )


def _as_signed_for(order: Order, parcels: Sequence[TrackedParcel]) -> Order:
    """An order is delivered, and its return window starts, when its last parcel is signed for."""
    signed = [parcel.scan.at for parcel in parcels if parcel.scan and parcel.scan.state == "signed"]
    if not signed or len(signed) < len(parcels) or order.is_partly_shipped:
        return order
    return order.model_copy(update={"status": "delivered", "delivered_at": max(signed)})


def as_in_source(view: OrderView) -> Order:
    fields = {name: getattr(view, name) for name in Order.model_fields}
    return Order(**fields | {"status": view.source_status})
