"""What a row says of where its goods are, and of whether they were paid for."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from huoji.files.tables import label
from huoji.integrations.order_files import values
from huoji.integrations.order_files.entries import Entry
from huoji.integrations.order_files.options import FILE_STATUSES, FileStatus
from huoji.integrations.order_files.vocabulary import (
    AFTER_SALES_STATUSES,
    FULLY_PAID,
    NOT_PAID,
    PARTLY_PAID,
    STATUSES,
)
from huoji.text.normalizing import simplify

_USUAL = {word: status for status, words in STATUSES.items() for word in (status, *words.split())}
_AFTER_SALES = frozenset(AFTER_SALES_STATUSES.split())
_NOT_PAID, _PARTLY_PAID = frozenset(NOT_PAID.split()), frozenset(PARTLY_PAID.split())
_PAYMENTS = _NOT_PAID | _PARTLY_PAID | _AFTER_SALES | frozenset(FULLY_PAID.split())
_YES_OR_NO = {
    **dict.fromkeys(("是", "y", "yes", "true", "1", "√", "✓"), "shipped"),
    **dict.fromkeys(("否", "n", "no", "false", "0", "×"), "pending"),
}
_PART_MARK = re.compile(r"[,，、;；/()（）]|(?<=[^\x00-\x7f]) ")
_label = lru_cache(1024)(label)


class RowState(NamedTuple):
    status: FileStatus
    is_paid: bool
    refund: values.RefundState | None


class Statuses:
    """Reads the statuses of one file, and keeps what it took each word for."""

    def __init__(self, own_words: Mapping[str, FileStatus]) -> None:
        self._own = {label(word): meaning for word, meaning in own_words.items()}
        self.seen: dict[str, FileStatus | None] = {}

    def of(self, entry: Entry, above: RowState | None) -> RowState:
        """A row with no status is a further line of the row `above`. Raises `ValueError`."""
        cells, platform = entry.cells, entry.columns.platform
        payment = _label(cells.get("payment", ""))
        refund = values.refund_state(cells.get("refund_status", ""))
        written = cells.get("status") or cells.get("is_shipped", "")
        if "status" not in cells:
            written = _YES_OR_NO.get(written.casefold(), written)
        status: FileStatus | None
        if written:
            status = self._meaning(written, entry)
            if any(_label(part) in _AFTER_SALES for part in _PART_MARK.split(written)):
                refund = refund or "unclear"
        elif above:
            return above._replace(refund=refund)
        elif not (payment and (status := platform.statuses.get(""))):
            raise ValueError("the status is empty")

        is_paid = status != "unpaid" and payment not in _NOT_PAID
        if payment in _PARTLY_PAID and "outstanding" not in cells:
            is_paid = False
        if _USUAL.get(payment) == "refunded":
            status = "refunded"
        elif status != "refunded" and (
            payment == "voided" or re.search("[1-9]", cells.get("cancelled_at", ""))
        ):
            status = "cancelled"
        elif payment in _AFTER_SALES:
            refund = refund or "unclear"
        if status == "cancelled":
            reason = cells.get("closed_because", "")
            if refund == "done" or (not payment and "退款" in reason):
                status = "refunded"
            elif not payment and _was_never_paid(entry, written + reason):
                is_paid = False
        return RowState(status, is_paid, refund)

    def _look_up(self, text: str, entry: Entry) -> FileStatus | None:
        word, words = _label(text.removeprefix("wc-")), entry.columns.platform.statuses
        if word in _AFTER_SALES and word not in self._own:
            return _by_parcel(entry)
        return self._own.get(word) or (words.get(word) if word else None) or _usual(word)

    def _meaning(self, written: str, entry: Entry) -> FileStatus:
        status = self._look_up(written, entry)
        if status is None:
            # Of "已发货，退款成功", the later stage counts.
            parts = [self._look_up(part, entry) for part in _PART_MARK.split(written[:80]) if part.strip()]
            if parts and None not in parts:
                status = (
                    "unpaid" if set(parts) == {"unpaid", "pending"} else max(parts, key=FILE_STATUSES.index)
                )
        self.seen[written[:80]] = status
        if status is None:
            raise ValueError(
                f"the status {written[:40]!r} is unknown: "
                "say what it means under [import.statuses] in huoji.toml"
            )
        return status


@lru_cache(1024)
def _usual(word: str) -> FileStatus | None:
    return _USUAL.get(word) or _USUAL.get(simplify(word[:80]))


def is_known_payment(text: str) -> bool:
    word = _label(text)
    return word in _PAYMENTS or _USUAL.get(word) == "refunded"


def _by_parcel(entry: Entry) -> FileStatus:
    if "delivered_at" in entry.cells:
        return "delivered"
    return "pending" if entry.cells.keys().isdisjoint(("tracking_number", "shipped_at")) else "shipped"


def _was_never_paid(entry: Entry, words: str) -> bool:
    if "paid_at" in entry.columns.fields:
        return not re.search("[1-9]", entry.cells.get("paid_at", ""))
    return bool(re.search("未付款|未支付|付款以?前|failed", words, re.IGNORECASE))
