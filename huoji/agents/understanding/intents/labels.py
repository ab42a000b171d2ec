"""The kinds of message that the bot tells apart."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum


class Intent(StrEnum):
    """The broad kind of a message, as it is reported and measured."""

    FAQ = "faq"
    ORDER_QUERY = "order_query"
    REFUND = "refund"
    TRANSFER_HUMAN = "transfer_human"
    COMPLAINT = "complaint"
    CHITCHAT = "chitchat"
    OUT_OF_SCOPE = "out_of_scope"


class Label(StrEnum):
    """The finer kind, which a turn acts on.

    Asking how or whether something is done in general is `FAQ`; asking for it on one's own order is
    the request.
    """

    FAQ = "faq"
    ORDER_STATUS = "order_status"  # also a bare order number
    HURRY = "hurry"
    CHANGE_ADDRESS = "change_address"
    NOT_RECEIVED = "not_received"  # marked as delivered, but not received
    EXCHANGE = "exchange"
    RESHIP = "reship"  # something is missing from the parcel
    INVOICE = "invoice"
    PRICE_PROTECTION = "price_protection"
    REFUND = "refund"  # money back, a return or a cancellation
    REFUND_STATUS = "refund_status"
    REQUEST_STATUS = "request_status"  # of something that went to staff
    WITHDRAW = "withdraw"  # taking back a refund or a request
    TRANSFER_HUMAN = "transfer_human"
    COMPLAINT = "complaint"  # anger, or bad goods or service, with no explicit request
    BACK_TO_BOT = "back_to_bot"
    GREETING = "greeting"
    THANKS = "thanks"
    GOODBYE = "goodbye"
    ACKNOWLEDGE = "acknowledge"
    ABOUT_BOT = "about_bot"
    SMALLTALK = "smalltalk"
    OUT_OF_SCOPE = "out_of_scope"


INTENT_OF: Mapping[Label, Intent] = {
    Label.FAQ: Intent.FAQ,
    Label.ORDER_STATUS: Intent.ORDER_QUERY,
    Label.HURRY: Intent.ORDER_QUERY,
    Label.CHANGE_ADDRESS: Intent.ORDER_QUERY,
    Label.NOT_RECEIVED: Intent.ORDER_QUERY,
    Label.EXCHANGE: Intent.ORDER_QUERY,
    Label.RESHIP: Intent.ORDER_QUERY,
    Label.INVOICE: Intent.ORDER_QUERY,
    Label.PRICE_PROTECTION: Intent.ORDER_QUERY,
    Label.REQUEST_STATUS: Intent.ORDER_QUERY,
    Label.REFUND: Intent.REFUND,
    Label.REFUND_STATUS: Intent.REFUND,
    Label.TRANSFER_HUMAN: Intent.TRANSFER_HUMAN,
    Label.COMPLAINT: Intent.COMPLAINT,
    Label.WITHDRAW: Intent.CHITCHAT,
    Label.BACK_TO_BOT: Intent.CHITCHAT,
    Label.GREETING: Intent.CHITCHAT,
    Label.THANKS: Intent.CHITCHAT,
    Label.GOODBYE: Intent.CHITCHAT,
    Label.ACKNOWLEDGE: Intent.CHITCHAT,
    Label.ABOUT_BOT: Intent.CHITCHAT,
    Label.SMALLTALK: Intent.CHITCHAT,
    Label.OUT_OF_SCOPE: Intent.OUT_OF_SCOPE,
}
ABOUT_AN_ORDER = {
    label
    for label, intent in INTENT_OF.items()
    if intent in (Intent.ORDER_QUERY, Intent.REFUND, Intent.COMPLAINT)
}


@dataclass(frozen=True, slots=True)
class IntentPrediction:
    """One request found in a message."""

    text: str
    """The part of the message that holds it."""
    label: Label
    confidence: float
    """The probability of `label`, from 0 to 1."""
    sure: bool
    """False when a second opinion is worth its cost."""

    @property
    def intent(self) -> Intent:
        return INTENT_OF[self.label]
