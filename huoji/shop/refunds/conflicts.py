"""A refund whose order has since been refunded elsewhere, or has become worth less."""

from huoji.shop.money import format_money
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds.approval import check_amount
from huoji.shop.refunds.model import Refund
from huoji.shop.refusal import Refusal


def newly_refunded(order: OrderView, refund: Refund) -> int:
    """What the shop's data shows as given back since the refund was made. A status alone means all."""
    since = order.refunded_elsewhere - refund.order_refunded_elsewhere
    return since if since > 0 or order.source_status != "refunded" else _room(order, refund)


def check_none(order: OrderView, refund: Refund) -> None:
    match order.conflict_with(refund):
        case "refunded_elsewhere":
            shown = format_money(newly_refunded(order, refund), order.currency)
            raise Refusal(
                "refunded_elsewhere",
                f"Stop: order {order.order_id} shows {shown} refunded elsewhere since {refund.reference} was "
                "made. If that is this refund, confirm it with `huoji refunds same`. Otherwise use "
                "`huoji refunds proceed`, or decline it.",
            )
        case "worth_less":
            then, now = (
                format_money(refund.order_paid, refund.currency),
                format_money(order.paid, order.currency),
            )
            raise Refusal(
                "worth_less",
                f"Stop: order {order.order_id} was worth {then} when {refund.reference} was made, and is now "
                f"worth {now}. Use `huoji refunds proceed` to go on with what is left, or decline it.",
            )


def amount_paid_elsewhere(order: OrderView, refund: Refund, given: int | None) -> int:
    """Never more than the shop's data shows, or than the refund was for."""
    if order.conflict_with(refund) != "refunded_elsewhere":
        raise Refusal("no_conflict", f"Order {order.order_id} shows no new refund made elsewhere.")
    priced = sum(item.amount or 0 for item in refund.items)
    most = min(newly_refunded(order, refund), _room(order, refund))
    most = min(most, refund.amount or priced or most)
    amount = most if given is None else given
    check_amount(amount, most, order)
    return amount


def amount_still_owed(order: OrderView, refund: Refund, given: int | None) -> int:
    """Stays zero for a sum that staff have yet to set."""
    if order.conflict_with(refund) is None:
        raise Refusal("no_conflict", f"Refund {refund.reference} is not on hold.")
    if order.currency != refund.currency:
        raise Refusal("other_currency", f"The order is now in {order.currency}. Decline and refund anew.")
    left = order.without(refund).refundable
    if left and not refund.amount:
        return 0
    most = min(refund.amount, left)
    amount = most if given is None else given
    check_amount(amount, most, order)
    return amount


def _room(order: OrderView, refund: Refund) -> int:
    """What was left for the refund by the figures that it was decided on."""
    others = sum(each.amount for each in order.without(refund).refunds if each.counts)
    return max(0, refund.order_paid - refund.order_refunded_elsewhere - others)
