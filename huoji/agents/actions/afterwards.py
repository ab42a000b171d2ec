"""Coming back to what has gone to staff: asking how it stands, or taking it back."""

from collections.abc import Sequence

from huoji.agents.actions import access, orders, refunds, tickets
from huoji.agents.intent.labels import Label
from huoji.agents.state import Request
from huoji.agents.turn import Turn
from huoji.shop.orders.numbers import order_key
from huoji.shop.refunds.model import Refund
from huoji.shop.tickets.model import Ticket


async def request_status(turn: Turn, request: Request) -> None:
    """With nothing open, "any news?" can only be about an order."""
    waiting, refunding = await _open_matters(turn, request.orders)
    if not waiting and not refunding:
        return await orders.order_query(turn, request.model_copy(update={"label": Label.ORDER_STATUS}))
    if refunding:
        await refunds.refund_status(turn, request)
    for ticket in waiting[: access.MAX_CHOICES]:
        if ticket.kind == "handoff":
            await tickets.transfer_human(turn, request)
        elif ticket.kind == "complaint":
            turn.say("complaint.waiting", reference=ticket.reference)
        else:
            kind = turn.words(f"request.kind.{ticket.kind}")
            turn.say("request.waiting", kind=kind, reference=ticket.reference)
    if waiting and all(ticket.kind != "handoff" for ticket in waiting):
        turn.offer_person(request.text)
    return None


async def withdraw(turn: Turn, request: Request) -> None:
    """Staff may be at work on it already, so they are told and nothing is undone here."""
    asked, turn.asked = turn.asked, None
    if turn.state.proposed and not (asked and asked.what == "details"):
        return refunds.decline(turn)
    if asked and asked.what in ("order", "proof") and asked.request.label != Label.COMPLAINT:
        return turn.say("chat.acknowledge")  # nothing was filed yet
    in_focus = [number for number in turn.state.orders if number == turn.state.focus]
    waiting, refunding = await _open_matters(turn, request.orders or in_focus)
    matters: list[Ticket | Refund] = [*refunding, *(each for each in waiting if each.kind != "handoff")]
    match max(matters, key=lambda matter: matter.created_at, default=None):
        case Ticket() as ticket if all(refund.reference != ticket.refund for refund in refunding):
            await tickets.file_ticket(turn, ticket.kind, request.text, order_id=ticket.order_id)
            turn.say("request.withdrawn", reference=ticket.reference)
        case None:
            turn.say("chat.acknowledge")
        case _:
            refund = max(refunding, key=lambda each: each.created_at)
            turn.state.note_order(refund.order_id)
            turn.say("refund.already_made", order=refund.order_id, reference=refund.reference)
            await tickets.transfer_human(turn, request)
    return None


async def _open_matters(turn: Turn, numbers: Sequence[str]) -> tuple[list[Ticket], list[Refund]]:
    """Given order numbers, leaves out what is about other orders."""
    named = {order_key(number) for number in numbers}
    waiting = await turn.kit.shop.tickets.listing(
        statuses=("waiting",), conversation=str(turn.conversation.key)
    )
    own = [] if turn.in_group else await access.own_orders(turn)

    def is_meant(order_id: str | None) -> bool:
        return not named or order_id is None or order_key(order_id) in named

    return (
        [ticket for ticket in waiting if ticket.kind != "failure" and is_meant(ticket.order_id)],
        [refund for order in own if is_meant(order.order_id) for refund in order.refunds if refund.is_open],
    )
