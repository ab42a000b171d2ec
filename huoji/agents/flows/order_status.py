"""Where an order stands."""

from dataclasses import replace

from huoji.agents.dialogue.commands import StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Ask, Result, ask_about_person, offer, offer_person
from huoji.agents.flows.slots.order import OwnOrder, go_private, order_choices
from huoji.agents.responses.orders import OrderCard, OrderList
from huoji.agents.responses.parcels import latest_scans
from huoji.agents.responses.parts import Message, Part
from huoji.agents.understanding import asides, cues
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.shop.orders.view import OrderView
from huoji.shop.parcels.service import ParcelScans

LISTED_ORDERS = 10
_NEXT_STEP = {"pending": "hurry", "shipped": "hurry", "delivered": "not_received"}


class OrderStatus(Flow):
    """Looks up the customer's order: its items, status, parcels and refunds."""

    name = "order_status"
    intent = Intent.ORDER_QUERY
    labels = (Label.ORDER_STATUS,)
    tool = "order_query"
    read_only = True

    def __init__(self, order: OwnOrder, parcels: ParcelScans) -> None:
        self._parcels = parcels
        self.slots = (replace(order, or_latest=True, checks_goods=True),)

    async def run(self, context: Context, order: OrderView) -> Result:
        frame, scans = context.frame, latest_scans(order)
        card: list[Part] = [OrderCard(order), *scans]
        is_stuck = order.status == "shipped" and self._parcels.need_a_person(each.scan for each in scans)
        person = ask_about_person(frame.story) if is_stuck else None
        if order.is_unpaid:
            card.append(Message("order.not_paid"))
        if frame.slots.get("guessed"):
            others = [each for each in await context.own_orders() if each.order_id != order.order_id]
            say = [Message("order.latest"), *card, Message("order.others")]
            return Result(say, ask=person, choices=order_choices(self.name, others))
        is_awaited = order.status in ("pending", "shipped")
        usual = await asides.usual_time(frame.story, order.status, context) if is_awaited else []
        if order.is_unpaid:
            return Result(card, choices=[offer_person(frame.story)], then=usual)
        wants_more = frame.slots.get("again") and frame.story and not cues.has("tracking_number", frame.story)
        if person or not (wants_more and order.status in _NEXT_STEP):
            return Result(card, ask=person, then=usual)
        # They have just seen this, and it did not satisfy them.
        chase = StartFlow(flow=_NEXT_STEP[order.status], text=frame.story, slots={"orders": [order.order_id]})
        ask = Ask("offer", [Message("order.nothing_newer")], [offer(chase)], on_yes=chase, options=(chase,))
        return Result(card, ask=ask, then=usual)


class ListOrders(Flow):
    """Lists the customer's orders."""

    name = "list_orders"
    intent = Intent.ORDER_QUERY
    labels = (Label.LIST_ORDERS,)
    tool = "order_query"
    read_only = True

    async def run(self, context: Context) -> Result:
        if context.in_group:
            return go_private(context)
        own = await context.own_orders()
        if len(own) < 2:
            return Result(facts=context.facts.but(order=None), then=[StartFlow(flow=OrderStatus.name)])
        return Result([OrderList(own[:LISTED_ORDERS])], choices=order_choices(OrderStatus.name, own))
