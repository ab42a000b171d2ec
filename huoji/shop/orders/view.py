"""An order with the ledger laid over it, so that no import can undo what happened here."""

from collections.abc import Sequence

from huoji.shop.orders.model import Order, OrderStatus, Parcel
from huoji.shop.refunds.model import Refund


class TrackedParcel(Parcel, frozen=True):
    link: str = ""


class OrderView(Order, frozen=True):
    parcels: tuple[TrackedParcel, ...] = ()
    source_status: OrderStatus
    """What the shop's own data says. `status` also knows of cancellations and refunds made here."""
    refunds: tuple[Refund, ...] = ()
    """Oldest first, with the declined ones."""
    refunded_elsewhere: int = 0

    @property
    def refundable(self) -> int:
        """Minor units that are neither given back nor reserved for a refund under way."""
        return self.refundable_beside(None)

    def refundable_beside(self, reference: str | None) -> int:
        if self.source_status == "refunded":
            return 0
        reserved = sum(each.amount for each in self.refunds if each.counts and each.reference != reference)
        return max(0, self.paid - self.refunded_elsewhere - reserved)


def lay_over(
    order: Order, refunds: Sequence[Refund], known_elsewhere: int, parcels: Sequence[TrackedParcel]
) -> OrderView:
    # The shop's own figure comes to include what was paid out through Huoji, but cannot include more.
    reported_here = sum(each.amount for each in refunds if each.status in ("paid", "processing"))
    elsewhere = max(known_elsewhere, order.already_refunded - reported_here)
    paid_back = sum(each.amount for each in refunds if each.status == "paid")
    status = order.status
    if paid_back and paid_back + elsewhere >= order.paid:
        status = "refunded"
    elif status != "refunded" and any(each.ends_order for each in refunds):
        status = "cancelled"
    overlay = {"status": status, "source_status": order.status, "parcels": parcels}
    return OrderView(**dict(order) | overlay, refunds=tuple(refunds), refunded_elsewhere=elsewhere)


def as_in_source(view: OrderView) -> Order:
    fields = {name: getattr(view, name) for name in Order.model_fields}
    return Order(**fields | {"status": view.source_status})
