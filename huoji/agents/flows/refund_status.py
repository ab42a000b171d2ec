"""Where the money is."""

from dataclasses import replace

from huoji.agents.dialogue.commands import Repeat, StartFlow, Suggest
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Result, offer_person
from huoji.agents.flows.slots.order import OwnOrder
from huoji.agents.responses.orders import RefundState
from huoji.agents.responses.parts import Message
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.shop.orders.view import OrderView


class RefundStatus(Flow):
    """Says how far a refund has got."""

    name = "refund_status"
    intent = Intent.REFUND
    labels = (Label.REFUND_STATUS,)
    tool = "order_query"
    read_only = True

    def __init__(self, order: OwnOrder) -> None:
        self.slots = (replace(order, prefers=lambda order: bool(order.refunds)),)

    async def run(self, context: Context, order: OrderView) -> Result:
        if order.refunds:
            return Result([RefundState(refund) for refund in order.refunds])
        if order.status == "refunded":
            return Result(
                [Message("refund.made_elsewhere", order=order.order_id)],
                choices=[offer_person(context.frame.story)],
            )
        top = context.dialogue.top
        if top and top.proposal and top.texts("orders") == [order.order_id]:
            return Result(then=[Repeat()])
        ask_for_one = Suggest(option=StartFlow(flow="refund", slots={"orders": [order.order_id]}))
        return Result([Message("refund.none", order=order.order_id)], then=[ask_for_one])
