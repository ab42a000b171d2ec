"""The refund ledger as a CSV file that a spreadsheet opens without running or rounding any of it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable

from huoji.console.display import Translator
from huoji.shop.money import to_major_units
from huoji.shop.refunds.reports import ExportRow

COLUMNS = (
    *("reference", "order", "customer", "status", "kind", "amount", "requested", "currency"),
    *("customer_reason", "note", "return_tracking", "created", "paid"),
    *("customer_name", "items", "message"),
)
# A formula; or digits that would lose a leading zero, be rounded, or become a date.
_NOT_LEFT_ALONE = re.compile(r"[=+\-@].*|0\d+|\d{12,}|\d+([-/:.,eE]\d+)+", re.DOTALL)


def as_text(cell: str) -> str:
    seen = "".join(c for c in unicodedata.normalize("NFKC", cell) if c.isprintable()).strip()
    return f"'{cell}" if _NOT_LEFT_ALONE.fullmatch(seen) else cell


def refunds_csv(rows: Iterable[ExportRow], t: Translator) -> bytes:
    """With a byte-order mark, without which Excel misreads Chinese."""
    table = io.StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_ALL)
    writer.writerow(t(f"field.{column}") for column in COLUMNS)
    writer.writerows(_cells(row, t) for row in rows)
    return table.getvalue().encode("utf-8-sig")


def _cells(row: ExportRow, t: Translator) -> list[object]:
    refund, notes = row.refund, "\n".join(row.notes)
    items = "\n".join(f"{item.label} {item.sku}".strip() for item in refund.items)
    return [
        *map(as_text, (refund.reference, refund.order_id, refund.customer_id or "")),
        t(f"refund_status.{refund.status}"),
        t(f"refund_kind.{refund.kind}"),
        *(
            to_major_units(amount, refund.currency) if amount else ""
            for amount in (refund.amount, refund.requested)
        ),
        refund.currency,
        *map(as_text, (refund.customer_reason, notes, refund.return_tracking)),
        t.moment(refund.created_at),
        t.moment(refund.paid_at) if refund.paid_at else "",
        *map(as_text, (row.customer_name, items, refund.message)),
    ]
