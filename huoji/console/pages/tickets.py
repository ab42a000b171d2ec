"""What staff do in the inbox."""

from functools import partial

from aiohttp import web

from huoji.console.context import RequestContext
from huoji.console.display import link_to
from huoji.console.pages.refunds import LONGEST_NOTE
from huoji.console.problem import Problem, found
from huoji.console.routes import Routes
from huoji.console.suggestion import suggest_reply
from huoji.runtime.staff_replies import MAX_STAFF_REPLY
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


@routes.post("/tickets/{reference}/reply", "agent")
async def reply(context: RequestContext) -> web.Response:
    reference, staff, text = (
        context.part("reference"),
        context.staff.name,
        context.text("text", MAX_STAFF_REPLY),
    )
    # A form that is sent twice says its words once.
    once_key = "console:" + digest(f"{reference} {context.text('key')} {text}")
    return _back_to(
        context, await context.services.staff_replies.send(reference, staff, text, once_key=once_key)
    )


@routes.post("/tickets/{reference}/suggest", "agent")
async def suggest(context: RequestContext) -> web.Response:
    _, conversation = await _with_its_chat(context)
    thread = await context.services.inbox.thread(conversation.key)
    if draft := await suggest_reply(
        context.services.knowledge,
        context.services.models,
        context.config.name,
        thread.lines,
        context.services.staff_replies.language_of(conversation),
    ):
        return web.Response(text=draft)
    raise Problem("no_suggestion")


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
    """A mistyped id would open some later customer's orders, so it must be one that has orders now."""
    shop, named = context.services.shop, context.text("customer", 200).strip()
    ticket, conversation = await _with_its_chat(context)
    if not (named and await shop.orders.find(customer_id=named, limit=1)):
        raise Problem("no_such_customer", customer=named)
    await shop.identity.link_by_staff(str(conversation.key), named, context.staff.name)
    await shop.staff_tickets.add_note(
        ticket.reference, context.staff.name, context.t("chat.linked_note", customer=named)
    )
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
