"""A refund: find the order, check the rules, propose, and act on a yes."""

from dataclasses import replace

from huoji.agents.dialogue.commands import Confirm, Decline, StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Ask, Choice, Result, offer_person
from huoji.agents.dialogue.state import Proposal
from huoji.agents.flows.slots.order import OwnOrder
from huoji.agents.responses.orders import Goods, RefundState, WorkingDays
from huoji.agents.responses.parts import Message, Money
from huoji.agents.understanding import cues
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds import model
from huoji.shop.refunds.service import Changed, Expired, Made, Refunds
from huoji.text.masking import mask

_ONLY_FOR_A_CHANGE_OF_MIND = ("window_closed", "non_returnable", "status")


class Refund(Flow):
    """Refunds, returns or cancels an order. It only proposes: the customer must confirm."""

    name = "refund"
    intent = Intent.REFUND
    labels = (Label.REFUND,)
    tool = "refund_check"
    subject = "退货 退款"
    has_policy = True
    is_remedy = True

    def __init__(self, order: OwnOrder, refunds: Refunds) -> None:
        self.slots = (replace(order, checks_goods=True),)
        self._refunds = refunds

    async def run(self, context: Context, order: OrderView) -> Result:
        decision = await self._refunds.assess(order, context.visitor)
        if not isinstance(decision, model.Offer):
            return self._why_not(context, decision, order.order_id)
        proposal = self._refunds.propose(
            decision, context.visitor, mask(context.frame.story, [order.order_id])
        )
        consequence = proposal.kind if proposal.automatic else "review"
        terms = Message(
            "refund.proposal",
            order=order.order_id,
            items=Goods(order),
            amount=Money(proposal.amount or 0, proposal.currency),
            consequence=Message(f"refund.consequence.{consequence}", days=WorkingDays(proposal.kind)),
            minutes=self._refunds.options.proposal_minutes,
        )
        key = proposal.key
        buttons = [
            Choice(Message("button.confirm"), Confirm(proposal=key), "confirm", key),
            Choice(Message("button.decline"), Decline(proposal=key), "confirm", key),
        ]
        return Result(
            ask=Ask(
                "confirm", [terms], buttons, proposal=Proposal(id=key, terms=proposal.model_dump(mode="json"))
            )
        )

    async def confirmed(self, context: Context, proposal: Proposal) -> Result:
        terms = model.Proposal.model_validate(proposal.terms)
        again = [StartFlow(flow=self.name, text=context.frame.story, slots=context.frame.slots)]
        match outcome := await self._refunds.confirm(terms, context.visitor, context.key):
            case Made(refund, effect):
                return Result([RefundState(refund)], effects=[effect])
            case Expired():
                return Result([Message("refund.expired")], then=again)
            case Changed():
                return Result([Message("refund.changed")], then=again)
            case _:
                return self._why_not(context, outcome, terms.order_id)

    def dropped(self) -> Result:
        return Result([Message("refund.declined")], intent=self.intent, closes_topic=True)

    def _why_not(self, context: Context, obstacle: model.Existing | model.Refused, order_id: str) -> Result:
        if isinstance(obstacle, model.Existing):
            return Result([RefundState(obstacle.refund)])
        story = context.frame.story
        if obstacle.reason in _ONLY_FOR_A_CHANGE_OF_MIND and (cues.fault_in(story) or context.facts.fault):
            return Result(then=[StartFlow(flow="complaint", text=story, slots={"orders": [order_id]})])
        return Result(
            [Message(f"refund.refused.{obstacle.reason}", order=order_id)], choices=[offer_person(story)]
        )
