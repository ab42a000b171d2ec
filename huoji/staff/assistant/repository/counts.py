"""The queries of the standard statistics."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, Row, Select, func, select

from huoji.staff.assistant.repository.orders import orders
from huoji.staff.assistant.tallies import Tally
from huoji.store.database import Database
from huoji.store.tables.messaging import conversations, transcript
from huoji.store.tables.shop import refunds, tickets


async def count_groups(database: Database, tally: Tally, zone: ZoneInfo) -> Sequence[Row[Any]]:
    """Each has a `name` and a `number`, and for refunds and orders a `currency` and its `money`."""
    query, moment = _query(tally)
    if tally.period:
        start, end = tally.period.bounds(zone)
        query = query.where(moment >= start, moment < end)
    async with database.read() as connection:
        return (await connection.execute(query)).all()


def _query(tally: Tally) -> tuple[Select[*tuple[Any, ...]], ColumnElement[datetime]]:
    """Groups with a `name` and a `number`, and the moment that puts a row in a period."""
    if tally.subject == "conversations":
        name = conversations.c.channel.label("name")
        talked = (
            select(name, func.count(conversations.c.key.distinct()).label("number"))
            .join_from(transcript, conversations, transcript.c.conversation == conversations.c.key)
            .where(transcript.c.role == "customer")
        )
        return talked.group_by(name).order_by(name), transcript.c.created_at

    table = {"refunds": refunds, "orders": orders}.get(tally.subject, tickets)
    name = table.c.status.label("name")
    query = select(name, func.count().label("number")).group_by(name).order_by(name)
    if tally.state:
        query = query.where(name != "closed" if tally.state == "open" else name == tally.state)
    if tally.subject == "complaints":
        query = query.where(tickets.c.kind == "complaint")
    if table is not tickets:
        money, currency = table.c.paid if table is orders else table.c.amount, table.c.currency
        query = (
            query.add_columns(currency, func.sum(money).label("money")).group_by(currency).order_by(currency)
        )
    return query, table.c.ordered_at if table is orders else table.c.created_at
