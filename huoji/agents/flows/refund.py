"""A refund: find the order and the items, check the rules, propose, and act on a yes."""

from dataclasses import replace

from huoji.agents.dialogue.commands import StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Result, offer_person
from huoji.agents.dialogue.state import Proposal
from huoji.agents.flows.confirming import ask_to_confirm
from huoji.agents.flows.slots.items import (
    Items,
    ask_which,
    exact,
    has_parcel,
    items_meant,
    reason_for,
    reports_on,
    said_about,
)
from huoji.agents.flows.slots.order import OwnOrder
from huoji.agents.responses.orders import RefundProposal, RefundState, Refusal
from huoji.agents.responses.parts import Message, Part
from huoji.agents.understanding import cues
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.agents.understanding.items import ItemReading
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds import model
from huoji.shop.refunds.service import Changed, Expired, Made, Refunds
from huoji.text.masking import mask


class Refund(Flow):
    """Refunds, returns or cancels an order or some of its items. It only proposes: the customer confirms."""

    name = "refund"
    intent = Intent.REFUND
    labels = (Label.REFUND,)
    tool = "refund_check"
    subject = "退货 退款"
    has_policy = True
    is_remedy = True

    def __init__(self, order: OwnOrder, refunds: Refunds) -> None:
        order = replace(order, checks_goods=True, stages=("pending", "shipped", "delivered"))
        self.slots = (order, Items(other_request="swaps"))
        self._refunds = refunds

    async def run(self, context: Context, order: OrderView, items: object) -> Result:
        story, reports = context.frame.story, await reports_on(context, order)
        reading = items_meant(context, order, reports)
        said = [*reports, *said_about(context, order)]
        reason = reason_for(context, order, reports)
        request = model.RefundRequest(
            units=exact(reading), reason=reason, has_parcel=has_parcel(context, order)
        )
        decision = await self._refunds.assess(order, context.visitor, request)
        if not isinstance(decision, model.Offer):
            return _why_not(context, decision, order.order_id)

        under_way = [
            each for each in order.refunds if each.is_open and each.partial and each.origin != "staff"
        ]
        repeated = [each for each in under_way if _asks_again(reading, each)]
        if repeated and not cues.has("as_well", story) and "picked" not in context.frame.slots:
            return Result([RefundState(repeated[-1]), Message("items.say_another")])
        is_several = sum(line.quantity for line in order.lines) > 1
        were_items_discussed = (
            context.facts.topic == "exchange"
            or context.frame.awaiting == "items"
            or (context.facts.last_flow == "complaint" and order.status == "delivered")
        )
        may_be_a_part = not reading and (
            under_way or (is_several and (reason != "change_of_mind" or were_items_discussed))
        )
        names_items = order.items and (may_be_a_part or (reading and not reading.everything))
        if question := ask_which(context, order, reading, offers_all=True) if names_items else None:
            return Result([RefundState(each) for each in under_way if not reading], ask=question)
        told = mask("\n".join(dict.fromkeys(said)), [order.order_id])
        proposal = self._refunds.propose(decision, context.visitor, told)
        ask = ask_to_confirm(proposal.key, proposal, [RefundProposal(proposal, order)], "button.confirm")
        is_again = context.dialogue.question and context.dialogue.question.proposal
        return Result([] if is_again else _photo(context, reason, "photo.with_proposal"), ask=ask)

    async def confirmed(self, context: Context, proposal: Proposal) -> Result:
        terms = model.Proposal.model_validate(proposal.terms)
        again = [StartFlow(flow=self.name, text=context.frame.story, slots=context.frame.slots)]
        match outcome := await self._refunds.confirm(terms, context.visitor, context.key):
            case Made(refund, effect):
                return Result(
                    [RefundState(refund), *_photo(context, refund.reason, "photo.reminder")], effects=[effect]
                )
            case Expired():
                return Result([Message("refund.expired")], then=again)
            case Changed():
                return Result([Message("refund.changed")], then=again)
            case _:
                return _why_not(context, outcome, terms.order_id)

    def dropped(self) -> Result:
        return Result([Message("refund.declined")], intent=self.intent, closes_topic=True)


def _asks_again(reading: ItemReading, refund: model.Refund) -> bool:
    """The broken bowl, mentioned twice, is not two bowls."""
    held = {item.key: item.quantity for item in refund.items}
    return reading.units.keys() == held.keys() and all(
        n in (None, held[key]) for key, n in reading.units.items()
    )


def _photo(context: Context, reason: model.Reason, key: str) -> list[Part]:
    has_sent_one = any(each.message.attachments for each in context.messages)
    return [] if reason == "change_of_mind" or has_sent_one else [Message(key)]


def _why_not(context: Context, obstacle: model.Existing | model.Refused, order_id: str) -> Result:
    if isinstance(obstacle, model.Existing):
        return Result([RefundState(obstacle.refund)])
    return Result([Refusal(order_id, obstacle)], choices=[offer_person(context.frame.story)])
