"""What admins set in the console."""

from sqlalchemy import JSON, Column, Table, Text

from huoji.store.tables.base import Moment, RowId, Words, metadata

console_settings = Table(
    "console_settings",
    metadata,
    Column("name", Text, primary_key=True),  # dotted, as in huoji.toml
    Column("value", JSON),
    # What huoji.toml said at the time, by which a later edit of this setting there is noticed.
    Column("file_value", JSON),
    Column("staff", Words, nullable=False),
    Column("changed_at", Moment, nullable=False),
)

# It holds keys, so no backup has its rows.
console_connections = Table(
    "console_connections",
    metadata,
    Column("name", Text, primary_key=True),
    Column("variables", JSON, nullable=False),
    Column("destination", Text, nullable=False),
    Column("staff", Words, nullable=False),
    Column("changed_at", Moment, nullable=False),
    info={"secret": True},
)

setting_changes = Table(
    "setting_changes",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("name", Text, nullable=False),
    Column("before", JSON),
    Column("after", JSON),
    # Null where huoji.toml took a setting back from the console.
    Column("staff", Words),
    Column("changed_at", Moment, nullable=False),
    sqlite_autoincrement=True,
)
