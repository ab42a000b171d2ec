"""Which column of an export holds which field, by the vocabulary and the owner's own mappings."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from huoji.files import UnreadableFile
from huoji.files.rows import Row
from huoji.integrations.order_files import values
from huoji.integrations.order_files.item_lists import NUMBERED_ITEM
from huoji.integrations.order_files.options import IGNORED
from huoji.integrations.order_files.vocabulary import HEADERS, OTHER_KINDS, PLATFORMS, Platform
from huoji.text.normalizing import simplify

Cells = dict[str, str]
"""One row, by field. An empty cell is left out."""

EMPTY = {"", "-", "--", "—", "——", "/", "null", "NULL", "None", "nan", "NaN", "N/A", "n/a", "NA", "\\N", "无"}
TOTALS = ("order_total", "total", "total_due")
PAID = ("amount", *TOTALS)
_PRICES = ("amount", "line_price", "unit_price")
_JOINED = {"country", "option"}
_FIRST_USABLE = {"phone", "email", "customer_name", "first_name", "last_name", "sku", "status"}
# A sum in a cell that is merged over several rows was paid once.
_ADDED_UP = {
    "amount",
    "line_price",
    "goods_price",
    "total",
    "total_due",
    "shipping",
    "refund",
    "line_refunded",
}
_UNIT = re.compile(r"(?P<name>.+?)(?P<unit>人民币|[美欧日港]?元|件|个|[a-z]{3})")
_PLAIN = Platform()


class Columns:
    """How the rows under one header are read."""

    def __init__(self, header: Sequence[str], meanings: Mapping[str, str]) -> None:
        self.header = header
        self.platform = next((each for each in PLATFORMS if _any_matches(each.telltales, header)), _PLAIN)
        self.currency = self.platform.currency
        self.fields: dict[str, list[int]] = {}
        """Each field's columns, best first."""
        for index, name in enumerate(header):
            if meanings.get(name, IGNORED) != IGNORED:
                self.fields.setdefault(meanings[name], []).append(index)
        self._add_usual({index: name for index, name in enumerate(header) if name and name not in meanings})
        self.numbered_items = {
            index: match
            for index, name in enumerate(header)
            if name not in meanings and (match := NUMBERED_ITEM.fullmatch(name))
        }

    def _add_usual(self, free: dict[int, str]) -> None:
        mapped = set(self.fields)
        if not mapped.isdisjoint(PAID):
            mapped |= {"amount"} if "order_total" in mapped else set(TOTALS)
        ranked: dict[str, list[tuple[int, int]]] = {}
        for index, name in free.items():
            field, rank, currency = self._meaning(name)
            if field and field not in mapped:
                ranked.setdefault(field, []).append((rank, index))
                self.currency = currency or self.currency
        for field, found in ranked.items():
            indexes = [index for _, index in sorted(found)]
            self.fields[field] = indexes if field in _JOINED | _FIRST_USABLE else indexes[:1]
        self._keep_best_total(mapped)
        self._place_goods_price()
        # 单号 is the order's number where it is the only one, and else the parcel's.
        spare = [
            index for index, name in free.items() if name == "单号" and [index] != self.fields.get("order_id")
        ]
        if spare:
            self.fields.setdefault("tracking_number", spare[:1])

    def _place_goods_price(self) -> None:
        """It is the vaguest of the prices, so it is read only for want of a better one."""
        if "goods_price" not in self.fields:
            return
        if not self.fields.keys().isdisjoint(_PRICES):
            del self.fields["goods_price"]
        elif self.fields.keys().isdisjoint(TOTALS):
            has_postage = not self.fields.keys().isdisjoint(("shipping", "postage"))
            self.fields["amount" if has_postage else "total"] = self.fields.pop("goods_price")

    def _meaning(self, name: str) -> tuple[str, int, str]:
        """The field, how good a header for it this is, and the currency that it names."""
        for field, patterns in self.platform.headers.items():
            if (rank := _rank(patterns, name)) is not None:
                return field, rank - len(patterns), ""
        return _usual_meaning(name)

    def _keep_best_total(self, mapped: set[str]) -> None:
        totals = [field for field in TOTALS if field in self.fields]
        # What was due may be before a discount, so what the lines say was paid is better.
        lines_say_paid = any("实" in self.header[index] for index in self.fields.get("amount", ()))
        for field in totals:
            if (
                field != totals[0]
                or (field == "total_due" and lines_say_paid)
                or (field != "order_total" and "order_total" in mapped)
            ):
                del self.fields[field]
        if "total_due" in self.fields:
            self.fields["total"] = self.fields.pop("total_due")

    @property
    def missing(self) -> list[str]:
        has = self.fields.keys()
        needs = {
            "order_id": "order_id" in has,
            "status": not has.isdisjoint(("status", "is_shipped")),
            "amount": not has.isdisjoint((*PAID, "line_price")) or {"unit_price", "quantity"} <= has,
        }
        return [field for field, is_there in needs.items() if not is_there]

    @property
    def other_kind(self) -> str | None:
        """What the file is, if not orders. An order export may have such a header too, but not first."""
        telling = self.header if self.missing else self.header[:1]
        return next((kind for kind, patterns in OTHER_KINDS.items() if _any_matches(patterns, telling)), None)

    def is_needless(self, name: str) -> bool:
        """Whether the platform is known to export such a column, which nobody has to look into."""
        return _rank(self.platform.needless, name) is not None

    def refuse_doubled(self) -> None:
        for field in ("order_id", "status", "refunded", "currency", *PAID):
            if field in self.fields and self.header.count(self.header[self.fields[field][0]]) > 1:
                raise UnreadableFile(f"two columns have the header for {field}: rename or delete one")

    def cells(self, row: Row) -> Cells:
        cells: Cells = {}
        for field, indexes in self.fields.items():
            if indexes[0] in row.merged and field in _ADDED_UP:
                continue
            if len(indexes) == 1:  # nearly every field, in every row
                if (text := row.cell(indexes[0])) not in EMPTY:
                    cells[field] = text
                continue
            texts = [text for index in indexes if (text := row.cell(index)) not in EMPTY]
            if len(texts) > 1 and field in _JOINED:
                cells[field] = " / ".join(texts)
            elif len(texts) > 1:
                cells[field] = next((text for text in texts if values.is_usable(field, text)), texts[0])
            elif texts:
                cells[field] = texts[0]
        if self.currency:
            cells.setdefault("currency", self.currency)
        return cells


@lru_cache(4096)
def _usual_meaning(name: str) -> tuple[str, int, str]:
    for field, patterns in HEADERS.items():
        if (rank := _rank(patterns, name)) is not None:
            return field, rank, ""
    if len(name) < 40 and (simple := simplify(name)) != name:
        return _usual_meaning(simple)
    if len(name) < 40 and (parts := _UNIT.fullmatch(name)):
        currency = values.named_currency(parts["unit"]) if len(parts["unit"]) > 1 else ""
        if currency or len(parts["unit"]) == 1:
            field, rank, _ = _usual_meaning(parts["name"])
            return field, rank, currency if field in (*PAID, "unit_price") else ""
    return "", 0, ""


@lru_cache(256)
def _compiled(patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in patterns.split()]


def _rank(patterns: str, name: str) -> int | None:
    return next((rank for rank, each in enumerate(_compiled(patterns)) if each.fullmatch(name[:80])), None)


def _any_matches(patterns: str, header: Sequence[str]) -> bool:
    return any(_rank(patterns, name) is not None for name in header)
