"""The rows of a product file in one form, whatever its layout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from huoji.files.rows import Row
from huoji.files.tables import MAX_ROWS_ABOVE_HEADER, label
from huoji.integrations.product_files import values
from huoji.integrations.product_files.columns import Columns, columns_of
from huoji.integrations.product_files.privacy import is_private, without_private_remarks
from huoji.shop.products.options import ProductOptions

_EMPTY = {"", "-", "--", "—", "——", "/", "null", "NULL", "nan", "NaN", "N/A", "n/a", "#N/A", "\\N"}
_DITTO = {"同上", "〃", '"', "ditto", "same as above"}
_FOOTER = re.compile(
    r"((grand |sub)?totals?|sum|合计|总计|小计|汇总)\W*$|(total|exported|generated)\W.*\d|共\s*\d|导出"
    r"|(合计|总计)\W",
    re.IGNORECASE,
)
_REMARK = re.compile(r"[*※#]|(注|备注|说明|注意|notes?)\s*[:：]", re.IGNORECASE)


@dataclass
class Entry:
    """An empty cell is left out."""

    place: str
    cells: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)
    has_price: bool = True
    has_stock: bool = True
    """Whether the table has a column for it, so that an empty cell means "unknown" and not "as before"."""
    shares_stock: bool = False
    """The count is for several variants together."""
    is_typed: bool = True
    """Kept by hand, so that a cell may list several colours or sizes."""
    fault: str = ""


def find_columns(rows: Sequence[Row], options: ProductOptions) -> tuple[Columns, Sequence[Row]] | None:
    """A product table's columns and the rows under its header, which may take two rows."""
    filled = [row for row in rows if any(row.cells)]
    for index, row in enumerate(filled[: MAX_ROWS_ABOVE_HEADER + 1]):
        below = filled[index + 1] if index + 1 < len(filled) else Row(0, [])
        is_tall = bool(row.spanned and below.merged)
        columns = columns_of(_two_row_titles(row, below, options) if is_tall else row.cells, options)
        if columns.is_readable:
            return columns, [each for each in filled[index + 1 + is_tall :] if each.cells != row.cells]
    return None


def _two_row_titles(upper: Row, lower: Row, options: ProductOptions) -> list[str]:
    titles, above = [], ""
    for index, (top, bottom) in enumerate(zip_longest(upper.cells, lower.cells, fillvalue="")):
        above = above if index in upper.spanned else top
        titles.append(f"{above} {bottom}" if bottom != top and is_private(above, options) else bottom or top)
    return titles


def entry_of(row: Row, place: str, columns: Columns, options: ProductOptions) -> Entry:
    def filled(index: int) -> str:
        return "" if (text := row.cell(index)) in _EMPTY else text

    entry = Entry(place, has_price=columns.has_price, has_stock=columns.has_stock)
    for name, indexes in columns.fields.items():
        if texts := list(dict.fromkeys(filter(None, map(filled, indexes)))):
            entry.cells[name] = "\n".join(texts) if name in ("description", "tags") else texts[0]
    entry.options = {title: text for index, title in columns.options.items() if (text := filled(index))}
    for name_at, value_at in columns.named_options:
        # Shopify names a product's options in its first row only.
        if (text := filled(value_at)) and not is_private(filled(name_at), options):
            entry.options[filled(name_at) or f"#{name_at}"] = text
    for index, title in columns.attributes.items():
        if text := without_private_remarks(values.plain_text(filled(index))):
            entry.attributes[title] = text
    if not row.merged.isdisjoint(columns.fields.get("stock", ())):
        entry.shares_stock = True
    return entry


def sheet_entries(
    rows: Sequence[Row], sheet: str, columns: Columns, options: ProductOptions
) -> Iterator[Entry]:
    """An owner's own sheet, with its headings, totals and cells that are left empty to mean "as above"."""
    above: Entry | None = None
    heading = ""
    for row in rows:
        entry = entry_of(row, place_of(row, sheet), columns, options)
        texts = list(filter(None, row.cells))
        if _FOOTER.match(texts[0]) or (len(texts) == 1 and _REMARK.match(texts[0])):
            continue
        if len(texts) == 1 and not entry.options and (columns.has_price or row.spanned):
            heading, above = (texts[0].strip("【】[]—-= ") if len(texts[0]) <= 30 else heading), None
            continue
        if not sheet and any(row.cells[len(columns.titles) :]):
            entry.fault = "more cells than headers: put quotes around a value that holds the separator"
        if above:
            _fill_from(above, entry, "name" in columns.fields)
        if heading:
            entry.cells.setdefault("category", heading)
        if entry.cells or entry.options:
            above = entry
            yield from _by_size(entry, row, columns) if columns.sizes else [entry]


def place_of(row: Row, sheet: str) -> str:
    return f"sheet {sheet}, row {row.line}" if sheet else f"line {row.line}"


def _fill_from(above: Entry, entry: Entry, has_names: bool) -> None:
    for own, earlier in (
        (entry.cells, above.cells),
        (entry.options, above.options),
        (entry.attributes, above.attributes),
    ):
        own |= {name: earlier.get(name, "") for name, text in own.items() if text.lower() in _DITTO}
    if not has_names or not (entry.options or entry.attributes or "name" in entry.cells):
        return
    if "name" in entry.cells or entry.cells.get("handle") not in (None, above.cells.get("handle")):
        return
    has_own_price = not entry.cells.keys().isdisjoint(("price", "sale_price"))
    inherited = ["name", "handle", "currency", "status", "published", "unpublished"]
    inherited += [] if has_own_price else ["price", "sale_price", "list_price"]
    entry.cells = {name: above.cells[name] for name in inherited if name in above.cells} | entry.cells
    entry.options = above.options | entry.options


def _by_size(entry: Entry, row: Row, columns: Columns) -> Iterator[Entry]:
    """One column for each size, holding its stock. An empty cell is a size that is not made."""
    name = "Size" if all(label(title).isascii() for title in columns.titles) else "尺码"
    counts = {size: text for index, size in columns.sizes.items() if (text := row.cell(index)) not in _EMPTY}
    for size, count in counts.items():
        options = entry.options | {name: size}
        yield Entry(entry.place, entry.cells | {"stock": count}, options, entry.attributes, entry.has_price)
    if not counts:
        yield entry
