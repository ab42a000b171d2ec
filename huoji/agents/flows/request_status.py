"""How something that went to staff stands."""

from huoji.agents.dialogue.commands import AskForPerson, StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Result, offer_person
from huoji.agents.flows.handoff import place_in_queue
from huoji.agents.flows.slots.order import MAX_CHOICES, go_private
from huoji.agents.responses.orders import ExchangeState, RefundState
from huoji.agents.responses.parts import Message, Part
from huoji.agents.understanding import cues
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.agents.understanding.numbers import visible_orders
from huoji.shop.orders.numbers import loose_key
from huoji.shop.refunds.model import Refund
from huoji.shop.refunds.service import Refunds
from huoji.shop.tickets.model import Ticket
from huoji.shop.tickets.service import Tickets

Matter = Ticket | Refund


async def matters_of(context: Context) -> list[Matter]:
    """This chat's tickets and this customer's refunds, on the orders that were named if any. Newest first."""
    named = set(map(loose_key, context.frame.texts("orders")))
    refunds = [refund for order in await visible_orders(context) for refund in order.refunds]
    matters: list[Matter] = [*await context.lookups.tickets(), *refunds]
    meant = [each for each in matters if not named or not each.order_id or loose_key(each.order_id) in named]
    return sorted(meant, key=lambda matter: matter.created_at, reverse=True)


def is_open(matter: Matter) -> bool:
    return matter.is_open if isinstance(matter, Refund) else matter.status != "closed"


class RequestStatus(Flow):
    """Says how the customer's tickets and refunds stand. It adds nothing to them."""

    name = "request_status"
    intent = Intent.ORDER_QUERY
    labels = (Label.REQUEST_STATUS,)
    read_only = True

    def __init__(self, tickets: Tickets, refunds: Refunds) -> None:
        self._tickets = tickets
        self._refunds = refunds

    async def run(self, context: Context) -> Result:
        frame, matters = context.frame, await matters_of(context)
        if references := frame.texts("references"):
            return await self._by_reference(context, references[:MAX_CHOICES], matters)
        asked_about = context.facts.last_flow not in (None, "order_status")
        if shown := [*filter(is_open, matters)][:MAX_CHOICES] or matters[: 1 if asked_about else 0]:
            return await self._describe(context, shown)
        if context.facts.topic in ("refund", "exchange") and not context.dialogue.top:
            return Result([Message("request.nothing_made")])
        if cues.has("raised_before", frame.story):
            return Result(
                [Message("request.elsewhere")], then=[AskForPerson(text=frame.story, slots=frame.slots)]
            )
        if frame.texts("orders") or context.facts.order or context.visitor.is_linked:
            return Result(then=[StartFlow(flow="order_status", text=frame.story, slots=frame.slots)])
        return Result([Message("request.none")], choices=[offer_person(frame.story)])

    async def _by_reference(self, context: Context, references: list[str], known: list[Matter]) -> Result:
        """A reference is no proof: it shows only what this chat, or this customer, asked for."""
        matters = {each.reference: each for each in known if each.reference in references}
        for reference in set(references) - set(matters):
            found = await (self._refunds if reference.startswith("R") else self._tickets).get(reference)
            if found and (
                found.conversation == context.key
                or (context.customer_id and found.customer_id == context.customer_id)
            ):
                matters[reference] = found
        if matters:
            return await self._describe(context, [*matters.values()])
        if context.in_group:
            return go_private(context)
        return Result(
            [Message("request.unknown", reference=references[0])], choices=[offer_person(context.frame.story)]
        )

    async def _describe(self, context: Context, matters: list[Matter]) -> Result:
        say = [
            RefundState(each) if isinstance(each, Refund) else await self._state_of(each) for each in matters
        ]
        tickets = [each for each in matters if isinstance(each, Ticket)]
        needs_a_way_out = tickets and not any(each.kind == "handoff" and is_open(each) for each in tickets)
        return Result(say, choices=[offer_person(context.frame.story)] if needs_a_way_out else [])

    async def _state_of(self, ticket: Ticket) -> Part:
        if ticket.exchange:
            return ExchangeState(ticket)
        if ticket.status == "closed":
            return Message("request.closed", reference=ticket.reference)
        if ticket.kind == "handoff":
            return await place_in_queue(self._tickets, ticket, is_new=False)
        if ticket.kind == "complaint":
            return Message("complaint.waiting", reference=ticket.reference)
        return Message(
            "request.waiting", kind=Message(f"request.kind.{ticket.kind}"), reference=ticket.reference
        )
