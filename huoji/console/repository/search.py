"""Finds tickets and chats by a reference, by an order, or by a customer's name or phone number."""

import re
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, and_, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.console.repository.customers import IS_THEIR_LINK, IS_THEIR_PROOF
from huoji.console.repository.entries import Listed
from huoji.console.repository.queues import TICKETS
from huoji.shop.orders.model import Order
from huoji.shop.orders.numbers import loose_key, order_key
from huoji.shop.search_words import SearchWord
from huoji.shop.tickets.model import OPEN
from huoji.store.tables.messaging import conversations
from huoji.store.tables.shop import customer_links, proven_orders, refunds, ticket_notes, tickets

MOST_OF_EACH = 200
_REFERENCE = re.compile(r"[RT]?((?:[A-Z][A-Z0-9]){4})")
_chat, _ticket = conversations.c, tickets.c
_CHATS = select(_chat.key).order_by(_chat.updated_at.desc())


async def find_refunds(connection: AsyncConnection, words: Sequence[SearchWord]) -> Sequence[Row[Any]]:
    query = select(refunds).where(refunds.c.reference.in_(_references("R", words)))
    return (await connection.execute(query)).all()


async def find_listed(
    connection: AsyncConnection,
    words: Sequence[SearchWord],
    orders: Sequence[Order],
    lines: Sequence[Row[Any]],
) -> list[Listed]:
    """Those that the words name, then those of `orders`, then those of `lines`. A chat is listed once."""
    noted = select(ticket_notes.c.reference).where(_mention(words, ticket_notes.c.text))
    own_words = _mention(words, _ticket.details, _ticket.platform, _ticket.external_id, _ticket.order_id)
    found = await _tickets(
        connection,
        _ticket.reference.in_(_references("T", words)),
        _ticket.refund.in_(_references("R", words)),
        _ticket.order_id.in_([order.order_id for order in orders]),
    )
    found += [Listed(row.conversation) for row in await find_refunds(connection, words) if row.conversation]
    for query in (*_chats_of_orders(orders), *_chats_of_people(words)):
        found += map(Listed, await connection.scalars(query.limit(MOST_OF_EACH)))
    found += await _tickets(connection, _ticket.conversation.is_(None) & own_words)
    found += await _tickets(connection, _ticket.reference.in_(noted))
    found += [Listed(line.conversation, line=line) for line in lines]
    once: dict[str, Listed] = {}
    for each in found:
        once.setdefault(each.conversation or (each.ticket.reference if each.ticket else ""), each)
    return list(once.values())


async def with_open_tickets(connection: AsyncConnection, listed: Sequence[Listed]) -> list[Listed]:
    keys = [each.conversation for each in listed if each.ticket is None]
    query = TICKETS.where(_ticket.conversation.in_(keys), _ticket.status.in_(OPEN))
    rows = await connection.execute(query.order_by(_ticket.status == "claimed", _ticket.kind == "handoff"))
    in_hand = {row.conversation: row for row in rows}
    return [
        Listed(each.conversation, each.ticket or in_hand.get(each.conversation), each.line) for each in listed
    ]


def _references(prefix: str, words: Sequence[SearchWord]) -> list[str]:
    codes = (_REFERENCE.fullmatch(loose_key(word.text)) for word in words)
    return [f"{prefix}-{code[1]}" for code in codes if code]


def _mention(words: Sequence[SearchWord], *columns: ColumnElement[Any]) -> ColumnElement[bool]:
    return and_(*(or_(*(each.icontains(word.text, autoescape=True) for each in columns)) for word in words))


async def _tickets(connection: AsyncConnection, *any_of: ColumnElement[bool]) -> list[Listed]:
    query = TICKETS.where(or_(*any_of)).order_by(_ticket.status == "closed", _ticket.id.desc())
    return [Listed(row.conversation, row) for row in await connection.execute(query.limit(MOST_OF_EACH))]


def _chats_of_orders(orders: Sequence[Order]) -> list[Select[Any]]:
    if not orders:
        return []
    keys, phones = (
        [order_key(order.order_id) for order in orders],
        [each.phone for each in orders if each.phone],
    )
    return [
        _CHATS.join(refunds, refunds.c.conversation == _chat.key).where(refunds.c.order_key.in_(keys)),
        _CHATS.join(proven_orders, IS_THEIR_PROOF).where(proven_orders.c.order_key.in_(keys)),
        _CHATS.where(_chat.customer_id.in_([order.customer_id for order in orders if order.customer_id])),
        _CHATS.join(customer_links, IS_THEIR_LINK).where(customer_links.c.phone.in_(phones)),
    ]


def _chats_of_people(words: Sequence[SearchWord]) -> list[Select[Any]]:
    """By name, by customer id, by the tag that a row shows, or by a verified phone number."""
    is_them = (
        or_(
            _chat.sender_name.icontains(word.text, autoescape=True),
            _chat.customer_id == word.text,
            *(
                [_chat.sender.iendswith(tag, autoescape=True)]
                if len(tag := word.text.lstrip("#")) > 3
                else []
            ),
            _chat.key == word.text,
        )
        for word in words
    )
    # `last_line` has no index, which a planner would walk, fetching every row by it.
    named = select(_chat.key).where(*is_them).order_by(_chat.last_line.desc())
    linked = _CHATS.join(customer_links, IS_THEIR_LINK)
    return [named, *(linked.where(customer_links.c.phone.endswith(w.phone)) for w in words if w.phone)]
