"""Who is who, the refund ledger, tickets and pause switches."""

from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Dialect,
    ForeignKey,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
)

from huoji.store.tables.base import Moment, RowId, Words, metadata


class ModelJson(TypeDecorator[Any]):
    """Pydantic models as JSON, without the NUL characters that PostgreSQL's triggers could not read."""

    impl = JSON(none_as_null=True)
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        return _without_nul(to_jsonable_python(value))


def _without_nul(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_nul(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_without_nul(each) for each in value]
    return value.replace("\0", "") if isinstance(value, str) else value


customer_links = Table(
    "customer_links",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("sender", Words, primary_key=True),
    Column("customer_id", Words),
    # The sender's own number, as their platform verified it.
    Column("phone", Text),
    Column("linked_by", Words, nullable=False),
    Column("linked_at", Moment, nullable=False),
)

link_codes = Table(
    "link_codes",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("customer_id", Words, nullable=False),
    Column("expires_at", Moment, nullable=False),
)

proven_orders = Table(
    "proven_orders",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("sender", Words, primary_key=True),
    Column("order_key", Words, primary_key=True),
    Column("expires_at", Moment, nullable=False),
)

wrong_proofs = Table(
    "wrong_proofs",
    metadata,
    Column("id", RowId, primary_key=True),
    # Both are digests, since the row outlives /forget.
    Column("visitor", Text, nullable=False, index=True),
    Column("order_key", Words, nullable=False, index=True),
    Column("expires_at", Moment, nullable=False, index=True),
)

refund_balances = Table(
    "refund_balances",
    metadata,
    Column("order_key", Words, primary_key=True),
    Column("paid", BigInteger, nullable=False),
    # Given back without Huoji.
    Column("elsewhere", BigInteger, nullable=False),
    # The sum of the order's refunds that were not declined or rejected. Triggers keep it.
    Column("reserved", BigInteger, nullable=False, server_default="0"),
    CheckConstraint("elsewhere >= 0 AND reserved >= 0 AND reserved + elsewhere <= paid", name="within_paid"),
)

line_balances = Table(
    "line_balances",
    metadata,
    Column("order_key", Words, primary_key=True),
    Column("line_key", Text, primary_key=True),
    Column("quantity", BigInteger, nullable=False),
    # Null where the order has no line amounts.
    Column("paid", BigInteger),
    # The sums of the items of the refunds and exchanges that count. Triggers keep them.
    Column("reserved_quantity", BigInteger, nullable=False, server_default="0"),
    Column("reserved_amount", BigInteger, nullable=False, server_default="0"),
    CheckConstraint(
        "reserved_quantity BETWEEN 0 AND quantity "
        "AND reserved_amount BETWEEN 0 AND COALESCE(paid, reserved_amount)",
        name="within_line",
    ),
)

refunds = Table(
    "refunds",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("reference", Words, nullable=False, unique=True),
    # The proposal's key, and the idempotency key towards the shop's system.
    Column("key", Words, nullable=False, unique=True),
    Column("order_key", Words, ForeignKey("refund_balances.order_key"), nullable=False, index=True),
    Column("order_id", Words, nullable=False),
    Column("customer_id", Words, index=True),
    # Digests of whose order it is and of who asked, for counting frequent refunds.
    Column("buyer", Text, nullable=False, index=True),
    Column("visitor", Text, index=True),
    Column("conversation", Words, index=True),
    Column("origin", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("automatic", Boolean, nullable=False),
    Column("review_reasons", JSON, nullable=False),
    Column("requested", BigInteger, nullable=False),
    Column("amount", BigInteger, nullable=False),
    Column("currency", Text, nullable=False),
    Column("customer_reason", Words, nullable=False),
    Column("note", Words, nullable=False),
    Column("goods_back", Boolean, nullable=False),
    Column("return_address", Words, nullable=False),
    Column("return_tracking", Words, nullable=False),
    Column("created_at", Moment, nullable=False, index=True),
    Column("updated_at", Moment, nullable=False),
    Column("paid_at", Moment),
    Column("items", ModelJson, nullable=False, server_default="[]"),
    Column("partial", Boolean, nullable=False, server_default=false()),
    Column("has_parcel", Boolean, nullable=False, server_default=false()),
    Column("order_resumes", Boolean, nullable=False, server_default=false()),
    Column("postage", BigInteger, nullable=False, server_default="0"),
    Column("return_postage", BigInteger, nullable=False, server_default="0"),
    Column("revision", BigInteger, nullable=False, server_default="0"),
    Column("order_paid", BigInteger, nullable=False, server_default="0"),
    Column("order_refunded_elsewhere", BigInteger, nullable=False, server_default="0"),
    Column("reason", Text, nullable=False, server_default="change_of_mind"),
    Column("message", Words, nullable=False, server_default=""),
    Column("conflict", Text),
    # Zero is a sum that staff have yet to set.
    CheckConstraint(
        "amount <= requested "
        "AND (amount > 0 OR (amount = 0 AND status IN ('awaiting_approval', 'declined')))",
        name="amount",
    ),
    sqlite_autoincrement=True,
)

# Triggers refuse to change or delete a row, so no customer's words belong here.
refund_trail = Table(
    "refund_trail",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("reference", Words, ForeignKey("refunds.reference"), nullable=False, index=True),
    Column("what", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("amount", BigInteger, nullable=False),
    Column("actor_kind", Text, nullable=False),
    Column("actor_name", Words, nullable=False),
    Column("note", Words, nullable=False),
    Column("at", Moment, nullable=False),
    sqlite_autoincrement=True,
)

tickets = Table(
    "tickets",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("reference", Words, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("conversation", Words, index=True),
    # Conversation, kind and order while the ticket is open, and then null: one open ticket of each.
    Column("open_key", Words, unique=True),
    Column("customer_id", Words, index=True),
    Column("order_id", Words),
    Column("refund", Words),
    Column("reason", Words, nullable=False),
    Column("details", Words, nullable=False),
    Column("summary", Words, nullable=False),
    Column("category", Words, nullable=False),
    Column("priority", Text, nullable=False),
    Column("platform", Words),
    Column("external_id", Words),
    Column("claimed_by", Words),
    Column("closed_as", Text),
    Column("created_at", Moment, nullable=False, index=True),
    Column("updated_at", Moment, nullable=False),
    Column("waiting_since", Moment, nullable=False),
    Column("escalated_at", Moment),
    Column("claimed_at", Moment),
    Column("closed_at", Moment),
    # The next three are set for an exchange with items.
    Column("items", ModelJson, nullable=False, server_default="[]"),
    Column("exchange", ModelJson),
    Column("order_key", Words, index=True),
    UniqueConstraint("platform", "external_id"),
    sqlite_autoincrement=True,
)

ticket_notes = Table(
    "ticket_notes",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("reference", Words, ForeignKey("tickets.reference"), nullable=False, index=True),
    Column("author", Words, nullable=False),
    Column("text", Words, nullable=False),
    Column("at", Moment, nullable=False),
    sqlite_autoincrement=True,
)

# A row for each pause switch that is on.
brakes = Table(
    "brakes",
    metadata,
    Column("name", Text, primary_key=True),
    Column("staff", Words, nullable=False),
    Column("since", Moment, nullable=False),
)
