"""What the bot remembers of a customer, and what its models have used."""

from sqlalchemy import BigInteger, Column, Date, Table, Text

from huoji.store.tables.base import Moment, RowId, Words, metadata

profile_notes = Table(
    "profile_notes",
    metadata,
    Column("id", RowId, primary_key=True),
    # "customer <id>" for a verified customer, otherwise the key of a private conversation.
    Column("owner", Words, nullable=False, index=True),
    Column("kind", Text, nullable=False),  # name, membership, preference, complaint, outcome
    Column("text", Words, nullable=False),
    Column("created_at", Moment, nullable=False, index=True),
    sqlite_autoincrement=True,
)

# Staff still see the lines up to `through`; the bot never recalls them.
resets = Table(
    "resets",
    metadata,
    Column("conversation", Text, primary_key=True),
    Column("through", BigInteger, nullable=False),
)

model_usage = Table(
    "model_usage",
    metadata,
    Column("day", Date, primary_key=True),  # in the shop's time zone
    Column("calls", BigInteger, nullable=False),
    Column("input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
)
