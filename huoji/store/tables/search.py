"""The index of what customers and staff wrote."""

from sqlalchemy import DDL, Column, ForeignKey, Table, Text, event

from huoji.store.tables.base import RowId, metadata

SEARCH_INDEX = "search_index"
"""Over `search_terms`, made by its migration: FTS5 tables named so on SQLite, a GIN index on PostgreSQL."""

search_terms = Table(
    "search_terms",
    metadata,
    Column(
        "line_id",
        RowId,
        ForeignKey("transcript.id", ondelete="CASCADE"),
        primary_key=True,
        autoincrement=False,
    ),
    # Short hashes in no meaningful order, since both indexes keep a deleted row's terms for a while.
    Column("terms", Text, nullable=False),
    # A backup leaves its rows out, and they are made again.
    info={"derived": True},
)

_DROP_INDEX = DDL(f"DROP TABLE IF EXISTS {SEARCH_INDEX}")  # type: ignore[no-untyped-call]
event.listen(search_terms, "after_drop", _DROP_INDEX.execute_if(dialect="sqlite"))
