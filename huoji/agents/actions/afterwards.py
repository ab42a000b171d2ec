"""Coming back to what has gone to staff: asking how it stands, or taking it back."""

from collections.abc import Sequence

from huoji.agents import references
from huoji.agents.actions import access, orders, refunds, tickets
from huoji.agents.state import Request
from huoji.agents.turn import Turn
from huoji.agents.understanding.intents.labels import Label
from huoji.shop.orders.numbers import order_key
from huoji.shop.refunds.model import Refund
from huoji.shop.tickets.model import Ticket

_SUBJECTS = {
    "refund": "退货 退款",
    "complaint": "投诉",
    "change_address": "地址",
    "hurry": "催单",
    "exchange": "换货",
    "reship": "补发",
    "invoice": "发票",
    "price_protection": "价保",
    "not_received": "丢件",
}
"""A word of the shopping vocabulary for each kind of matter."""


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
    said = {kind for kind, subject in _SUBJECTS.items() if references.is_about(request.text, subject)}
    kinds = said or set(_SUBJECTS)
    own = [] if turn.in_group else await access.own_orders(turn)
    named = request.orders or [order.order_id for order in references.mentioned(request.text, own)]
    if "refund" in kinds and _is_proposed(turn, named) and not (asked and asked.what == "details"):
        return refunds.decline(turn)
    unfiled = asked.request.label if asked and asked.what in ("order", "proof") else None
    if unfiled and unfiled != Label.COMPLAINT and (not said or unfiled in said):
        return turn.say("chat.acknowledge")
    in_focus = [number for number in turn.state.orders if number == turn.state.focus]
    waiting, refunding = await _open_matters(turn, named or in_focus)
    all_waiting, all_refunding = await _open_matters(turn, named)
    filed = [t for t in waiting if t.kind in kinds] or [t for t in all_waiting if t.kind in said]
    matters: list[Ticket | Refund] = [*(refunding if "refund" in kinds else ()), *filed]
    match max(matters, key=lambda matter: matter.created_at, default=None):
        case Ticket() as ticket if all(refund.reference != ticket.refund for refund in refunding):
            await tickets.file_ticket(turn, ticket.kind, request.text, order_id=ticket.order_id)
            turn.say("request.withdrawn", reference=ticket.reference)
        case None:
            turn.say("chat.acknowledge")
            if all_refunding:  # in case that was meant after all
                turn.offer_person(request.text)
        case _:
            refund = max(refunding, key=lambda each: each.created_at)
            turn.state.note_order(refund.order_id)
            turn.say("refund.already_made", order=refund.order_id, reference=refund.reference)
            await tickets.transfer_human(turn, request)
    return None


def _is_proposed(turn: Turn, numbers: Sequence[str]) -> bool:
    """Given order numbers, only a proposal for one of them counts."""
    proposed = turn.state.proposed
    return proposed is not None and (
        not numbers or order_key(proposed.proposal.order_id) in map(order_key, numbers)
    )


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
