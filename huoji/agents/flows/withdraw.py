"""Taking back what has gone to staff. They may be at work on it, so they are told and nothing is undone."""

from huoji.agents.dialogue.commands import AskForPerson, StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Result, offer_person
from huoji.agents.flows.filing import TicketFiler
from huoji.agents.flows.request_status import is_open, matters_of
from huoji.agents.responses.parts import Message
from huoji.agents.understanding.intents.labels import Intent
from huoji.shop.refunds.model import Refund
from huoji.shop.tickets.model import Ticket


class Withdraw(Flow):
    """Tells staff that the customer takes back a refund or a request that was already made."""

    name = "withdraw"
    intent = Intent.CHITCHAT

    def __init__(self, filer: TicketFiler) -> None:
        self._filer = filer

    async def run(self, context: Context) -> Result:
        frame, kinds = context.frame, context.frame.texts("flows")
        matters = [*filter(is_open, await matters_of(context))]
        refunds = {each.reference: each for each in matters if isinstance(each, Refund)}
        meant = (m for m in matters if not kinds or ("refund" if isinstance(m, Refund) else m.kind) in kinds)
        matter = next(meant, None)
        if (
            isinstance(matter, Ticket) and matter.refund in refunds
        ):  # money comes before the complaint with it
            matter = refunds[matter.refund]
        match matter:
            case Refund():
                told = Message("refund.already_made", order=matter.order_id, reference=matter.reference)
                person = AskForPerson(text=frame.story, slots={"refund": matter.reference})
                return Result([told], facts=context.facts.with_order(matter.order_id), then=[person])
            case Ticket(kind="handoff"):
                return Result(then=[StartFlow(flow="back_to_bot")])
            case Ticket():
                filed = await self._filer.file(context, matter.kind, frame.story, order_id=matter.order_id)
                return Result(
                    [Message("request.withdrawn", reference=matter.reference)],
                    effects=[filed],
                    closes_topic=True,
                )
            case _ if any(each.due for each in context.dialogue.stack):
                return Result()  # the message asks for something else too
            case _:
                key = "refund.none_requested" if "refund" in kinds and not refunds else "chat.acknowledge"
                return Result([Message(key)], choices=[offer_person(frame.story)] if refunds else [])
