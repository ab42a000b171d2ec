"""Finds the order that a request is about, asking for whatever is missing."""

from collections.abc import Sequence

from huoji.agents import references
from huoji.agents.responses.wording import describe
from huoji.agents.state import Awaited, Request
from huoji.agents.turn import Turn
from huoji.agents.understanding.intents.labels import Label
from huoji.messages import Button
from huoji.shop.orders.view import OrderView

MAX_CHOICES = 5
PRIVATE_PREFIX = "group-"
_HOLD_CONTACTS = (Label.CHANGE_ADDRESS, Label.INVOICE)
"""Requests in which a phone number or e-mail address is more likely a detail than a proof."""


def go_private(turn: Turn) -> None:
    """The link names the stored message, so that its sender need not say it again."""
    if turn.first_time("private"):
        first = turn.heard[0]
        value = f"{PRIVATE_PREFIX}{first.receipt.id}-{len(turn.heard)}" if first.message.sender else ""
        turn.say("chat.private")
        turn.buttons.append(Button(label=turn.words("button.private"), value=value, kind="private"))


async def order_for(turn: Turn, request: Request) -> OrderView | None:
    """The one order that is meant. None when the customer has been asked something instead."""
    if turn.in_group:
        go_private(turn)
        return None
    if len(request.orders) > 1:
        turn.say("order.which")
        for number in request.orders[:MAX_CHOICES]:
            turn.offer_request(request.model_copy(update={"orders": (number,)}), number)
        return None
    if request.orders:
        return await open_order(turn, request, request.orders[0])
    own = await own_orders(turn)
    if implied := implied_order(turn, request, own):
        return await open_order(turn, request, implied)
    ask_which(turn, request, own)
    return None


async def own_orders(turn: Turn) -> list[OrderView]:
    return await turn.kit.shop.identity.orders(turn.visitor)


def implied_order(turn: Turn, request: Request, own: Sequence[OrderView]) -> str | None:
    """The one that is named, or the one in focus, or the only one. None rather than a guess."""
    focus = turn.state.focus
    if named := [order.order_id for order in references.pointed_at(request.text, own)]:
        return named[0] if len(named) == 1 else focus if focus in named else None
    if wants_another(turn, request) or references.rules_out(request.text, own):
        return None
    if focus is None:
        return own[0].order_id if len(own) == 1 else None
    # A number that was never opened may be a slip, and must not stand between them and their own orders.
    holds = focus in turn.state.orders or not own or request.proof or references.points_back(request.text)
    return focus if holds else None


def wants_another(turn: Turn, request: Request) -> bool:
    """In other requests "another" is the colour or the address that they want."""
    by_order = request.label in (Label.ORDER_STATUS, Label.REFUND)
    return by_order and turn.state.focus is not None and references.points_away(request.text)


async def open_order(turn: Turn, request: Request, number: str) -> OrderView | None:
    """What is said on failure is the same for a missing order and for someone else's."""
    identity = turn.kit.shop.identity
    order = await identity.order(turn.visitor, number)
    refusal = "ask_proof"
    if order is None and request.proof and turn.first_time("proof"):
        attempt = await identity.prove(turn.visitor, number, request.proof)
        turn.visitor, order, refusal = attempt.visitor, attempt.order, attempt.outcome
        turn.effects += [attempt.effect] if attempt.effect else []
    if order:
        turn.state.note_order(order.order_id)
        return order
    turn.state.focus = number
    turn.state.awaited = Awaited(what="proof", request=request.model_copy(update={"orders": (number,)}))
    asked = turn.asked.request.orders if turn.asked and turn.asked.what == "proof" else ()
    if refusal == "wrong" and request.label in _HOLD_CONTACTS and not asked:
        refusal = "ask_proof"
    turn.say(f"identity.{refusal}", order=number)
    if refusal == "ask_proof":
        _offer_way_out(turn, again=number in asked)
    else:
        turn.offer_person()
    return None


def ask_which(turn: Turn, request: Request, own: Sequence[OrderView]) -> None:
    turn.state.awaited = Awaited(what="order", request=request)
    if own:
        turn.say("order.which")
        offer_orders(turn, request, references.pointed_at(request.text, own) or own)
    else:
        turn.say("order.none" if turn.visitor.is_linked else "identity.ask_order")
        _offer_way_out(turn, again=turn.asked is not None and turn.asked.what == "order")


def offer_orders(turn: Turn, request: Request, orders: Sequence[OrderView]) -> None:
    for order in orders[:MAX_CHOICES]:
        label = f"{order.order_id} {describe.items(turn.language, order)[:24]}"
        turn.offer_request(request.model_copy(update={"orders": (order.order_id,)}), label)


def _offer_way_out(turn: Turn, *, again: bool) -> None:
    """Someone who has to be asked twice may not have what is asked for."""
    if again:
        turn.say("identity.stuck")
        turn.offer_person()
    elif not turn.visitor.is_linked:
        turn.buttons.append(Button(label=turn.words("button.contact"), kind="contact"))
