"""The console's accounts, and what it keeps for staff."""

from sqlalchemy import BigInteger, Boolean, Column, Date, ForeignKey, Integer, Table, Text

from huoji.store.tables.base import Moment, RowId, Words, metadata

staff_accounts = Table(
    "staff_accounts",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("name", Words, nullable=False),
    # The name without letter case or width.
    Column("name_key", Words, nullable=False, unique=True),
    Column("role", Text, nullable=False),  # agent, admin
    # Null until its owner has used their link.
    Column("password_hash", Text),
    # An account is never deleted, so that a name in the audit trail means one person.
    Column("disabled", Boolean, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("last_login", Moment),
    sqlite_autoincrement=True,
)

staff_sessions = Table(
    "staff_sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("account_id", RowId, ForeignKey("staff_accounts.id"), nullable=False, index=True),
    Column("expires_at", Moment, nullable=False),
)

setup_links = Table(
    "setup_links",
    metadata,
    Column("digest", Text, primary_key=True),
    # Null for a link that makes the first admin.
    Column("account_id", RowId, ForeignKey("staff_accounts.id")),
    Column("expires_at", Moment, nullable=False),
)

login_attempts = Table(
    "login_attempts",
    metadata,
    # A digest of a name or a network address: people type passwords into the wrong box.
    Column("subject", Text, primary_key=True),
    Column("attempts", Integer, nullable=False),
    Column("expires_at", Moment, nullable=False, index=True),
)

saved_replies = Table(
    "saved_replies",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("title", Words, nullable=False),
    Column("text", Words, nullable=False),
    sqlite_autoincrement=True,
)

# Days that are over are counted once, so that the overview never reads their messages again.
daily_figures = Table(
    "daily_figures",
    metadata,
    Column("day", Date, primary_key=True),  # in the shop's time zone
    Column("conversations", BigInteger, nullable=False),
    Column("with_person", BigInteger, nullable=False),
    Column("helpful", BigInteger, nullable=False),
    Column("unhelpful", BigInteger, nullable=False),
)
