"""A complaint: one ticket, sorted by the shop's own procedure, which the customer never sees."""

from huoji import clock
from huoji.agents import references
from huoji.agents.actions import access
from huoji.agents.actions.tickets import file_ticket
from huoji.agents.memory import Remember
from huoji.agents.responses.wording import describe
from huoji.agents.state import Awaited, Request
from huoji.agents.triage import triage
from huoji.agents.turn import Turn
from huoji.agents.understanding.intents.labels import Label
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds.service import Made

LONGEST_STORY = 4000


async def complain(turn: Turn, request: Request) -> None:
    """It is filed at once. The order joins the same ticket when it is known."""
    if turn.in_group and request.orders:
        return access.go_private(turn)
    if not turn.first_time("complaint"):
        return None
    shop, key = turn.kit.shop, turn.conversation.key
    acknowledgement_at = len(turn.paragraphs)
    story = _with_earlier_words(turn, request)
    order = None if turn.in_group else await _order_concerned(turn, story)
    seconds = clock.seconds_until(turn.model_deadline) if turn.can_ask_model else 0
    category = await triage(turn.kit, story.text, seconds)
    refund = None
    if order and category.refund and _is_surely_about(story, order):
        asked = shop.refunds.request_for_complaint(order, turn.visitor, str(key), story.text)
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


def _earlier_words(turn: Turn) -> str:
    return turn.asked.request.text if turn.asked and turn.asked.request.label == Label.COMPLAINT else ""


def _with_earlier_words(turn: Turn, request: Request) -> Request:
    """A complaint comes in several messages, and the last is seldom the one that says what is wrong."""
    if request.text.startswith(earlier := _earlier_words(turn)):
        return request
    return request.model_copy(update={"text": f"{earlier}\n{request.text}"[-LONGEST_STORY:]})


def _is_surely_about(request: Request, order: OrderView) -> bool:
    """Approving the refund would cancel an unsent order, so having been mentioned earlier is not enough."""
    return order.status != "pending" or bool(request.orders or references.pointed_at(request.text, [order]))


async def _order_concerned(turn: Turn, request: Request) -> OrderView | None:
    own = [] if request.orders else await access.own_orders(turn)
    if number := request.orders[0] if request.orders else access.implied_order(turn, request, own):
        return await access.open_order(turn, request, number)
    turn.state.awaited = Awaited(what="order", request=request)
    if not _earlier_words(turn):
        turn.say("complaint.ask_order")
    access.offer_orders(turn, request, own)
    return None
