"""Finds a customer's imported orders by whatever staff call them."""

from sqlalchemy import func, or_, select

from huoji.shop.orders.model import Order
from huoji.store.database import Database
from huoji.store.tables.orders import current_orders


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
