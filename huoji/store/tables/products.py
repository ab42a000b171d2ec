"""The catalogue, and what customers asked of it."""

from sqlalchemy import BigInteger, Column, Date, Integer, Table, Text

from huoji.store.tables.base import Moment, Words, metadata

# One row. Raising its revision is the first step of every change, and so also the writers' lock.
catalogue_state = Table(
    "catalogue_state",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("revision", BigInteger, nullable=False),
)

# A product is only ever read whole, into memory. Rows are never deleted: a variant is unpublished.
products = Table(
    "products",
    metadata,
    Column("id", Text, primary_key=True),
    Column("position", BigInteger, nullable=False),
    Column("revision", BigInteger, nullable=False, index=True),
    Column("document", Words, nullable=False),  # JSON, parsed outside the event loop
)

size_charts = Table(
    "size_charts",
    metadata,
    Column("source", Words, primary_key=True),
    Column("document", Words, nullable=False),  # JSON: all the charts in that file
)

restock_wishes = Table(
    "restock_wishes",
    metadata,
    Column("conversation", Text, primary_key=True),
    Column("product_id", Text, primary_key=True),
    Column("variant_ids", Text, primary_key=True),  # separated by spaces; empty for any variant
    Column("language", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
)

# One row for each day on which a conversation asked for something that it could not buy.
product_asks = Table(
    "product_asks",
    metadata,
    Column("conversation", Text, primary_key=True),
    Column("day", Date, primary_key=True, index=True),
    Column("kind", Text, primary_key=True),  # sold_out or not_sold
    Column("subject", Words, primary_key=True),
)
