"""Telling customers where their orders stand."""

from huoji.agents import references
from huoji.agents.actions import access
from huoji.agents.responses.wording import describe
from huoji.agents.state import Request
from huoji.agents.turn import Turn
from huoji.agents.understanding.intents.labels import Label
from huoji.shop.orders.view import OrderView


async def order_query(turn: Turn, request: Request) -> None:
    if turn.in_group:
        return access.go_private(turn)
    turn.note_call("order_query", orders=request.orders)
    if request.orders:
        for number in request.orders[: access.MAX_CHOICES]:
            if order := await access.open_order(turn, request, number):
                _show(turn, order)
        return None
    own = await access.own_orders(turn)
    if not (implied := access.implied_order(turn, request, own)):
        if not own or access.wants_another(turn, request) or references.pointed_at(request.text, own):
            return access.ask_which(turn, request, own)
        turn.say("order.latest")
    if order := await access.open_order(turn, request, implied or own[0].order_id):
        _show(turn, order)
        if others := [each for each in own if each.order_id != order.order_id]:
            turn.say("order.others")
            access.offer_orders(turn, request, others)
    return None


async def list_orders(turn: Turn) -> None:
    if turn.in_group:
        return access.go_private(turn)
    request = Request(label=Label.ORDER_STATUS)
    own = await access.own_orders(turn)
    if len(own) < 2:
        turn.state.focus = None
        return await order_query(turn, request)
    turn.note_call("order_query", orders=())
    turn.say_text("\n".join(describe.order_line(turn.language, order) for order in own))
    return access.offer_orders(turn, request, own)


def _show(turn: Turn, order: OrderView) -> None:
    turn.shown.append(order)
    turn.say_text(describe.order_card(turn.kit.shop, turn.language, order))
