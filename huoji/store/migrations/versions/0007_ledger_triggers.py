"""Let the database guard the ledger: refunds stay within what was paid, and the trail only grows."""

from alembic import op

revision = "0007"
down_revision = "0006"

_HELD = "CASE WHEN {row}.status IN ('declined', 'rejected') THEN 0 ELSE {row}.amount END"
_MOVE = (
    f"UPDATE refund_balances SET reserved = reserved {{sign}} {_HELD} WHERE order_key = {{row}}.order_key;"
)
_RESERVE = _MOVE.format(sign="+", row="NEW")
_RELEASE = _MOVE.format(sign="-", row="OLD")


def upgrade() -> None:
    _trigger("refunds_reserve", "AFTER INSERT ON refunds", _RESERVE)
    _trigger("refunds_move", "AFTER UPDATE OF amount, status, order_key ON refunds", _RELEASE + _RESERVE)
    _forbid("refunds_stay", "DELETE ON refunds", "a refund is never deleted")
    _forbid(
        "refunds_stay_paid",
        "UPDATE OF amount, status, order_key ON refunds",
        "a paid refund is final",
        when="OLD.status = 'paid'",
    )
    _forbid("refund_trail_no_update", "UPDATE ON refund_trail", "the refund trail is append-only")
    _forbid("refund_trail_no_delete", "DELETE ON refund_trail", "the refund trail is append-only")


def _on_sqlite() -> bool:
    return op.get_bind().dialect.name == "sqlite"


def _forbid(name: str, change: str, message: str, when: str = "TRUE") -> None:
    if _on_sqlite():
        body = f"SELECT RAISE(ABORT, '{message}') WHERE {when};"
    else:
        body = f"IF {when} THEN RAISE check_violation USING MESSAGE = '{message}'; END IF;"
    _trigger(name, f"BEFORE {change}", body)


def _trigger(name: str, moment: str, body: str) -> None:
    if _on_sqlite():
        op.execute(f"CREATE TRIGGER {name} {moment} BEGIN {body} END")
    else:
        function = f"$$ BEGIN {body} RETURN NEW; END $$ LANGUAGE plpgsql"
        op.execute(f"CREATE FUNCTION {name}() RETURNS trigger AS {function}")
        op.execute(f"CREATE TRIGGER {name} {moment} FOR EACH ROW EXECUTE FUNCTION {name}()")
