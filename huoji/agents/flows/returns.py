"""Sending goods back: where to, and the parcel's number."""

from dataclasses import replace

from huoji.agents.dialogue.commands import AskQuestion, SetSlots, Slots
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Filling, Flow, Slot
from huoji.agents.dialogue.results import Ask, Choice, Result
from huoji.agents.flows.filing import TicketFiler
from huoji.agents.flows.slots.order import OwnOrder
from huoji.agents.responses.orders import ExchangeState, RefundState
from huoji.agents.responses.parts import Message, Part, Verbatim
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.agents.understanding.numbers import visible_orders
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds.service import Refunds
from huoji.shop.tickets.exchanges import Exchanges
from huoji.store.effects import Effect


class ReturnAddress(Flow):
    """Says where to send back the goods of a return or an exchange."""

    name = "return_address"
    intent = Intent.FAQ
    labels = (Label.RETURN_ADDRESS,)
    read_only = True

    def __init__(self, refunds: Refunds) -> None:
        self._refunds = refunds

    async def run(self, context: Context) -> Result:
        refunds = [
            refund for order in await visible_orders(context) for refund in order.refunds if refund.is_open
        ]
        if approved := [refund for refund in refunds if refund.status == "awaiting_return"]:
            return Result([Message("return.address", address=approved[-1].return_address)])
        tickets = await context.lookups.open_tickets()
        if swaps := [t.exchange for t in tickets if t.exchange and t.exchange.stage == "awaiting_return"]:
            return Result([Message("return.address", address=swaps[0].return_address)])
        exchanging = any(ticket.kind == "exchange" for ticket in tickets)
        address, question = self._refunds.options.return_address, context.frame.story
        if exchanging or any(refund.status == "awaiting_approval" for refund in refunds):
            return Result(
                [
                    Message(
                        "return.address_once_approved" if address else "return.address_follows",
                        address=address,
                    )
                ]
            )
        found = await context.search(question)
        if address and (found.question == "return_address" or not found.answerable):
            return Result([Message("return.address_ask_first", address=address)])
        return Result(then=[AskQuestion(text=question)])


class TrackingNumber(Slot):
    name = "tracking"

    async def fill(self, context: Context) -> Filling:
        if number := context.frame.text(self.name):
            return Filling(number)
        return Filling(result=Result(ask=Ask("slot", [Message("return.ask_tracking")], slot=self.name)))


class ReturnSent(Flow):
    """Records the tracking number of goods that the customer has sent back."""

    name = "return_sent"
    intent = Intent.REFUND
    labels = (Label.RETURN_SENT,)
    tool = "order_query"

    def __init__(self, order: OwnOrder, refunds: Refunds, exchanges: Exchanges, filer: TicketFiler) -> None:
        self.slots = (
            replace(
                order,
                prefers=lambda order: order.has_exchange_under_way or any(r.is_open for r in order.refunds),
            ),
            TrackingNumber(),
        )
        self._refunds = refunds
        self._exchanges = exchanges
        self._filer = filer

    async def run(self, context: Context, order: OrderView, tracking: str) -> Result:
        awaited, picked = _awaited(order), context.frame.texts("references")
        if len(awaited) > 1 and not picked:
            return Result(ask=self._which(awaited, order, tracking))
        say: list[Part] = []
        effects: list[Effect] = []
        for reference in picked or awaited:
            if made := self._refunds.record_return(order, context.visitor, tracking, reference):
                say, effects = [*say, RefundState(made.refund)], [*effects, made.effect]
            elif filing := self._exchanges.record_return(order, context.visitor, tracking, reference):
                say, effects = [*say, ExchangeState(filing.ticket)], [*effects, filing.effect]
        if effects:
            return Result(say, effects=effects)
        # Nothing awaits it yet, but a parcel is on its way and staff must know.
        open_kinds = {t.kind for t in await context.lookups.open_tickets() if t.order_id == order.order_id}
        story = context.frame.story
        filed = await self._filer.file(
            context,
            "exchange" if "exchange" in open_kinds else "change_order",
            story if tracking in story.upper() else f"{story} {tracking}".strip(),
            order_id=order.order_id,
        )
        return Result(
            [Message("return.passed_on", tracking=tracking, reference=filed.ticket.reference)],
            effects=[filed],
        )

    def _which(self, awaited: dict[str, str], order: OrderView, tracking: str) -> Ask:
        def choice(label: Part, *references: str) -> Choice:
            slots: Slots = {"orders": [order.order_id], "tracking": tracking, "references": [*references]}
            return Choice(label, SetSlots(flow=self.name, slots=slots))

        choices = [
            choice(Verbatim(f"{goods[:30]} {reference}"), reference) for reference, goods in awaited.items()
        ]
        prompt = Message("return.which", tracking=tracking)
        return Ask(
            "slot", [prompt], [*choices, choice(Message("return.one_parcel"), *awaited)], slot="references"
        )


def _awaited(order: OrderView) -> dict[str, str]:
    """The goods of each return and exchange that waits for a parcel. Those without a number come first."""
    waiting = [
        (r.reference, r.items, r.return_tracking) for r in order.refunds if r.status == "awaiting_return"
    ]
    swaps = [
        (t.reference, t.items, t.exchange.return_tracking)
        for t in order.exchanges
        if t.exchange and t.exchange.stage == "awaiting_return"
    ]
    both = [*waiting, *swaps]
    return {
        reference: ", ".join(item.label for item in items)
        for reference, items, _ in [each for each in both if not each[2]] or both
    }
