"""Where the money is."""

from dataclasses import replace

from huoji.agents.dialogue.commands import Repeat, StartFlow, Suggest
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Result, ask_about_person, offer_person
from huoji.agents.flows.slots.order import OwnOrder
from huoji.agents.responses.orders import RefundState
from huoji.agents.responses.parts import Message, Money
from huoji.agents.understanding import asides
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.shop.orders.view import OrderView

_OWED = ("cancelled", "refunded")


class RefundStatus(Flow):
    """Says how far a refund has got."""

    name = "refund_status"
    intent = Intent.REFUND
    labels = (Label.REFUND_STATUS,)
    tool = "order_query"
    read_only = True

    def __init__(self, order: OwnOrder) -> None:
        self.slots = (replace(order, prefers=lambda order: bool(order.refunds) or order.status in _OWED),)

    async def run(self, context: Context, order: OrderView) -> Result:
        if order.refunds:
            is_undated = order.refunds[-1].status in ("awaiting_approval", "awaiting_return")
            usual = await asides.on_refunds(context.frame.story, context, is_dated=not is_undated)
            return Result([RefundState(refund) for refund in order.refunds], then=usual)
        if order.status == "cancelled" and order.paid:
            ask = ask_about_person(context.frame.story)
            return Result([Message("refund.cancelled_elsewhere", order=order.order_id)], ask=ask)
        if order.is_unpaid:
            return Result([Message("refund.refused.not_paid", order=order.order_id)])
        if order.status == "refunded":
            made = Message(
                "refund.made_elsewhere", order=order.order_id, amount=Money(order.paid, order.currency)
            )
            if not context.frame.slots.get("again"):
                return Result([made], choices=[offer_person(context.frame.story)])
            usual = await asides.usual_answer("refund", context)
            return Result([made], ask=ask_about_person(context.frame.story), then=usual)
        top = context.dialogue.top
        if top and top.proposal and top.texts("orders") == [order.order_id]:
            return Result(then=[Repeat()])
        ask_for_one = Suggest(option=StartFlow(flow="refund", slots={"orders": [order.order_id]}))
        return Result([Message("refund.none", order=order.order_id)], then=[ask_for_one])
