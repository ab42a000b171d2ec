"""Notices a text file that was cut off in its last row, as by a download that broke."""

import re

from huoji.files.rows import Row
from huoji.files.tables import Table, label
from huoji.integrations.order_files.columns import PAID, Columns
from huoji.integrations.order_files.export import CutOff, LastCell
from huoji.shop.money import BadAmount, parse_amount, to_major_units
from huoji.shop.orders.model import Order

_DECIMALS = re.compile(r"[.,]\d\d$")


class Ending:
    """Tells a text file that was cut off from one that only lacks its final line break."""

    def __init__(self, table: Table, columns: Columns) -> None:
        self._table, self._columns = table, columns
        self.last: Row | None = None
        self._narrowest = max(index for index, title in enumerate(table.header_row.cells) if label(title)) + 1
        self._has_decimals: set[bool] = set()

    def see(self, row: Row) -> None:
        if self.last:
            self._narrowest = min(self._narrowest, len(self.last.cells))
            if self.last.cells[-1]:
                self._has_decimals.add(bool(_DECIMALS.search(self.last.cells[-1])))
        self.last = row

    def check(self, order_id: str, ends_in_line_break: bool) -> LastCell | None:
        # People leave out empty cells at the end of a row that they type, but a platform never does.
        if self.last is None or (ends_in_line_break and not self._columns.platform.telltales):
            return None
        cells, fields = self.last.cells, self._columns.fields
        if len(cells) < self._narrowest:
            raise CutOff(self._table.place(self.last))
        field = next((name for name, indexes in fields.items() if len(cells) - 1 in indexes), None)
        if ends_in_line_break or not field or not cells[-1]:
            return None
        if field in PAID and self._has_decimals == {True} and not _DECIMALS.search(cells[-1]):
            raise CutOff(self._table.place(self.last))
        return LastCell(self._table.place(self.last), order_id, field, cells[-1])


def shortens(last: LastCell, new: Order, stored: Order) -> bool:
    """Whether the file's last value is only the beginning of the stored one, as 19 is of 19.99."""
    if last.field in PAID:
        try:
            whole = parse_amount(last.text, new.currency) + stored.paid - new.paid
        except BadAmount:
            return False
        written = re.sub(r"\D", "", last.text)
        return new.paid < stored.paid and f"{to_major_units(whole, new.currency)}".replace(
            ".", ""
        ).startswith(written)
    known = {
        "customer_id": [stored.customer_id or ""],
        "phone": [stored.phone],
        "email": [stored.email],
        "product": [item.name for item in stored.items],
        "sku": [item.sku for item in stored.items],
        "tracking_number": [parcel.tracking_number for parcel in stored.parcels],
    }.get(last.field, [])
    return last.text not in known and any(value.startswith(last.text) for value in known)
