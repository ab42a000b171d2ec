"""What staff do in the inbox."""

from aiohttp import web

from huoji.bot.handoff import MAX_STAFF_REPLY, language_of, reply_as_staff
from huoji.console.display import link_to
from huoji.console.pages.inbox import conversation_at
from huoji.console.problem import Problem, found
from huoji.console.routes import Routes
from huoji.console.suggestion import suggest_reply
from huoji.console.thread import read_thread
from huoji.console.visit import Visit
from huoji.shop.references import digest
from huoji.shop.refusal import Refusal
from huoji.shop.tickets.model import Ticket
from huoji.store.conversations import Conversation

routes = Routes()


@routes.post("/tickets/{reference}/claim", "agent")
async def claim(visit: Visit) -> web.Response:
    return _back_to(visit, await visit.core.shop.tickets.claim(visit.part("reference"), visit.staff.name))


@routes.post("/tickets/{reference}/reply", "agent")
async def reply(visit: Visit) -> web.Response:
    reference, staff, text = visit.part("reference"), visit.staff.name, visit.text("text", MAX_STAFF_REPLY)
    # A form that is sent twice says its words once.
    once_key = "console:" + digest(f"{reference} {visit.text('key')} {text}")
    return _back_to(visit, await reply_as_staff(visit.core, reference, staff, text, once_key=once_key))


@routes.post("/tickets/{reference}/suggest", "agent")
async def suggest(visit: Visit) -> web.Response:
    _, conversation = await _with_its_chat(visit)
    async with visit.core.database.read() as connection:
        thread = await read_thread(connection, conversation.key)
    if draft := await suggest_reply(visit.core, thread.lines, language_of(visit.core, conversation)):
        return web.Response(text=draft)
    raise Problem("no_suggestion")


@routes.post("/tickets/{reference}/note", "agent")
async def add_note(visit: Visit) -> web.Response:
    reference = visit.part("reference")
    await visit.core.shop.tickets.add_note(reference, visit.staff.name, visit.text("text", MAX_STAFF_REPLY))
    return visit.go_to(link_to("tickets", reference))


@routes.post("/tickets/{reference}/hand-back", "agent")
async def hand_back(visit: Visit) -> web.Response:
    staff = visit.staff
    await visit.core.shop.tickets.hand_back(visit.part("reference"), staff.name, as_admin=staff.is_admin)
    return visit.go_to("/console", "handed_back")


@routes.post("/tickets/{reference}/close", "agent")
async def close(visit: Visit) -> web.Response:
    staff = visit.staff
    await visit.core.shop.tickets.close(visit.part("reference"), staff.name, as_admin=staff.is_admin)
    return visit.go_to("/console", "closed")


@routes.post("/tickets/{reference}/link", "agent")
async def link_customer(visit: Visit) -> web.Response:
    """A mistyped id would open some later customer's orders, so it must be one that has orders now."""
    shop, named = visit.core.shop, visit.text("customer", 200).strip()
    ticket, conversation = await _with_its_chat(visit)
    if not (named and await shop.orders.find(customer_id=named, limit=1)):
        raise Problem("no_such_customer", customer=named)
    await shop.identity.link_by_staff(str(conversation.key), named, visit.staff.name)
    await shop.tickets.add_note(
        ticket.reference, visit.staff.name, visit.t("desk.linked_note", customer=named)
    )
    return _back_to(visit, ticket, "linked")


@routes.post("/conversations/{key:[^/]+}/take-over", "admin")
async def take_over(visit: Visit) -> web.Response:
    ticket = await visit.core.shop.tickets.take_over(visit.part("key"), visit.staff.name)
    return _back_to(visit, ticket, "taken_over")


async def _with_its_chat(visit: Visit) -> tuple[Ticket, Conversation]:
    ticket = found(await visit.core.shop.tickets.get(visit.part("reference")))
    if conversation := await conversation_at(visit, ticket.conversation):
        return ticket, conversation
    raise Refusal("no_such_conversation", f"Ticket {ticket.reference} has no chat.")


def _back_to(visit: Visit, ticket: Ticket, done: str = "") -> web.Response:
    return visit.go_to(link_to("tickets", ticket.reference), done)
