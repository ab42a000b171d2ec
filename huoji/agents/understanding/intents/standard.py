"""What the standard question that a message resembles says about its label.

Their recogniser has learned other phrasings than the classifier has, so the two seldom make the same mistake.
"""

from collections import defaultdict
from collections.abc import Mapping

from huoji.agents.understanding.intents.labels import Label
from huoji.knowledge_base.standard.recogniser import recogniser

WEIGHT = 8.0

_OF_THE_PARCEL = (Label.ORDER_STATUS, Label.HURRY)
_MAY_BE_A_REQUEST: Mapping[tuple[Label, ...], str] = {
    _OF_THE_PARCEL: "dispatch_time dispatch_urgent delivery_time delivery_delay",
    (Label.ORDER_STATUS,): "tracking order_placed customs preorder exchange_time",
    (Label.NOT_RECEIVED, Label.ORDER_STATUS): "parcel_lost",
    (Label.CHANGE_ADDRESS,): "change_address",
    (Label.CHANGE_ORDER, Label.EXCHANGE): "change_order",
    (
        Label.CHANGE_ORDER,
    ): "dispatch_later order_note choose_courier gift_message gift_wrap discreet_packaging "
    "split_shipment door_delivery delivery_date packaging coupon_use",
    (Label.EXCHANGE,): "exchange_policy",
    (Label.RESHIP,): "missing_item",
    (Label.FAULTY, Label.COMPLAINT, Label.REFUND, Label.EXCHANGE): "wrong_item damaged_item faulty_item",
    (Label.INVOICE,): "invoice invoice_change invoice_time invoice_special",
    (Label.PRICE_PROTECTION,): "price_protection",
    (Label.REFUND,): "cancel_order refund_how return_how return_policy return_opened return_exclusions "
    "inspect_on_delivery",
    (Label.REFUND_STATUS,): "refund_time refund_method refund_amount",
    (Label.RETURN_ADDRESS,): "return_address return_courier",
    (Label.TRANSFER_HUMAN,): "contact",
    (Label.REMARK, Label.ACKNOWLEDGE): "confirm_address",
}
REQUESTS = {name: labels for labels, names in _MAY_BE_A_REQUEST.items() for name in names.split()}
"""By standard question. Any other is only ever a question."""


def with_second_opinion(text: str, probabilities: Mapping[Label, float]) -> dict[Label, float]:
    support: defaultdict[Label, float] = defaultdict(float)
    for question, chance in recogniser().recognise(text).probabilities.items():
        for label in (Label.FAQ, *REQUESTS.get(question, ())):
            support[label] += chance
    support[Label.OUT_OF_SCOPE] = support[Label.FAQ] / 2  # A bank's fees resemble a shop's.
    weights = {label: chance * (1 + WEIGHT * support[label] ** 2) for label, chance in probabilities.items()}
    total = sum(weights.values())
    return {label: weight / total for label, weight in weights.items()}
