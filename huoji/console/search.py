"""The inbox's one search: chats and tickets in every tab, and the orders and refunds that it names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Row

from huoji.console.repository.entries import Entry
from huoji.console.repository.inbox import InboxRepository
from huoji.shop.orders.book import Orders
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.orders.view import OrderView
from huoji.shop.search_words import SearchWord, search_words
from huoji.text.ngrams import squeeze

ORDERS_FOLLOWED, ORDERS_SHOWN = 50, 3
LEAD, EXCERPT = 12, 160


@dataclass(frozen=True)
class Found:
    entries: Sequence[Entry] = ()
    orders: Sequence[OrderView] | None = ()
    """None when the shop's order system is down."""
    refunds: Sequence[Row[Any]] = ()


async def search_inbox(inbox: InboxRepository, book: Orders, query: str, limit: int, offset: int) -> Found:
    if not (words := search_words(query)):
        return Found()
    try:
        orders = [order for order in await book.search(query, ORDERS_FOLLOWED) if _identifies(words, order)]
    except SourceUnavailable:
        orders = None
    entries = [
        replace(entry, words=_excerpt(entry.words, words[0].text))
        for entry in await inbox.search(words, orders or (), limit, offset)
    ]
    if offset:
        return Found(entries)
    return Found(entries, orders and orders[:ORDERS_SHOWN], await inbox.refunds_named(words))


def _identifies(words: Sequence[SearchWord], order: OrderView) -> bool:
    """A search for 键盘 is for those who wrote of it, and not for everyone who bought one."""
    parcels = (parcel.tracking_number for parcel in order.parcels)
    names = (order.order_id, order.customer_id or "", order.customer_name, order.phone, order.email, *parcels)
    sought = filter(None, (word.phone or squeeze(word.text) for word in words))
    return any(word in squeeze(name) for word in sought for name in names)


def _excerpt(text: str, word: str) -> str:
    """From just before the word, since a row shows only its first line or two."""
    start = text.lower().find(word.lower()) - LEAD
    return f"…{text[start : start + EXCERPT]}" if start > LEAD else text[:EXCERPT]
