"""The refunds and exchanges that an order's view is built from."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.refunds.model import Refund
from huoji.shop.tickets.model import Ticket
from huoji.store.tables.shop import refund_balances, refunds, tickets


@dataclass
class OrderLedger:
    refunds: list[Refund] = field(default_factory=list)
    exchanges: list[Ticket] = field(default_factory=list)
    elsewhere: int = 0
    """Minor units known to have been given back without Huoji."""


async def ledgers(connection: AsyncConnection, order_keys: Sequence[str]) -> dict[str, OrderLedger]:
    query = select(refunds, refund_balances.c.elsewhere).join(refund_balances)
    rows = await connection.execute(query.where(refunds.c.order_key.in_(order_keys)).order_by(refunds.c.id))
    found = {key: OrderLedger() for key in order_keys}
    for row in rows:
        found[row.order_key].refunds.append(Refund.model_validate(row))
        found[row.order_key].elsewhere = row.elsewhere
    exchanges = select(tickets).where(tickets.c.order_key.in_(order_keys)).order_by(tickets.c.id)
    for row in await connection.execute(exchanges):
        found[row.order_key].exchanges.append(Ticket.model_validate(row))
    return found
