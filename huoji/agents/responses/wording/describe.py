"""Orders, refunds and times in a customer's words."""

from datetime import datetime, timedelta

from huoji import clock
from huoji.agents.responses import after_sales
from huoji.agents.responses.wording import WORDING
from huoji.messages import Language
from huoji.shop.money import format_money
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds.model import Refund, RefundKind
from huoji.shop.shop import Shop

LISTED_ITEMS = 3
OVERDUE_AFTER = timedelta(hours=12)


def moment(shop: Shop, language: Language, when: datetime) -> str:
    return WORDING.text(language, "moment", at=when.astimezone(shop.timezone))


def items(language: Language, order: OrderView, *, variants: bool = False) -> str:
    titles = ((item.title if variants else item.name, item.quantity) for item in order.items)
    names = [f"{title} ×{quantity}" if quantity > 1 else title for title, quantity in titles]
    listed = WORDING.text(language, "comma").join(names[:LISTED_ITEMS])
    if len(names) > LISTED_ITEMS:
        return WORDING.text(language, "order.more_items", items=listed, count=len(names))
    return listed or WORDING.text(language, "order.no_items")


def order_line(language: Language, order: OrderView, *, variants: bool = False) -> str:
    return WORDING.text(
        language,
        "order.line",
        order=order.order_id,
        items=items(language, order, variants=variants),
        amount=format_money(order.paid, order.currency),
        status=WORDING.text(language, f"order.status.{'unpaid' if order.is_unpaid else order.status}"),
    )


def order_card(shop: Shop, language: Language, order: OrderView) -> str:
    lines = [order_line(language, order, variants=True)]
    for parcel in order.parcels:
        carrier = f"{parcel.courier} {parcel.tracking_number}".strip()
        lines.append(f"{WORDING.text(language, 'order.parcel', parcel=carrier)} {parcel.link}".strip())
        if (
            order.status == "shipped"
            and parcel.expected_at
            and parcel.expected_at > clock.now() - OVERDUE_AFTER
        ):
            lines.append(
                WORDING.text(language, "parcel.expected", at=parcel.expected_at.astimezone(shop.timezone))
            )
    is_scanned = any(parcel.scan for parcel in order.parcels)
    if order.status == "delivered" and order.delivered_at and not (is_scanned or order.known_at):
        lines.append(
            WORDING.text(language, "parcel.delivered", moment=moment(shop, language, order.delivered_at))
        )
    if order.status == "shipped" and order.is_partly_shipped:
        lines.append(WORDING.text(language, "parcel.partly_shipped"))
    if order.status == "shipped" and not any(parcel.tracking_number for parcel in order.parcels):
        lines.append(WORDING.text(language, "order.no_tracking"))
    # The date is that of the shop's export, so it does not cover what has happened here since.
    if order.known_at and order.status == order.source_status and not is_scanned:
        lines.append(WORDING.text(language, "order.as_of", moment=moment(shop, language, order.known_at)))
    lines += [refund_state(shop, language, refund) for refund in order.refunds[-1:]]
    return "\n".join(lines)


def working_days(shop: Shop, kind: RefundKind) -> str:
    fewest, most = shop.refunds.working_days(kind)
    return str(most) if fewest == most else f"{fewest}-{most}"


def refund_state(shop: Shop, language: Language, refund: Refund) -> str:
    return after_sales.refund_state(shop.refunds, language, refund)
