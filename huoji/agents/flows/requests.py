"""The everyday requests that only staff can carry out. Each is one ticket about one order."""

from collections.abc import Sequence
from dataclasses import replace

from huoji.agents.dialogue.commands import StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Result, offer_person
from huoji.agents.flows.filing import FiledTicket, TicketFiler
from huoji.agents.flows.slots.details import Details
from huoji.agents.flows.slots.order import OwnOrder
from huoji.agents.responses.orders import OrderCard
from huoji.agents.responses.parts import Message, Part
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.shop.orders.model import OrderStatus
from huoji.shop.orders.view import OrderView
from huoji.shop.tickets.model import TicketKind


def passed_to_staff(
    context: Context,
    filed: FiledTicket,
    order: OrderView,
    before: Sequence[Part] = (),
    after: Sequence[Part] = (),
) -> Result:
    """Says that the request is filed, or that these words were added to it."""
    ticket = filed.ticket
    say: Sequence[Part] = [Message("request.added", reference=ticket.reference)]
    if filed.is_new:
        kind = Message(f"request.kind.{ticket.kind}")
        say = [
            *before,
            Message("request.filed", order=order.order_id, kind=kind, reference=ticket.reference),
            *after,
        ]
    elif not context.frame.has_run:
        say = [*before, Message("request.known", order=order.order_id, reference=ticket.reference), *after]
    return Result(say, effects=[filed], stays_open=True)


def nothing_to_send(context: Context, order: OrderView, kind: TicketKind) -> Result:
    not_filed = Message("request.not_filed", kind=Message(f"request.kind.{kind}"))
    return Result([OrderCard(order), not_filed], choices=[offer_person(context.frame.story)])


class OrderRequest(Flow):
    """What these requests share. A subclass says which it is."""

    name: TicketKind
    intent = Intent.ORDER_QUERY
    tool = "file_request"
    details = Details()
    about_the_parcel = False
    stages: Sequence[OrderStatus] = ()
    same_matter: Sequence[TicketKind] = ()
    """An open ticket of one of these kinds, on the same order, is this matter already."""

    def __init__(self, order: OwnOrder, filer: TicketFiler) -> None:
        self.slots = (replace(order, checks_goods=self.about_the_parcel, stages=self.stages), self.details)
        self._filer = filer

    def kind_for(self, order: OrderView) -> TicketKind:
        return self.name

    async def run(self, context: Context, order: OrderView, details: str | None) -> Result:
        kind = self.kind_for(order)
        if self.about_the_parcel and order.status in ("cancelled", "refunded"):
            return nothing_to_send(context, order, kind)
        if self.about_the_parcel and order.is_unpaid:
            return Result(
                then=[StartFlow(flow="order_status", text=context.frame.story, slots=context.frame.slots)]
            )
        opened = [t.kind for t in await context.lookups.open_tickets() if t.order_id == order.order_id]
        kind = next((each for each in (kind, *self.same_matter) if each in opened), kind)
        filed = await self._filer.file(context, kind, context.frame.news, order_id=order.order_id)
        invitation = [] if self.details.prompt or kind == "hurry" else [Message("request.more")]
        return passed_to_staff(
            context, filed, order, [OrderCard(order)] if self.about_the_parcel else [], invitation
        )


class Hurry(OrderRequest):
    """Asks staff to speed up an order that is slow to ship or to arrive."""

    name = "hurry"
    labels = (Label.HURRY,)
    subject = "催单"
    stages = ("pending", "shipped")
    is_remedy = True
    about_the_parcel = True
    same_matter = ("not_received", "complaint", "reship")


class NotReceived(OrderRequest):
    """Asks staff to trace a parcel that is lost, or marked as delivered and not there."""

    name = "not_received"
    labels = (Label.NOT_RECEIVED,)
    subject = "丢件"
    stages = ("shipped", "delivered")
    about_the_parcel = True
    same_matter = ("hurry", "complaint")

    def kind_for(self, order: OrderView) -> TicketKind:
        return "hurry" if order.status == "pending" else self.name  # no parcel is lost before it leaves


class Reship(OrderRequest):
    """Asks staff to send something that was missing from the parcel, or a replacement."""

    name = "reship"
    labels = (Label.RESHIP,)
    subject = "补发"
    stages = ("shipped", "delivered")
    has_policy = True
    is_remedy = True
    same_matter = ("complaint",)


class Invoice(OrderRequest):
    """Asks staff to issue an invoice."""

    name = "invoice"
    labels = (Label.INVOICE,)
    subject = "发票"
    has_policy = True
    details = Details("request.details.invoice", "invoice_title")


class PriceProtection(OrderRequest):
    """Asks staff to pay back the difference after a price has dropped."""

    name = "price_protection"
    labels = (Label.PRICE_PROTECTION,)
    subject = "价保"
    has_policy = True
    is_remedy = True


class ChangeOrder(OrderRequest):
    """Passes any other change to staff: sending later, a note, gift wrap, a courier, a forgotten coupon."""

    name = "change_order"
    labels = (Label.CHANGE_ORDER,)
    stages = ("pending",)
    has_policy = True
