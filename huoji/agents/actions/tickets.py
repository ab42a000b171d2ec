"""What goes to staff: a customer who wants a person, and the everyday requests."""

from typing import Any

from huoji.agents.actions import access
from huoji.agents.facts import summary_for_staff
from huoji.agents.responses.wording import describe
from huoji.agents.state import Awaited, Request
from huoji.agents.turn import Turn
from huoji.agents.understanding.intents.labels import Label
from huoji.shop.tickets.model import MAX_DETAILS_LENGTH, TicketKind, TicketRequest
from huoji.shop.tickets.service import Filing

EVERYDAY_REQUESTS: dict[Label, TicketKind] = {
    Label.CHANGE_ADDRESS: "change_address",
    Label.HURRY: "hurry",
    Label.EXCHANGE: "exchange",
    Label.RESHIP: "reship",
    Label.INVOICE: "invoice",
    Label.PRICE_PROTECTION: "price_protection",
    Label.NOT_RECEIVED: "not_received",
}
_MEANS = {(Label.NOT_RECEIVED, "pending"): Label.HURRY}
"""No parcel can be traced before it has left."""
_NEED_A_PARCEL = ("change_address", "hurry", "not_received")


async def file_ticket(turn: Turn, kind: TicketKind, details: str, **more: Any) -> Filing:
    filing = await turn.kit.shop.tickets.prepare(
        TicketRequest(
            kind=kind,
            conversation=str(turn.conversation.key),
            customer_id=turn.customer_id,
            details=details[:MAX_DETAILS_LENGTH],
            summary=summary_for_staff(turn),
            **more,
        )
    )
    turn.effects.append(filing.effect)
    return filing


async def transfer_human(turn: Turn, request: Request, reason: str = "asked") -> None:
    if not turn.first_time("handoff"):
        return
    if reason == "asked" and turn.state.misses:
        reason = "no_answer"
    turn.note_call("transfer_human", reason=reason)
    shop = turn.kit.shop
    order_id = turn.state.orders[-1] if turn.state.orders else None
    filing = await file_ticket(turn, "handoff", request.text, reason=reason, order_id=order_id)
    turn.state.handed_off = True
    reference = filing.ticket.reference
    if opening := shop.tickets.hours.next_opening():
        turn.say("person.away", reference=reference, moment=describe.moment(shop, turn.language, opening))
    else:
        place = await shop.tickets.place(filing.ticket)
        turn.say(
            "person.queued" if filing.is_new else "person.still_queued", reference=reference, place=place
        )
    if reason != "paused":
        turn.say("person.meanwhile")
        turn.offer_request(Request(label=Label.BACK_TO_BOT))


async def back_to_bot(turn: Turn, request: Request) -> None:
    tickets = turn.kit.shop.tickets
    waiting = await tickets.open_handoff(str(turn.conversation.key))
    if waiting and turn.first_time("handoff"):
        turn.effects.append(tickets.withdraw(waiting))
        turn.say("person.withdrawn")
    elif not (turn.paragraphs or turn.requests):
        turn.say("person.not_waiting")


async def file_request(turn: Turn, request: Request) -> None:
    """The ticket is opened at once, so that nothing is lost if the details never come."""
    if (order := await access.order_for(turn, request)) is None:
        return
    label = _MEANS.get((request.label, order.status), request.label)
    kind = EVERYDAY_REQUESTS[label]
    if not turn.first_time(f"{kind} {order.order_id}"):
        return
    if order.status in ("cancelled", "refunded") and kind in _NEED_A_PARCEL:
        turn.say_text(describe.order_card(turn.kit.shop, turn.language, order))
        turn.say("request.not_filed", kind=turn.words(f"request.kind.{kind}"))
        turn.offer_person(request.text)
        return
    turn.note_call("file_request", kind=kind, order=order.order_id)
    filing = await file_ticket(turn, kind, request.text, order_id=order.order_id)
    reference = filing.ticket.reference
    if kind != "hurry":
        turn.state.awaited = Awaited(what="details", request=Request(label=label, orders=(order.order_id,)))
    if not filing.is_new:
        turn.say("request.added", reference=reference)
        return
    if kind in ("hurry", "not_received"):
        turn.say_text(describe.order_card(turn.kit.shop, turn.language, order))
    turn.say(
        "request.filed", order=order.order_id, kind=turn.words(f"request.kind.{kind}"), reference=reference
    )
    if kind == "change_address" and order.status in ("shipped", "delivered"):
        turn.say("request.already_shipped")
    if kind != "hurry":
        turn.say(f"request.details.{kind}")
