"""What a shop's own systems may ask of Huoji: a customer's link, and filing a complaint."""

from collections.abc import Awaitable, Callable, Collection
from typing import Annotated, TypeVar

from aiohttp import web
from pydantic import BaseModel, StringConstraints, ValidationError

from huoji.adapters.ports import Channel
from huoji.config.errors import explain
from huoji.runtime.http.auth import require_token
from huoji.runtime.links import mint_link
from huoji.runtime.signals import Signals
from huoji.shop.options import ComplaintCategory
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.refunds.service import Made
from huoji.shop.shop import Shop
from huoji.shop.tickets.model import TicketRequest
from huoji.shop.tickets.service import Filed
from huoji.store.effects import Stale

TRIAGE_SECONDS = 10

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Triage = Callable[[str, float], Awaitable[ComplaintCategory]]
"""Sorts a complaint's text within so many seconds."""
Body = TypeVar("Body", bound=BaseModel)


class LinkWanted(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    customer_id: Name


class Complaint(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    id: Name
    platform: Name
    order: Name | None = None
    reason: Annotated[str, StringConstraints(max_length=200)] = ""
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=10_000)]


def routes(
    token: str | None, shop: Shop, signals: Signals, channels: Collection[Channel], triage: Triage
) -> list[web.RouteDef]:
    async def read(request: web.Request, shape: type[Body]) -> Body:
        require_token(request, token, "HUOJI_API_TOKEN")
        try:
            return shape.model_validate_json(await request.read())
        except ValidationError as error:
            raise web.HTTPUnprocessableEntity(text=explain(error)) from None

    async def link(request: web.Request) -> web.Response:
        minted = await mint_link(shop.identity, channels, (await read(request, LinkWanted)).customer_id)
        return web.json_response(minted.model_dump(mode="json"), status=201)

    async def complaint(request: web.Request) -> web.Response:
        try:
            filed = await _file(shop, triage, await read(request, Complaint))
        except (SourceUnavailable, Stale):
            raise web.HTTPServiceUnavailable(text="The order could not be checked. Send it again.") from None
        signals.notify("outbox")
        shown = {"reference", "status", "order_id", "category", "priority", "refund"}
        return web.json_response(filed.ticket.model_dump(include=shown), status=201 if filed.is_new else 200)

    return [web.post("/api/links", link), web.post("/api/complaints", complaint)]


async def _file(shop: Shop, triage: Triage, complaint: Complaint) -> Filed:
    details = f"{complaint.reason}\n{complaint.text}".strip()
    order = await shop.orders.get(complaint.order) if complaint.order else None
    category = await triage(details, TRIAGE_SECONDS)
    asked = (
        shop.refunds.request_for_complaint(order, None, None, details) if order and category.refund else None
    )
    made = asked if isinstance(asked, Made) else None
    request = TicketRequest(
        kind="complaint",
        platform=complaint.platform,
        external_id=complaint.id,
        order_id=order.order_id if order else complaint.order,
        customer_id=order.customer_id if order else None,
        refund=made.refund.reference if made else None,
        details=details,
        category=category.name,
        priority=category.priority,
    )
    return await shop.tickets.file(request, [made.effect] if made else [])
