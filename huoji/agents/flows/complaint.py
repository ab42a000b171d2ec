"""A complaint: one ticket, sorted by the shop's own procedure, which the customer never sees."""

from dataclasses import replace

from huoji.agents.dialogue.commands import Slots, StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Result, offer_person
from huoji.agents.dialogue.state import Frame
from huoji.agents.flows.filing import TicketFiler
from huoji.agents.flows.slots.details import Details
from huoji.agents.flows.slots.items import exact, items_meant, reason_in
from huoji.agents.flows.slots.order import OwnOrder
from huoji.agents.flows.triage import Triage
from huoji.agents.memory import Remember
from huoji.agents.responses.orders import RefundState
from huoji.agents.responses.parts import Message, Part
from huoji.agents.understanding import cues, order_references
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.shop.options import PRIORITIES, Priority
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds.model import RefundRequest
from huoji.shop.refunds.service import Made, Refunds
from huoji.shop.tickets.model import Ticket
from huoji.store.effects import Effect

_SAME_MATTER = ("hurry", "not_received", "reship", "exchange")


def fault_of(frame: Frame) -> cues.Fault | None:
    """By its words, or else by the reading that started it: "it won't heat up" has no word for broken."""
    return cues.fault_in(frame.story) or ("damaged" if frame.slots.get("faulty") else None)


def priority_of(context: Context, by_category: Priority) -> Priority:
    """Injuries and disputes are urgent, and faults high, whatever the shop's categories say."""
    frame = context.frame
    least: Priority = "urgent" if frame.text("urgent") else "high" if fault_of(frame) else "low"
    return max(by_category, least, key=PRIORITIES.index)


class Complaint(Flow):
    """Files a complaint: faulty or wrong goods, an injury, a dispute, or bad service."""

    name = "complaint"
    intent = Intent.COMPLAINT
    labels = (Label.COMPLAINT, Label.FAULTY, Label.INJURY, Label.DISPUTE)
    tool = "file_complaint"
    subject = "投诉"

    def __init__(self, order: OwnOrder, filer: TicketFiler, triage: Triage, refunds: Refunds) -> None:
        self.slots = (replace(order, optional=True), Details())
        self._filer = filer
        self._triage = triage
        self._refunds = refunds

    async def run(self, context: Context, order: OrderView | None, details: str) -> Result:
        """It is filed at once. The order joins the same ticket when it is known."""
        frame = context.frame
        category = await self._triage(frame.story, context.seconds_left)
        priority = priority_of(context, category.priority)
        made = self._refund_request(context, order) if order and category.refund else None
        same = await self._same_matter(context, order, priority)
        filed = await self._filer.file(
            context,
            same.kind if same else "complaint",
            frame.news,
            order_id=order.order_id if order else same and same.order_id,
            refund=made and made.refund.reference,
            category=category.name,
            priority=priority,
        )
        key = (
            "complaint.filed"
            if filed.is_new
            else "complaint.added"
            if frame.news
            else "complaint.order_noted"
        )
        say: list[Part] = [Message(key, reference=filed.ticket.reference)]
        is_harm = frame.text("urgent") == Label.INJURY
        if is_harm and not frame.has_run:
            say.append(Message("complaint.see_a_doctor"))
        effects: list[Effect] = [made.effect, filed] if made else [filed]
        if filed.is_new:
            effects.append(
                Remember(
                    context.conversation.key,
                    context.customer_id,
                    "complaint",
                    frame.story,
                    frame.texts("orders"),
                )
            )
        fault = fault_of(frame)
        is_fault = fault and not frame.text("urgent")
        wants_money = is_fault and not made and cues.asks_money_back(frame.news)
        orders: Slots = {"orders": [*frame.texts("orders")]}
        return Result(
            [*say, RefundState(made.refund)] if made else say,
            choices=[] if filed.ticket.kind == "handoff" else [offer_person(frame.story)],
            effects=effects,
            facts=context.facts.but(fault=fault or ("damaged" if is_harm else context.facts.fault)),
            stays_open=not wants_money,
            then=[StartFlow(flow="refund", text=frame.news, slots=orders)] if wants_money else [],
        )

    async def _same_matter(
        self, context: Context, order: OrderView | None, priority: Priority
    ) -> Ticket | None:
        """Anger about something that staff have already is that matter again. An urgent turn is news."""
        kinds = ("complaint", "handoff", *(() if priority == "urgent" else _SAME_MATTER))
        fitting = [
            ticket
            for ticket in await context.lookups.open_tickets()
            if ticket.kind in kinds and (order is None or ticket.order_id in (None, order.order_id))
        ]
        return min(fitting, key=lambda ticket: kinds.index(ticket.kind), default=None)

    def _refund_request(self, context: Context, order: OrderView) -> Made | None:
        """Where the shop's procedure asks for one. Staff must approve it."""
        story = context.frame.story
        # Approving it would cancel an unsent order, so having been mentioned earlier is not enough.
        named = order.order_id.lstrip("#") in story.upper() or order_references.pointed_at(story, [order])
        if order.status == "pending" and not named:
            return None
        reading, reason = items_meant(context, order), reason_in(context.frame.words, order)
        is_several = sum(line.quantity for line in order.lines) > 1
        is_unclear = (
            reading.doubt or None in reading.units.values() or (reason != "change_of_mind" and not reading)
        )
        if is_several and is_unclear:  # one broken item must not become a request for the whole order
            return None
        request = RefundRequest(units=exact(reading), reason=reason)
        asked = self._refunds.request_for_complaint(order, context.visitor, context.key, story, request)
        return asked if isinstance(asked, Made) else None
