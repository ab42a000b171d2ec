"""The queries of the standard statistics."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, FromClause, Row, Select, func, select

from huoji.shop.refunds.model import FINAL
from huoji.staff.assistant.repository.orders import orders
from huoji.staff.assistant.tallies import Subject, Tally
from huoji.store.database import Database
from huoji.store.tables.messaging import conversations, transcript
from huoji.store.tables.orders import current_orders
from huoji.store.tables.shop import refunds, tickets


async def count_groups(database: Database, tally: Tally, zone: ZoneInfo) -> Sequence[Row[Any]]:
    """Each has a `name` and a `number`, and for refunds and orders a `currency` and its `money`."""
    async with database.read() as connection:
        return (await connection.execute(_chosen(tally, zone))).all()


async def latest_references(database: Database, tally: Tally, zone: ZoneInfo, limit: int) -> Sequence[str]:
    """Of the refunds or tickets that it counts."""
    table = refunds if tally.subject == "refunds" else tickets
    query = _chosen(tally, zone).with_only_columns(table.c.reference).group_by(None).order_by(None)
    async with database.read() as connection:
        return (await connection.scalars(query.order_by(table.c.id.desc()).limit(limit))).all()


def _chosen(tally: Tally, zone: ZoneInfo) -> Select[*tuple[Any, ...]]:
    query, moment = _query(tally)
    if tally.period:
        start, end = tally.period.bounds(zone)
        query = query.where(moment >= start, moment < end)
    return query.where(_is_of(tally.customer, tally.subject)) if tally.customer else query


def _is_of(customer: str, subject: Subject) -> ColumnElement[bool]:
    order, chat = current_orders.alias().c, conversations.alias().c
    named = func.lower(order.customer_name) == func.lower(customer)
    keys, ids = select(order.order_key).where(named), select(order.customer_id).where(named)
    chats = select(chat.key).where(
        (func.lower(chat.sender_name) == func.lower(customer)) | chat.customer_id.in_(ids)
    )
    match subject:
        case "orders":
            linked = select(conversations.c.customer_id).where(conversations.c.key.in_(chats))
            return orders.c.order_key.in_(keys) | orders.c.customer_id.in_(linked)
        case "refunds":
            return refunds.c.order_key.in_(keys) | refunds.c.conversation.in_(chats)
        case "conversations":
            return conversations.c.key.in_(chats)
    about_theirs = tickets.c.order_id.in_(select(order.order_id).where(named))
    return tickets.c.conversation.in_(chats) | tickets.c.customer_id.in_(ids) | about_theirs


def _is_in(state: str, table: FromClause) -> ColumnElement[bool]:
    if state == "open":
        return table.c.status.not_in(FINAL if table is refunds else ["closed"])
    if state == "overdue":
        return (table.c.status == "waiting") & table.c.escalated_at.is_not(None)
    return table.c["closed_as" if state in ("handed_back", "withdrawn") else "status"] == state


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
        query = query.where(_is_in(tally.state, table))
    if tally.subject == "complaints":
        query = query.where(tickets.c.kind == "complaint")
    if table is not tickets:
        money, currency = table.c.paid if table is orders else table.c.amount, table.c.currency
        query = (
            query.add_columns(currency, func.sum(money).label("money")).group_by(currency).order_by(currency)
        )
    return query, table.c.ordered_at if table is orders else table.c.created_at
