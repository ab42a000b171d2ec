"""Refunds and exchanges name order lines, and the database keeps them within each line."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_OLD_AMOUNT = "amount > 0 AND amount <= requested"
_NEW_AMOUNT = (
    "amount <= requested AND (amount > 0 OR (amount = 0 AND status IN ('awaiting_approval', 'declined')))"
)

_ITEMS = {
    "sqlite": """(
        SELECT json_extract(value, '$.key') AS line_key, json_extract(value, '$.amount') AS amount,
            CASE WHEN json_extract(value, '$.compensation') THEN 0 ELSE json_extract(value, '$.quantity') END
            AS quantity
        FROM json_each({row}.items)) AS item""",
    "postgresql": """(
        SELECT value->>'key' AS line_key, CAST(value->>'amount' AS bigint) AS amount,
            CASE WHEN value->>'compensation' = 'true' THEN 0 ELSE CAST(value->>'quantity' AS bigint) END
            AS quantity
        FROM json_array_elements({row}.items)) AS item""",
}
_STAGE = {"sqlite": "json_extract({row}.exchange, '$.stage')", "postgresql": "{row}.exchange->>'stage'"}


def upgrade() -> None:
    _allow_a_sum_not_yet_set()
    for column in (
        sa.Column("items", sa.JSON, nullable=False, server_default="[]"),
        *(_flag(name) for name in ("partial", "has_parcel", "order_resumes")),
        *(_number(name) for name in ("postage", "return_postage", "revision")),
        *(_number(name) for name in ("order_paid", "order_refunded_elsewhere")),
        sa.Column("reason", sa.Text, nullable=False, server_default="change_of_mind"),
        sa.Column("message", sa.Text, nullable=False, server_default=""),
        sa.Column("conflict", sa.Text),
    ):
        op.add_column("refunds", column)
    known = "(SELECT {} FROM refund_balances WHERE refund_balances.order_key = refunds.order_key)"
    op.execute(
        f"UPDATE refunds SET order_paid = {known.format('paid')}, "
        f"order_refunded_elsewhere = {known.format('elsewhere')}"
    )

    op.add_column("tickets", sa.Column("items", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("tickets", sa.Column("exchange", sa.JSON))
    op.add_column("tickets", sa.Column("order_key", sa.Text))
    op.create_index(op.f("ix_tickets_order_key"), "tickets", ["order_key"])

    op.create_table(
        "line_balances",
        sa.Column("order_key", sa.Text, nullable=False),
        sa.Column("line_key", sa.Text, nullable=False),
        sa.Column("quantity", sa.BigInteger, nullable=False),
        sa.Column("paid", sa.BigInteger),
        _number("reserved_quantity"),
        _number("reserved_amount"),
        sa.PrimaryKeyConstraint("order_key", "line_key", name=op.f("pk_line_balances")),
        sa.CheckConstraint(
            "reserved_quantity BETWEEN 0 AND quantity "
            "AND reserved_amount BETWEEN 0 AND COALESCE(paid, reserved_amount)",
            name=op.f("ck_line_balances_within_line"),
        ),
    )
    _guard_lines("refunds", "{row}.status NOT IN ('declined', 'rejected')", "items, status, order_key")
    stage = _STAGE[_dialect()]
    _guard_lines("tickets", f"{stage} NOT IN ('declined', 'cancelled')", "items, exchange, order_key")

    items = _ITEMS[_dialect()].format(row="NEW")
    priced = f"(SELECT SUM(item.amount) FROM {items})"
    too_much = _refuse(f"NEW.amount > {priced} + NEW.postage", "a refund stays within the price of its items")
    _trigger("refunds_priced", "BEFORE INSERT ON refunds", too_much)
    _trigger("refunds_stay_priced", "BEFORE UPDATE OF amount, items, postage ON refunds", too_much)
    final = _refuse("OLD.status = 'paid'", "a paid refund is final")
    _trigger("refunds_keep_paid_items", "BEFORE UPDATE OF items ON refunds", final)


def _dialect() -> str:
    return op.get_bind().dialect.name


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


def _number(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.BigInteger, nullable=False, server_default="0")


def _allow_a_sum_not_yet_set() -> None:
    if _dialect() != "sqlite":
        op.drop_constraint(op.f("ck_refunds_amount"), "refunds")
        op.create_check_constraint(op.f("ck_refunds_amount"), "refunds", _NEW_AMOUNT)
        return
    # SQLite cannot alter a constraint, and Alembic's copy of a table would lose its triggers.
    run = op.get_bind().exec_driver_sql
    parts = "SELECT sql FROM sqlite_master WHERE tbl_name = 'refunds' AND sql IS NOT NULL"
    table, *indexes_and_triggers = run(f"{parts} ORDER BY type != 'table'").scalars().all()
    run("PRAGMA defer_foreign_keys = ON")
    run("CREATE TEMPORARY TABLE refunds_before AS SELECT * FROM refunds")
    run("DROP TABLE refunds")
    run(table.replace(_OLD_AMOUNT, _NEW_AMOUNT))
    run("INSERT INTO refunds SELECT * FROM refunds_before")
    run("DROP TABLE refunds_before")
    for statement in indexes_and_triggers:
        run(statement)


def _guard_lines(table: str, counts: str, columns: str) -> None:
    """Keeps `line_balances` at the sum of the items of the rows that count."""

    def move(row: str, sign: str) -> str:
        items = _ITEMS[_dialect()].format(row=row)
        of_line = f"FROM {items} WHERE item.line_key = line_balances.line_key"
        quantity, amount = (
            f"(SELECT COALESCE(SUM(item.{each}), 0) {of_line})" for each in ("quantity", "amount")
        )
        return (
            f"UPDATE line_balances SET reserved_quantity = reserved_quantity {sign} {quantity}, "
            f"reserved_amount = reserved_amount {sign} {amount} "
            f"WHERE order_key = {row}.order_key AND {counts.format(row=row)};"
        )

    known = "SELECT 1 FROM line_balances WHERE order_key = NEW.order_key AND line_key = item.line_key"
    stray = f"SELECT 1 FROM {_ITEMS[_dialect()].format(row='NEW')} WHERE item.quantity < 0 OR item.amount < 0"
    check = _refuse(f"EXISTS ({stray} OR NOT EXISTS ({known}))", "an item must be a part of an order line")
    reserve, release = check + move("NEW", "+"), move("OLD", "-")
    _trigger(f"{table}_reserve_lines", f"AFTER INSERT ON {table}", reserve)
    _trigger(f"{table}_move_lines", f"AFTER UPDATE OF {columns} ON {table}", release + reserve)


def _refuse(when: str, message: str) -> str:
    if _dialect() == "sqlite":
        return f"SELECT RAISE(ABORT, '{message}') WHERE {when};"
    return f"IF {when} THEN RAISE check_violation USING MESSAGE = '{message}'; END IF;"


def _trigger(name: str, moment: str, body: str) -> None:
    if _dialect() == "sqlite":
        op.execute(f"CREATE TRIGGER {name} {moment} BEGIN {body} END")
    else:
        function = f"$$ BEGIN {body} RETURN NEW; END $$ LANGUAGE plpgsql"
        op.execute(f"CREATE FUNCTION {name}() RETURNS trigger AS {function}")
        op.execute(f"CREATE TRIGGER {name} {moment} FOR EACH ROW EXECUTE FUNCTION {name}()")
