"""A model turns a question into SQL. It never sees the result, so it cannot misreport it."""

import asyncio
import re
from typing import get_args

from huoji import clock
from huoji.agents.models import Models
from huoji.config.shop import ShopConfig
from huoji.messages import Language
from huoji.shop.orders.model import OrderStatus
from huoji.shop.refunds.model import RefundKind, RefundStatus
from huoji.shop.tickets.model import TicketKind, TicketStatus
from huoji.staff.assistant.answer import Answer
from huoji.staff.assistant.guard import MAX_LENGTH, Forbidden, confine
from huoji.staff.assistant.repository.readonly import MAX_ROWS, QueryFailed, Result, run_read_only
from huoji.staff.assistant.repository.views import view_columns, with_clause
from huoji.staff.assistant.wording import say
from huoji.store.database import Database

_FENCED = re.compile(r"```(?:\w*\n)?(.*?)```", re.DOTALL)
_DATE_FUNCTIONS = {"sqlite": "date, strftime, julianday", "postgres": "date_trunc, extract, to_char"}
_VALUES = {
    "orders.status": OrderStatus,
    "refunds.status": RefundStatus,
    "refunds.kind": RefundKind,
    "tickets.status": TicketStatus,
    "tickets.kind": TicketKind,
}
_PROMPT = """\
Turn a question from a shop's staff into one {dialect} SELECT. Reply with the SQL alone.
If these views cannot answer it (a question about policies, products or procedures), reply NONE.

{views}

{values}
Money is in whole currency units: never add different currencies together.
A declined or rejected refund gave no money back.
Columns that end in _at hold the shop's local time. It is now {now:%A %F %T}.
Write dates as literals, such as created_at >= '{now:%F}'. Never ask the database for the time.
The only functions are count, sum, avg, min, max, abs, round, coalesce, nullif, lower, upper, length,
substr, trim, cast, row_number, rank, lag, lead, {date_functions}. Text cannot be concatenated.
Give each computed column a short name in the language of the question."""


async def answer_with_sql(
    config: ShopConfig,
    database: Database,
    models: Models,
    question: str,
    language: Language,
    *,
    with_orders: bool,
) -> Answer | None:
    """None when it is no question for the database. Raises `ModelUnavailable`."""
    dialect = "sqlite" if database.is_sqlite else "postgres"
    views = view_columns(with_orders=with_orders)
    prompt = _PROMPT.format(
        dialect=dialect,
        views="\n".join(f"{name}({', '.join(columns)})" for name, columns in views.items()),
        values="\n".join(f"{name}: {', '.join(get_args(values))}" for name, values in _VALUES.items()),
        now=clock.now().astimezone(config.time_zone),
        date_functions=_DATE_FUNCTIONS[dialect],
    )

    def statement(sql: str) -> str:
        confined = confine(sql, dialect, views)
        clause = with_clause(views, dialect, config.time_zone.key)
        return f"{clause} SELECT * FROM ({confined}) AS result LIMIT {MAX_ROWS + 1}"

    async def run(sql: str) -> Result:
        return await run_read_only(database, await asyncio.to_thread(statement, sql), config.time_zone)

    sql = _sql_in(await models.complete(prompt, question))
    if sql.upper().startswith("NONE"):
        return None
    try:
        try:
            result = await run(sql)
        except Forbidden as refusal:
            # Only a refusal earns a second try: the database's own errors can quote customers' data.
            sql = _sql_in(
                await models.complete(prompt, f"{question}\n\nThis was refused, as {refusal}:\n{sql}")
            )
            result = await run(sql)
    except QueryFailed as failure:
        return Answer(say(language, "query.failed", reason=failure), sql)
    text = say(language, "query.cut" if result.has_more else "query.rows", count=len(result.rows))
    return Answer(text, sql, result.columns, result.rows)


def _sql_in(reply: str) -> str:
    fenced = _FENCED.search(reply)
    # One character too many, so that an overlong query is refused instead of run in part.
    return (fenced[1] if fenced else reply).strip()[: MAX_LENGTH + 1].encode(errors="replace").decode()
