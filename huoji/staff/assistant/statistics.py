"""The standard statistics. Each answer says what was counted."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, func, select

from huoji.config.shop import ShopConfig
from huoji.messages import Language
from huoji.shop.money import format_money
from huoji.shop.refunds.model import VOID
from huoji.staff.assistant.answer import Answer
from huoji.staff.assistant.repository.orders import orders
from huoji.staff.assistant.tallies import Tally
from huoji.staff.assistant.wording import say
from huoji.store.database import Database
from huoji.store.tables.messaging import conversations, transcript
from huoji.store.tables.shop import refunds, tickets


async def count(config: ShopConfig, database: Database, tally: Tally, language: Language) -> Answer:
    subject = tally.subject
    if subject == "orders" and config.orders.api_url:
        return Answer(say(language, "count.orders_elsewhere"))
    query, moment = _query(tally)
    if tally.period:
        start, end = tally.period.bounds(config.time_zone)
        query = query.where(moment >= start, moment < end)
    async with database.read() as connection:
        groups = (await connection.execute(query)).all()

    counted = [group for group in groups if group.name not in VOID]
    headline = say(
        language,
        f"count.{subject}",
        when=say(language, "count.period", days=tally.period, zone=config.time_zone)
        if tally.period
        else say(language, "count.ever"),
        state=say(language, "count.state", state=say(language, f"status.{tally.state}"))
        if tally.state
        else "",
        count=sum(group.number for group in counted),
    )
    has_money = subject in ("refunds", "orders")
    lines = [
        tally.not_understood and say(language, "count.not_understood", words=tally.not_understood),
        headline + (say(language, "count.sum", sums=_sums(counted)) if has_money and counted else ""),
        say(language, "count.void") if len(counted) < len(groups) else "",
        say(language, "count.imported") if subject == "orders" else "",
    ]
    by_channel = subject == "conversations"
    columns = ("channel" if by_channel else "status", "count", *(["amount"] if has_money else []))
    return Answer(
        "\n".join(filter(None, lines)),
        columns=tuple(say(language, f"column.{name}") for name in columns),
        rows=tuple(
            (
                group.name if by_channel else say(language, f"status.{group.name}"),
                group.number,
                *([_sums([group])] if has_money else []),
            )
            for group in groups
        ),
    )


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


def _sums(groups: Sequence[Row[Any]]) -> str:
    totals: Counter[str] = Counter()
    for group in groups:
        totals[group.currency] += int(group.money)
    return " + ".join(format_money(total, currency) for currency, total in sorted(totals.items()))
