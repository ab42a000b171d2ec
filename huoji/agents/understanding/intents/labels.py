"""The kinds of message that the bot tells apart."""

from collections.abc import Mapping
from dataclasses import dataclass, field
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

    FAQ = "faq"  # also all talk before a sale, and fragments of it
    ORDER_STATUS = "order_status"  # also a bare order number
    LIST_ORDERS = "list_orders"
    HURRY = "hurry"
    CHANGE_ADDRESS = "change_address"
    CHANGE_ORDER = "change_order"  # any other change to an order, short of cancelling it
    NOT_RECEIVED = "not_received"  # marked as delivered, but not received
    EXCHANGE = "exchange"  # also another size or colour before it ships
    RESHIP = "reship"  # something is missing from the parcel
    INVOICE = "invoice"
    PRICE_PROTECTION = "price_protection"
    REFUND = "refund"  # money back, a return or a cancellation, of all or part of an order
    REFUND_STATUS = "refund_status"
    RETURN_ADDRESS = "return_address"  # where or how to send goods back
    RETURN_SENT = "return_sent"  # has sent them back
    REQUEST_STATUS = "request_status"  # of something that went to staff
    FOLLOW_UP = "follow_up"  # presses the shop to act on what was just discussed, without naming it
    REMARK = "remark"  # adds a fact or a reason to what was just discussed, and asks for nothing
    WITHDRAW = "withdraw"  # taking back or denying a refund or a request
    TRANSFER_HUMAN = "transfer_human"
    COMPLAINT = "complaint"  # anger, poor quality or bad service, with no explicit request
    FAULTY = "faulty"  # broken, spoiled or wrong goods, with no explicit request
    INJURY = "injury"  # a person or a pet is ill or hurt, or there was fire or a shock
    DISPUTE = "dispute"  # a chargeback, a regulator, a lawyer, the police or the press
    DONT_HAVE = "dont_have"  # cannot give what the bot asked for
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
    Label.RETURN_ADDRESS: Intent.FAQ,
    Label.ORDER_STATUS: Intent.ORDER_QUERY,
    Label.LIST_ORDERS: Intent.ORDER_QUERY,
    Label.FOLLOW_UP: Intent.ORDER_QUERY,
    Label.HURRY: Intent.ORDER_QUERY,
    Label.CHANGE_ADDRESS: Intent.ORDER_QUERY,
    Label.CHANGE_ORDER: Intent.ORDER_QUERY,
    Label.NOT_RECEIVED: Intent.ORDER_QUERY,
    Label.EXCHANGE: Intent.ORDER_QUERY,
    Label.RESHIP: Intent.ORDER_QUERY,
    Label.INVOICE: Intent.ORDER_QUERY,
    Label.PRICE_PROTECTION: Intent.ORDER_QUERY,
    Label.REQUEST_STATUS: Intent.ORDER_QUERY,
    Label.REFUND: Intent.REFUND,
    Label.REFUND_STATUS: Intent.REFUND,
    Label.RETURN_SENT: Intent.REFUND,
    Label.TRANSFER_HUMAN: Intent.TRANSFER_HUMAN,
    Label.COMPLAINT: Intent.COMPLAINT,
    Label.FAULTY: Intent.COMPLAINT,
    Label.INJURY: Intent.COMPLAINT,
    Label.DISPUTE: Intent.COMPLAINT,
    Label.REMARK: Intent.CHITCHAT,
    Label.DONT_HAVE: Intent.CHITCHAT,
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
    probabilities: Mapping[Label, float] = field(default_factory=dict, hash=False, repr=False)
    """Of every label, for weighing them by what the conversation is about."""

    @property
    def intent(self) -> Intent:
        return INTENT_OF[self.label]
