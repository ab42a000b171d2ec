"""Where an order stands."""

from dataclasses import replace

from huoji.agents.dialogue.commands import StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Result
from huoji.agents.flows.slots.order import OwnOrder, go_private, order_choices
from huoji.agents.responses.orders import OrderCard, OrderList
from huoji.agents.responses.parts import Message
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.shop.orders.view import OrderView

LISTED_ORDERS = 10


class OrderStatus(Flow):
    """Looks up the customer's order: its items, status, parcels and refunds."""

    name = "order_status"
    intent = Intent.ORDER_QUERY
    labels = (Label.ORDER_STATUS,)
    tool = "order_query"
    read_only = True

    def __init__(self, order: OwnOrder) -> None:
        self.slots = (replace(order, or_latest=True, checks_goods=True),)

    async def run(self, context: Context, order: OrderView) -> Result:
        if not context.frame.slots.get("guessed"):
            return Result([OrderCard(order)])
        others = [each for each in await context.own_orders() if each.order_id != order.order_id]
        return Result(
            [Message("order.latest"), OrderCard(order), Message("order.others")],
            choices=order_choices(self.name, others),
        )


class ListOrders(Flow):
    """Lists the customer's orders."""

    name = "list_orders"
    intent = Intent.ORDER_QUERY
    tool = "order_query"
    read_only = True

    async def run(self, context: Context) -> Result:
        if context.in_group:
            return go_private(context)
        own = await context.own_orders()
        if len(own) < 2:
            return Result(facts=context.facts.but(order=None), then=[StartFlow(flow=OrderStatus.name)])
        return Result([OrderList(own[:LISTED_ORDERS])], choices=order_choices(OrderStatus.name, own))
