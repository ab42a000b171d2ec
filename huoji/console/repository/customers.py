"""Who is behind a chat: a name for them, and what staff have noted of them anywhere."""

from collections.abc import Collection

from sqlalchemy import and_, func, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.tickets.model import Note, Ticket
from huoji.store.conversations import Conversation
from huoji.store.tables.messaging import conversations
from huoji.store.tables.orders import current_orders
from huoji.store.tables.shop import customer_links, proven_orders, ticket_notes, tickets

NOTES_SHOWN = 30
_chat, _order, _link = conversations.c, current_orders.c, customer_links.c

IS_THEIR_LINK = and_(_link.channel == _chat.channel, _link.sender == _chat.sender)
IS_THEIR_PROOF = and_(proven_orders.c.channel == _chat.channel, proven_orders.c.sender == _chat.sender)


async def read_names(connection: AsyncConnection, keys: Collection[str]) -> dict[str, str]:
    """By conversation: the name on the platform, or else on an imported order that is theirs to see."""
    phone = select(_link.phone).where(IS_THEIR_LINK, _link.phone != "").correlate(conversations)
    proven = select(proven_orders.c.order_key).where(IS_THEIR_PROOF).correlate(conversations)
    on_orders = (
        select(_order.customer_name).where(theirs, _order.customer_name != "").limit(1).scalar_subquery()
        for theirs in (
            _order.customer_id == _chat.customer_id,
            _order.phone.in_(phone),
            _order.order_key.in_(proven),
        )
    )
    name = func.coalesce(func.nullif(_chat.sender_name, ""), *on_orders, "")
    return dict((await connection.execute(select(_chat.key, name).where(_chat.key.in_(keys)))).all())


async def read_notes(
    connection: AsyncConnection, ticket: Ticket | None, conversation: Conversation | None, phone: str
) -> list[Note]:
    """The latest on any of this person's tickets, oldest first. `phone` is their verified number."""
    customer = (conversation and conversation.customer_id) or (ticket and ticket.customer_id)
    chats = [select(_chat.key).where(_chat.customer_id == customer)] if customer else []
    if conversation and conversation.sender:
        same = _chat.channel == conversation.key.channel, _chat.sender == conversation.sender
        chats.append(select(_chat.key).where(*same))
    if phone:
        chats.append(select(_chat.key).join(customer_links, IS_THEIR_LINK).where(_link.phone == phone))
    keys = [str(conversation.key)] if conversation else []
    for query in chats:
        keys += await connection.scalars(query)
    theirs = [
        tickets.c.conversation.in_(keys),
        *([tickets.c.reference == ticket.reference] if ticket else []),
        *([tickets.c.customer_id == customer] if customer else []),
    ]
    notes = select(ticket_notes).join(tickets).where(or_(*theirs))
    rows = await connection.execute(notes.order_by(ticket_notes.c.id.desc()).limit(NOTES_SHOWN))
    return [Note.model_validate(row) for row in rows][::-1]
