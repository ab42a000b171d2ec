"""Why staff cannot do what they asked."""

from typing import Literal

RefusalCode = Literal[
    "no_such_order",
    "no_such_refund",
    "no_such_ticket",
    "no_such_conversation",
    "wrong_status",
    "bad_amount",
    "more_than_paid",
    "goods_not_back",
    "no_return_address",
    "no_such_item",
    "no_such_exchange",
    "no_items",
    "item_taken",
    "amount_needed",
    "in_exchange",
    "stale",
    "refunded_elsewhere",
    "worth_less",
    "no_conflict",
    "other_currency",
    "order_ended",
    "tracking_needed",
    "already_claimed",
    "not_yours",
    "ticket_closed",
    "already_open",
    "exchange_ended",
    "file_not_taken",
    "file_too_large",
    "cannot_link",
    "empty",
    "too_long",
]


class Refusal(Exception):
    """Nothing was changed. `code` is stable, for translation; the message is English."""

    def __init__(self, code: RefusalCode, message: str) -> None:
        super().__init__(message)
        self.code = code
