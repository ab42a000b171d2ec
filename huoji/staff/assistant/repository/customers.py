"""Finds a customer, and their imported orders, by whatever staff call them."""

import re

from sqlalchemy import func, literal, or_, select, union

from huoji.shop.orders.model import Order
from huoji.store.database import Database
from huoji.store.tables.messaging import conversations
from huoji.store.tables.orders import current_orders

MOST_NAMES = 50
_NAMES = (current_orders.c.customer_name, conversations.c.sender_name)


async def names_in(database: Database, question: str) -> list[str]:
    """The whole names, on orders or in chats, that stand in the question. The longest first."""
    asked = literal(question.lower())
    # `replace` finds them, since a name could hold a LIKE pattern's wildcards.
    found = (
        select(name).where(func.length(name) > 1, func.replace(asked, func.lower(name), "") != asked)
        for name in _NAMES
    )
    async with database.read() as connection:
        names = await connection.scalars(union(*found).limit(MOST_NAMES))
    return sorted((name for name in names if as_a_word(name).search(question)), key=len, reverse=True)


async def names_with(database: Database, part: str) -> list[str]:
    """Those that have it as a word: Emma, for Emma Wilson."""
    found = (select(name).where(name.icontains(part, autoescape=True)) for name in _NAMES)
    async with database.read() as connection:
        names = await connection.scalars(union(*found).limit(MOST_NAMES))
    return sorted(name for name in names if f" {part.lower()} " in f" {name.lower()} ")


def as_a_word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z]){re.escape(name)}(?![a-z])", re.IGNORECASE)


async def orders_named(database: Database, name: str, phone: str | None, limit: int) -> list[Order]:
    """By customer id, name, e-mail address, tracking number or phone, newest first."""
    column = current_orders.c
    named = (column.customer_id, column.customer_name, column.email)
    matches = [func.lower(each) == func.lower(name) for each in named]
    matches.append(("; " + column.tracking_number + "; ").icontains(f"; {name}; ", autoescape=True))
    if phone and not phone.startswith("+"):
        # Staff leave out the country code that it is stored with.
        matches.append(column.phone.like(f"+%{phone.lstrip('0')}"))
    query = (
        select(current_orders)
        .where(or_(*matches, column.phone == (phone or name)))
        .order_by(column.ordered_at.desc().nulls_last())
        .limit(limit)
    )
    async with database.read() as connection:
        rows = (await connection.execute(query)).mappings().all()
    return [Order.model_validate(row) for row in rows]
