"""A new delivery address."""

from dataclasses import replace

from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Result
from huoji.agents.flows.filing import TicketFiler
from huoji.agents.flows.requests import nothing_to_send, passed_to_staff
from huoji.agents.flows.slots.details import Details
from huoji.agents.flows.slots.order import OwnOrder
from huoji.agents.responses.parts import Message
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.shop.orders.view import OrderView


class ChangeAddress(Flow):
    """Passes a new delivery address, recipient or phone number to staff."""

    name = "change_address"
    intent = Intent.ORDER_QUERY
    labels = (Label.CHANGE_ADDRESS,)
    tool = "file_request"
    subject = "地址"
    has_policy = True

    def __init__(self, order: OwnOrder, filer: TicketFiler) -> None:
        self.slots = (
            replace(order, stages=("pending", "shipped")),
            Details("request.details.change_address", "address"),
        )
        self._filer = filer

    async def run(self, context: Context, order: OrderView, details: str | None) -> Result:
        if order.status in ("cancelled", "refunded"):
            return nothing_to_send(context, order, "change_address")
        filed = await self._filer.file(context, "change_address", context.frame.news, order_id=order.order_id)
        warning = [] if order.status == "pending" else [Message("request.already_shipped")]
        return passed_to_staff(context, filed, order, after=warning)
