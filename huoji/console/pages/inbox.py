"""The inbox: the queue, a conversation, and what is known of the customer."""

from typing import Any

from aiohttp import web

from huoji.adapters.registry import capabilities_of
from huoji.console.context import PAGE_SIZE, RequestContext, download
from huoji.console.problem import Problem, found
from huoji.console.repository.queues import VIEWS
from huoji.console.routes import ID, Routes
from huoji.console.search import Found, search_inbox
from huoji.shop.identity.visitor import Visitor
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.orders.view import OrderView
from huoji.shop.references import digest
from huoji.shop.shop import Shop
from huoji.shop.tickets.model import Ticket
from huoji.store.conversations import Conversation

TICKETS_SHOWN = 8
_PICTURE_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp")

routes = Routes()


@routes.get("", "agent")
async def inbox_page(context: RequestContext) -> web.Response:
    return await context.page("inbox", ticket=None, conversation=None, **await _queue(context))


@routes.get("/tickets/{reference}", "agent")
async def ticket_page(context: RequestContext) -> web.Response:
    ticket = found(await context.services.shop.tickets.get(context.part("reference")))
    return await _render(context, ticket, await context.services.inbox.conversation(ticket.conversation))


@routes.get("/conversations/{key:[^/]+}", "agent")
async def conversation_page(context: RequestContext) -> web.Response:
    key = context.part("key")
    conversation = found(await context.services.inbox.conversation(key))
    tickets = await context.services.shop.tickets.listing(statuses=("waiting", "claimed"), conversation=key)
    ticket = max(tickets, key=lambda each: (each.status == "claimed", each.kind == "handoff"), default=None)
    return await _render(context, ticket, conversation)


@routes.get(f"/attachments/{ID}", "agent")
async def attachment(context: RequestContext) -> web.Response:
    """The sender chose its type and name. Only a photo is shown, and only ever as a picture."""
    kept = await context.services.inbox.attachment(int(context.part("id")))
    if kept is None or kept.content is None:
        raise Problem("not_found", 404)
    if kept.kind == "photo":
        mime = kept.mime if kept.mime in _PICTURE_TYPES else _PICTURE_TYPES[0]
        response = web.Response(body=kept.content, content_type=mime)
    else:
        response = download(kept.name or f"{kept.kind}-{kept.id}", kept.content)
    response.headers["Content-Security-Policy"] = "default-src 'none'; sandbox"
    return response


@routes.get("/waiting", "agent")
async def waiting(context: RequestContext) -> web.Response:
    """For the sound and the desktop notification, on any page."""
    latest = (await context.services.inbox.waiting(context.staff.name)).latest
    return web.json_response({"latest": latest.timestamp() if latest else 0})


async def _queue(context: RequestContext) -> dict[str, Any]:
    inbox, view, search = (
        context.services.inbox,
        context.query_choice("view", VIEWS),
        context.query("q")[:200],
    )
    if not search:
        listed = Found(await inbox.queue(view, context.staff.name, PAGE_SIZE + 1, context.offset))
    elif context.is_refresh:  # Results stay as they were found.
        listed = Found()
    else:
        listed = await search_inbox(
            inbox, context.services.shop.orders, search, PAGE_SIZE + 1, context.offset
        )
    return {"listed": listed, "view": view, "views": VIEWS, "search": search}


async def _render(
    context: RequestContext, ticket: Ticket | None, conversation: Conversation | None
) -> web.Response:
    shop, inbox = context.services.shop, context.services.inbox
    values, visitor = await _queue(context), None
    values.update(thread=None, profile=[], others=[], name="")
    if conversation:
        key = conversation.key
        visitor = await shop.identity.visitor(key.channel, conversation.sender, conversation.customer_id)
        values["others"] = await shop.tickets.listing(conversation=str(key), limit=TICKETS_SHOWN)
        values["thread"] = await inbox.thread(
            key, context.query_number("before"), context.query_number("line")
        )
        values["profile"] = await inbox.profile(conversation)
        values["name"] = await inbox.name_of(key)
        values["takes"] = capabilities_of(key.channel)
    values["notes"] = await inbox.notes(ticket, conversation, visitor.phone if visitor else "")
    values["saved"] = await context.services.saved_replies.listing()
    # The shop's own system is not to be asked every few seconds, but only when other orders are to be shown.
    access = visitor and (visitor.customer_id, visitor.phone, sorted(visitor.proven))
    values["orders_version"] = version = digest(repr((access, ticket and ticket.order_id)))[:16]
    if context.request.headers.get("Huoji-Version") != version:
        values["orders"] = await _orders(shop, ticket, visitor)
    return await context.page("inbox", ticket=ticket, conversation=conversation, visitor=visitor, **values)


async def _orders(shop: Shop, ticket: Ticket | None, visitor: Visitor | None) -> list[OrderView] | None:
    """The ticket's order, then the others that the customer may see. None when their system is down."""
    try:
        named = await shop.orders.get(ticket.order_id) if ticket and ticket.order_id else None
        theirs = await shop.identity.orders(visitor) if visitor else []
    except SourceUnavailable:
        return None
    return list({order.order_id: order for order in (named, *theirs) if order}.values())
