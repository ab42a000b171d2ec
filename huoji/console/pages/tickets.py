"""What staff do in the inbox."""

from contextlib import suppress
from functools import partial

from aiohttp import web

from huoji.console.context import RequestContext
from huoji.console.display import link_to
from huoji.console.linking import link_chat
from huoji.console.pages.refunds import LONGEST_NOTE
from huoji.console.problem import found
from huoji.console.routes import Routes
from huoji.console.suggestion import Case, Suggestions
from huoji.files.content import MEGABYTE
from huoji.runtime.staff_replies import MAX_STAFF_FILE, MAX_STAFF_REPLY
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.references import digest
from huoji.shop.refusal import Refusal
from huoji.shop.tickets.model import Ticket
from huoji.store.conversations import Conversation

routes = Routes()


@routes.post("/tickets/{reference}/claim", "agent")
async def claim(context: RequestContext) -> web.Response:
    return _back_to(
        context,
        await context.services.shop.staff_tickets.claim(context.part("reference"), context.staff.name),
    )


@routes.post("/tickets/{reference}/reply", "agent", max_bytes=MAX_STAFF_FILE + MEGABYTE)
async def reply(context: RequestContext) -> web.Response:
    reference, text = context.part("reference"), context.text("text", MAX_STAFF_REPLY)
    files = await context.files("file", required=False)
    # A form that is sent twice says its words once.
    once_key = "console:" + digest(f"{reference} {context.text('key')} {text}")
    replies = context.services.staff_replies
    return _back_to(
        context, await replies.send(reference, context.staff.name, text, files=files, once_key=once_key)
    )


@routes.post("/tickets/{reference}/suggest", "agent")
async def suggest(context: RequestContext) -> web.Response:
    services, (ticket, chat) = context.services, await _with_its_chat(context)
    visitor, orders = (
        await services.shop.identity.visitor(chat.key.channel, chat.sender, chat.customer_id),
        [],
    )
    with suppress(SourceUnavailable):
        orders = [] if chat.key.is_group else await services.shop.identity.orders(visitor)
    thread = await services.inbox.thread(chat.key)
    case = Case(ticket, thread.lines, orders, services.staff_replies.language_of(chat))
    classifier = services.assistant.dependencies.classifier
    suggestions = Suggestions(
        context.config.name, services.shop, services.knowledge, classifier, services.models
    )
    return web.Response(text=await suggestions.draft(case))


@routes.post("/tickets/{reference}/reopen", "agent")
async def reopen(context: RequestContext) -> web.Response:
    ticket = await context.services.shop.staff_tickets.reopen(context.part("reference"), context.staff.name)
    return _back_to(context, ticket, "reopened")


@routes.post("/tickets/{reference}/note", "agent")
async def add_note(context: RequestContext) -> web.Response:
    reference = context.part("reference")
    await context.services.shop.staff_tickets.add_note(
        reference, context.staff.name, context.text("text", MAX_STAFF_REPLY)
    )
    return context.go_to(link_to("tickets", reference))


@routes.post("/tickets/{reference}/hand-back", "agent")
async def hand_back(context: RequestContext) -> web.Response:
    staff = context.staff
    await context.services.shop.staff_tickets.hand_back(
        context.part("reference"), staff.name, as_admin=staff.is_admin
    )
    return context.go_to("/console", "handed_back")


@routes.post("/tickets/{reference}/close", "agent")
async def close(context: RequestContext) -> web.Response:
    staff = context.staff
    await context.services.shop.staff_tickets.close(
        context.part("reference"), staff.name, as_admin=staff.is_admin
    )
    return context.go_to("/console", "closed")


@routes.post("/tickets/{reference}/exchange/{step:approve|decline|returned|sent}", "agent")
async def exchange_step(context: RequestContext) -> web.Response:
    exchanges, message = context.services.shop.staff_exchanges, context.text("message", LONGEST_NOTE).strip()
    address, number = context.text("return_address", LONGEST_NOTE), context.text("tracking_number")
    keep_goods = bool(context.text("keep_goods"))
    step = {
        "approve": partial(exchanges.approve, keep_goods=keep_goods, return_address=address, message=message),
        "decline": partial(exchanges.decline, message=message),
        "returned": partial(exchanges.mark_returned, tracking_number=number),
        "sent": partial(exchanges.mark_dispatched, tracking_number=number),
    }[context.part("step")]
    ticket = await step(context.part("reference"), context.staff.name, seen=context.text("seen") or None)
    return _back_to(context, ticket, "recorded")


@routes.post("/tickets/{reference}/link", "agent")
async def link_customer(context: RequestContext) -> web.Response:
    shop, staff = context.services.shop, context.staff.name
    ticket, conversation = await _with_its_chat(context)
    kind, name = await link_chat(shop, str(conversation.key), context.text("customer", 200).strip(), staff)
    note = context.t(f"chat.linked_{kind}", name=name, end=name[-4:])
    await shop.staff_tickets.add_note(ticket.reference, staff, note)
    return _back_to(context, ticket, "linked")


@routes.post("/conversations/{key:[^/]+}/take-over", "admin")
async def take_over(context: RequestContext) -> web.Response:
    ticket = await context.services.shop.staff_tickets.take_over(context.part("key"), context.staff.name)
    return _back_to(context, ticket, "taken_over")


async def _with_its_chat(context: RequestContext) -> tuple[Ticket, Conversation]:
    ticket = found(await context.services.shop.tickets.get(context.part("reference")))
    if conversation := await context.services.inbox.conversation(ticket.conversation):
        return ticket, conversation
    raise Refusal("no_such_conversation", f"Ticket {ticket.reference} has no chat.")


def _back_to(context: RequestContext, ticket: Ticket, done: str = "") -> web.Response:
    return context.go_to(link_to("tickets", ticket.reference), done)
