"""Imported orders. Each import stages versions of its own, and one UPDATE publishes them all."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    ColumnElement,
    ForeignKey,
    FromClause,
    Table,
    Text,
    UniqueConstraint,
    exists,
    select,
    tuple_,
)

from huoji.store.tables.base import Moment, RowId, Words, metadata

order_imports = Table(
    "order_imports",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("state", Text, nullable=False, index=True),  # staging, published or abandoned
    Column("started_at", Moment, nullable=False),
)

order_versions = Table(
    "order_versions",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("import_id", RowId, ForeignKey("order_imports.id"), nullable=False, index=True),
    Column("order_key", Words, nullable=False),
    Column("order_id", Words, nullable=False),
    Column("customer_id", Words, index=True),
    Column("customer_name", Words, nullable=False),
    Column("phone", Words, nullable=False, index=True),
    Column("email", Words, nullable=False),
    Column("items", JSON, nullable=False),
    Column("parcels", JSON, nullable=False),
    Column("paid", BigInteger, nullable=False),
    Column("postage", BigInteger),
    Column("already_refunded", BigInteger, nullable=False),
    Column("currency", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("ordered_at", Moment),
    Column("shipped_at", Moment),
    Column("delivered_at", Moment),
    Column("known_at", Moment, nullable=False),
    # Items and parcels once more as plain text, for searches and staff queries.
    Column("product", Words, nullable=False),
    Column("courier", Words, nullable=False),
    Column("tracking_number", Words, nullable=False),
    UniqueConstraint("order_key", "import_id"),
)

# An index of other spellings of order numbers, and of tracking numbers. A row may be out of date.
order_aliases = Table(
    "order_aliases",
    metadata,
    Column("alias", Words, primary_key=True),
    Column("order_key", Words, primary_key=True),
)

# What the owner said in the console that a header or a status means.
import_mappings = Table(
    "import_mappings",
    metadata,
    Column("kind", Text, primary_key=True),  # column or status
    Column("word", Words, primary_key=True),
    Column("meaning", Text, nullable=False),
)

# Each state of a file in the watched folder that a process has taken on.
order_files = Table(
    "order_files",
    metadata,
    Column("fingerprint", Text, primary_key=True),
    Column("claimed_at", Moment, nullable=False),
    Column("finished_at", Moment),
)

parcel_scans = Table(
    "parcel_scans",
    metadata,
    Column("parcel", Text, primary_key=True),  # courier:number
    Column("asked_at", Moment, nullable=False),
    Column("state", Text),  # null when the look-up found no scan
    Column("scanned_at", Moment),
    Column("text", Words, nullable=False),
)


def _is_published(versions: FromClause) -> ColumnElement[bool]:
    # Asked the other way round, a look-up would slow down with every import ever made.
    unpublished = select(order_imports.c.id).where(order_imports.c.state.in_(["staging", "abandoned"]))
    return versions.c.import_id.not_in(unpublished)


_newer = order_versions.alias("newer")
is_superseded = exists().where(
    _newer.c.order_key == order_versions.c.order_key,
    tuple_(_newer.c.known_at, _newer.c.import_id)
    > tuple_(order_versions.c.known_at, order_versions.c.import_id),
    _is_published(_newer),
)
is_published = _is_published(order_versions)

current_orders = (
    select(*(column for column in order_versions.c if column.name not in ("id", "import_id")))
    .where(is_published, ~is_superseded)
    .subquery("current_orders")
)
"""One row an order: what the latest export said. Refunds made here are not in it."""
