"""Messages on their way in and out, and what was said."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from huoji.store.tables.base import Moment, RowId, Words, metadata

conversations = Table(
    "conversations",
    metadata,
    Column("key", Text, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("sender", Words),
    Column("sender_name", Words, nullable=False, server_default=""),
    # The verified customer at the last turn. Always null in a group.
    Column("customer_id", Words, index=True),
    Column("state", JSON, nullable=False, server_default="{}"),
    Column("summary", Words, nullable=False, server_default=""),
    # Transcript ids: the last line that the summary covers (or a reset skipped), and the newest line.
    Column("summary_through", BigInteger, nullable=False, server_default="0"),
    Column("last_line", BigInteger, nullable=False, server_default="0"),
    # The staff member who is talking; the bot is silent meanwhile.
    Column("taken_by", Words),
    Column("lease", Text),
    Column("lease_until", Moment),
    # Counted when a turn begins, so that a message that kills the process is set aside too.
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False, index=True),
    Index(None, "channel", "sender"),
)

inbox = Table(
    "inbox",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("account", Text, nullable=False),
    Column("delivery_key", Text, nullable=False),
    Column("conversation", Text, nullable=False),
    # Null once erased: the row stays, so that a redelivery is still recognised.
    Column("message", JSON(none_as_null=True)),
    Column("status", Text, nullable=False, index=True),  # waiting, done, set_aside
    Column("deliveries", Integer, nullable=False, server_default="1"),
    # The response that a collecting channel gave, kept for redeliveries.
    Column("collected", Words),
    Column("received_at", Moment, nullable=False),
    Column("done_at", Moment),
    UniqueConstraint("channel", "account", "delivery_key"),
    Index(None, "conversation", "status"),
    sqlite_autoincrement=True,
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", RowId, primary_key=True),
    # A channel's name, or that of another outbox handler, such as a webhook.
    Column("destination", Text, nullable=False),
    # Rows of one lane leave in order. For a reply, it is the conversation key.
    Column("lane", Text, nullable=False),
    Column("payload", JSON, nullable=False),
    Column("answers", BigInteger),
    Column("once_key", Text, unique=True),
    Column("status", Text, nullable=False, index=True),  # pending, sending, held, sent, failed
    Column("progress", Integer, nullable=False, server_default="0"),
    # For a collected reply: its progress once the response is written; null if that completes it.
    Column("progress_if_seen", Integer),
    Column("attempts", Integer, nullable=False, server_default="0"),
    # While sending, this is when the sender's lease runs out.
    Column("not_before", Moment, nullable=False),
    Column("lease", Text),
    Column("problem", Words),
    Column("created_at", Moment, nullable=False),
    # When the latest attempt began: a customer can answer before it is recorded as sent.
    Column("sent_at", Moment),
    Index(None, "lane", "status"),
    sqlite_autoincrement=True,
)

transcript = Table(
    "transcript",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("conversation", Text, nullable=False),
    Column("role", Text, nullable=False),  # customer, bot, staff
    Column("author", Words),
    Column("text", Words, nullable=False),
    # The customer's message itself, or the one that a bot's line answers.
    Column("inbox_id", BigInteger),
    Column("outbox_id", BigInteger),
    # Why the bot said it: intent, passages, tool calls, timings, tokens.
    Column("trace", JSON(none_as_null=True)),
    Column("helpful", Boolean),
    Column("created_at", Moment, nullable=False, index=True),
    Index(None, "conversation", "id"),
    sqlite_autoincrement=True,
)

attachments = Table(
    "attachments",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("conversation", Text, nullable=False, index=True),
    Column("inbox_id", BigInteger, nullable=False),
    Column("kind", Text, nullable=False),
    Column("name", Words, nullable=False),
    Column("mime", Words, nullable=False),
    # Null for what has no bytes (a location), or was too large to keep.
    Column("content", LargeBinary),
    Column("created_at", Moment, nullable=False),
    sqlite_autoincrement=True,
)

shared_state = Table(
    "shared_state",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("value", JSON(none_as_null=True)),
)
