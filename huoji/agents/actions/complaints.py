"""A complaint: one ticket, sorted by the shop's own procedure, which the customer never sees."""

from huoji import clock
from huoji.agents.actions import access
from huoji.agents.actions.tickets import file_ticket
from huoji.agents.memory import Remember
from huoji.agents.state import Awaited, Request
from huoji.agents.triage import triage
from huoji.agents.turn import Turn
from huoji.agents.wording import describe
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds.service import Made


async def complain(turn: Turn, request: Request) -> None:
    """It is filed at once. The order joins the same ticket when it is known."""
    if turn.in_group and request.orders:
        return access.go_private(turn)
    if not turn.first_time("complaint"):
        return None
    shop, key = turn.kit.shop, turn.conversation.key
    acknowledgement_at = len(turn.paragraphs)
    order = None if turn.in_group else await _order_concerned(turn, request)
    seconds = clock.seconds_until(turn.model_deadline) if turn.can_ask_model else 0
    category = await triage(turn.kit, request.text, seconds)
    refund = None
    if order and category.refund:
        asked = shop.refunds.request_for_complaint(order, turn.visitor, str(key), request.text)
        if isinstance(asked, Made):
            refund = asked.refund
            turn.effects.append(asked.effect)
            turn.say_text(describe.refund_state(shop, turn.language, refund))
    turn.note_call("file_complaint", category=category.name, priority=category.priority)
    filing = await file_ticket(
        turn,
        "complaint",
        request.text,
        order_id=order and order.order_id,
        refund=refund and refund.reference,
        category=category.name,
        priority=category.priority,
    )
    turn.say("complaint.filed" if filing.is_new else "request.added", reference=filing.ticket.reference)
    turn.paragraphs.insert(acknowledgement_at, turn.paragraphs.pop())
    if filing.is_new:
        turn.effects.append(Remember(key, turn.customer_id, "complaint", request.text, request.orders))
    turn.offer_person(request.text)
    return None


async def _order_concerned(turn: Turn, request: Request) -> OrderView | None:
    own = [] if request.orders else await access.own_orders(turn)
    if number := request.orders[0] if request.orders else access.implied_order(turn, request, own):
        return await access.open_order(turn, request, number)
    turn.state.awaited = Awaited(what="order", request=request)
    turn.say("complaint.ask_order")
    access.offer_orders(turn, request, own)
    return None
