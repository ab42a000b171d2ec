"""Getting a person, and getting the bot back."""

from huoji.agents.dialogue.commands import StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Result, ToolCall, offer
from huoji.agents.flows.complaint import priority_of
from huoji.agents.flows.filing import TicketFiler
from huoji.agents.responses.parts import Message
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.shop.options import PRIORITIES, Priority
from huoji.shop.orders.numbers import loose_key
from huoji.shop.tickets.model import Ticket
from huoji.shop.tickets.service import Tickets


async def place_in_queue(tickets: Tickets, ticket: Ticket, *, is_new: bool) -> Message:
    if opening := tickets.hours.next_opening():
        return Message(
            "person.away" if is_new else "person.still_away", reference=ticket.reference, moment=opening
        )
    key = "person.queued" if is_new else "person.still_queued"
    return Message(key, reference=ticket.reference, place=await tickets.place(ticket))


class Handoff(Flow):
    """Hands the conversation to a person, when the customer's latest message asks for one."""

    name = "transfer_human"
    intent = Intent.TRANSFER_HUMAN
    labels = (Label.TRANSFER_HUMAN,)
    runs_first = True

    def __init__(self, tickets: Tickets, filer: TicketFiler) -> None:
        self._tickets = tickets
        self._filer = filer

    async def run(self, context: Context) -> Result:
        """It reads no order, so that it works while the order system is down."""
        frame, facts = context.frame, context.facts
        unfinished = [each.story for each in context.dialogue.stack if each.awaiting and not each.has_run]
        named = set(map(loose_key, frame.texts("orders")))
        opened = [order for order in facts.orders if not named or loose_key(order) in named]
        reason = frame.text("reason") or ("no_answer" if facts.misses else "asked")
        # They wait no longer for a person than their complaint does.
        priorities: list[Priority] = ["high" if frame.text("refund") else "normal"]
        priorities += [ticket.priority for ticket in await context.lookups.open_tickets()]
        filed = await self._filer.file(
            context,
            "handoff",
            "\n".join(dict.fromkeys(filter(None, (*unfinished, frame.story)))),
            reason=reason,
            order_id=opened[-1] if opened else None,
            priority=priority_of(context, max(priorities, key=PRIORITIES.index)),
            refund=frame.text("refund") or None,
        )
        say = [await place_in_queue(self._tickets, filed.ticket, is_new=filed.is_new)]
        bot_answers = reason != "paused"
        return Result(
            [*say, Message("person.meanwhile")] if bot_answers and filed.is_new else say,
            choices=[offer(StartFlow(flow=BackToBot.name))] if bot_answers else [],
            effects=[filed],
            facts=facts.but(handed_off=True, last_flow=self.name, topic=None),
            calls=[ToolCall(self.name, {"reason": reason})],
            closes_topic=True,
        )


class BackToBot(Flow):
    """Takes the customer out of the queue for a person."""

    name = "back_to_bot"
    intent = Intent.CHITCHAT
    labels = (Label.BACK_TO_BOT,)

    def __init__(self, tickets: Tickets) -> None:
        self._tickets = tickets

    async def run(self, context: Context) -> Result:
        waiting = await self._tickets.open_handoff(context.key)
        just_asked = any(call.name == Handoff.name for result in context.results for call in result.calls)
        if waiting and not just_asked:
            return Result([Message("person.withdrawn")], effects=[self._tickets.withdraw(waiting)])
        more_to_say = just_asked or any(frame.due for frame in context.dialogue.stack)
        return Result([] if more_to_say else [Message("dialogue.carry_on")])
