"""What a card says of a refund's or an exchange's items and next step, and the buttons for that step."""

from collections.abc import Callable

from huoji.shop.money import format_money
from huoji.shop.refunds.model import Conflict, Refund, RefundStatus
from huoji.shop.tickets.exchange_model import Exchange
from huoji.shop.tickets.model import Ticket
from huoji.staff.posts import Post

ITEMS, MESSAGE, TRACKING = 700, 300, 150
"""In characters."""

Words = Callable[..., str]

_REFUND_VERBS: dict[RefundStatus, tuple[str, ...]] = {
    "awaiting_approval": ("approve", "decline"),
    "awaiting_stop": ("stopped", "returned", "decline"),
    "awaiting_return": ("returned", "decline"),
    "awaiting_payment": ("paid",),
}
_CONFLICT_VERBS: dict[Conflict, tuple[str, ...]] = {
    "refunded_elsewhere": ("same", "proceed", "decline"),
    "worth_less": ("proceed", "decline"),
}
# Sending a replacement has no button, since it takes a tracking number.
_EXCHANGE_VERBS = {
    "awaiting_approval": ("approve", "decline"),
    "not_shipped": ("approve", "decline"),
    "awaiting_return": ("returned", "decline"),
    "change_order": ("sent", "decline"),
}


def shipping_alert(words: Words, refund: Refund, what: str) -> str:
    """For the title, where whoever packs parcels cannot miss it."""
    if refund.order_resumes and what == "declined":
        key = "refund.ship_items_after_all" if refund.partial else "refund.ship_after_all"
    elif refund.holds_goods and what in ("accepted", "approved"):
        key = (
            "refund.hold.items"
            if refund.partial and refund.kind == "cancel"
            else f"refund.hold.{refund.kind}"
        )
    else:
        return ""
    return words(key, order=refund.order_id)


def describe_refund(post: Post, words: Words, refund: Refund) -> None:
    post.version = str(refund.revision)
    if refund.conflict:
        post.verbs = _CONFLICT_VERBS[refund.conflict]
        post.say(words(f"refund.conflict.{refund.conflict}"))
    elif refund.is_open and not refund.amount:
        post.verbs = ("decline",)
        post.say(words("refund.set_sum"))
    else:
        post.verbs = _REFUND_VERBS.get(refund.status, ())
        post.say(words(f"refund.next.{refund.status}"))
    to_approve = refund.status == "awaiting_approval"
    if to_approve and refund.review_reasons:
        reasons = " / ".join(words(f"refund.review.{reason}") for reason in refund.review_reasons)
        post.say(words("heading.review", reasons=reasons))
    if refund.reason != "change_of_mind":
        post.say(words("heading.reason", reason=words(f"ticket.reason.{refund.reason}")))
    lines = (
        _joined(
            f"#{position} {item.label}", item.sku, item.amount and format_money(item.amount, refund.currency)
        )
        for position, item in enumerate(refund.items, 1)
    )
    post.quote(words("heading.items"), "\n".join(lines), ITEMS)
    if to_approve and sum(item.quantity for item in refund.items) > 1:
        post.say(words("heading.by_line"))
    if refund.conversation is None:
        post.say(words("heading.nobody_told"))
    post.quote(words("heading.message"), refund.message, MESSAGE)


def describe_exchange(post: Post, words: Words, ticket: Ticket, exchange: Exchange) -> None:
    post.version = exchange.stage
    lines = (
        f"{_joined(item.label, item.sku)} → {_joined(item.new_variant, item.new_sku)}"
        for item in ticket.items
    )
    post.quote(words("heading.items"), "\n".join(lines), ITEMS)
    if exchange.is_under_way:
        post.verbs = (*_EXCHANGE_VERBS.get(exchange.next_step, ()), *(post.verbs or ())[:1])
        post.say(_difference(words, exchange))
        post.say(words(f"exchange.next.{exchange.next_step}", order=ticket.order_id))
    post.quote(words("heading.tracking"), exchange.return_tracking, TRACKING)
    post.quote(words("heading.replacement_tracking"), exchange.replacement_tracking, TRACKING)


def _difference(words: Words, exchange: Exchange) -> str:
    if not (difference := exchange.difference):
        return words("exchange.unknown_price" if difference is None else "exchange.same_price")
    amount = format_money(abs(difference), exchange.currency)
    return words("exchange.dearer" if difference > 0 else "exchange.cheaper", amount=amount)


def _joined(*parts: object) -> str:
    return " · ".join(" ".join(str(part).split()) for part in parts if part)
