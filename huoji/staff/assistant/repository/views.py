"""All that a model's query can read. The views exist only as a WITH clause in front of that query."""

from collections.abc import Mapping
from typing import Any

from babel.numbers import get_currency_precision, list_currencies
from sqlalchemy import ColumnElement, Dialect, FromClause, Numeric, Select, case, func, literal_column, select
from sqlalchemy.dialects import postgresql, sqlite

from huoji.staff.assistant.repository.orders import orders
from huoji.store.tables.messaging import conversations
from huoji.store.tables.shop import refunds, tickets

PREFIX = "staff__"
"""Given to the views, their columns and every name in a model's query, and to nothing that is stored."""

BASE_TABLES = frozenset(
    {"order_versions", "order_imports", "refunds", "refund_balances", "tickets", "conversations"}
)
_MONEY = ("paid", "refunded", "requested", "amount")
_COLUMNS: dict[str, tuple[FromClause, str]] = {
    "orders": (
        orders,
        "order_id customer_id customer_name phone email product paid refunded currency status "
        "courier tracking_number ordered_at delivered_at",
    ),
    "refunds": (
        refunds,
        "reference order_id customer_id origin kind status automatic requested amount currency "
        "customer_reason created_at paid_at",
    ),
    "tickets": (
        tickets,
        "reference kind status customer_id order_id reason category priority claimed_by closed_as "
        "created_at claimed_at closed_at",
    ),
    "conversations": (conversations, "channel customer_id taken_by created_at updated_at"),
}
_DIALECTS: dict[str, type[Dialect]] = {"sqlite": sqlite.dialect, "postgres": postgresql.dialect}


def view_columns(*, with_orders: bool) -> dict[str, list[str]]:
    return {
        name: columns.split() for name, (_, columns) in _COLUMNS.items() if with_orders or name != "orders"
    }


def with_clause(views: Mapping[str, list[str]], dialect: str, zone: str) -> str:
    def sql(view: Select[Any]) -> str:
        return str(view.compile(dialect=_DIALECTS[dialect](), compile_kwargs={"literal_binds": True}))

    definitions = []
    for name, columns in views.items():
        source = _COLUMNS[name][0]
        view = select(*(_shown(source, column, dialect, zone).label(PREFIX + column) for column in columns))
        definitions.append(f"{PREFIX}{name} AS ({sql(view)})")
    return "WITH " + ", ".join(definitions)


def _shown(source: FromClause, name: str, dialect: str, zone: str) -> ColumnElement[Any]:
    """Times on the shop's clock and money in whole units, so that a model has nothing to convert."""
    column = source.c[name]
    if name.endswith("_at"):
        local = func.shop_time(column)
        return local if dialect == "sqlite" else func.timezone(zone, func.timezone("UTC", column))
    if name in _MONEY:
        places = {code: get_currency_precision(code) for code in sorted(list_currencies())}
        unusual = {code: 10**digits for code, digits in places.items() if digits != 2}
        return column * literal_column("1.0", Numeric) / case(unusual, value=source.c.currency, else_=100)
    return column
