"""Links a chat to whoever a customer id, an order number or a phone number names."""

from typing import Literal

from huoji.console.problem import Problem
from huoji.shop.orders.numbers import order_key
from huoji.shop.search_words import search_words
from huoji.shop.shop import Shop

Kind = Literal["customer", "phone", "order"]
PHONES_COMPARED = 50


async def link_chat(shop: Shop, conversation: str, named: str, staff: str) -> tuple[Kind, str]:
    """Returns what it was linked to, which has orders now: a slip must not open a later customer's."""
    meant = await _readings(shop, named) if named else set()
    if len(meant) != 1:
        raise Problem("ambiguous_customer" if meant else "no_such_customer", customer=named)
    ((kind, value),) = meant
    if kind == "order":
        await shop.identity.open_order_by_staff(conversation, value)
    else:
        link = shop.identity.link_by_staff if kind == "customer" else shop.identity.link_phone_by_staff
        await link(conversation, value, staff)
    return kind, value


async def _readings(shop: Shop, named: str) -> set[tuple[Kind, str]]:
    meant: set[tuple[Kind, str]] = set()
    if await shop.orders.find(customer_id=named, limit=1):
        meant.add(("customer", named))
    orders = await shop.orders.source.matching(named)
    for order in [each for each in orders if order_key(each.order_id) == order_key(named)] or orders:
        meant.add(("customer", order.customer_id) if order.customer_id else ("order", order.order_id))
    words = search_words(named)
    if not meant and len(words) == 1 and (digits := words[0].phone):
        phones = {order.phone for order in await shop.orders.search(named, PHONES_COMPARED)}
        meant = {("phone", phone) for phone in phones if _is_whole(digits, phone)}
    return meant


def _is_whole(digits: str, stored: str) -> bool:
    """Staff leave out the country code, and nothing else."""
    return [word.phone for word in search_words(stored)] == [digits]
