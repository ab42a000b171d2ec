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
_BRACKET = re.compile(r"[(（\[【]")
_DITTO = {"同上", "〃", '"', "ditto", "same as above"}
_FOOTER = re.compile(
    r"((grand |sub)?totals?|sum)\W*$|(合计|总计|小计|汇总)(\W|$)|共\s*\d+\s*\w{1,4}$", re.IGNORECASE
)
_REMARK = re.compile(
    r"[*※#]|(注|备注|说明|注意|notes?)\s*[:：]|total|exported|generated|导出|更新", re.IGNORECASE
)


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
    has_names: bool = True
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
            return columns, [each for each in filled[index + 1 + is_tall :] if _is_data(each, row)]
    return None


def _is_data(row: Row, header: Row) -> bool:
    """Not a repeat of the header, a total or a remark."""
    first, *others = filter(None, row.cells)
    return row.cells != header.cells and not _FOOTER.match(first) and bool(others or not _REMARK.match(first))


def _two_row_titles(upper: Row, lower: Row, options: ProductOptions) -> list[str]:
    titles, above = [], ""
    for index, (top, bottom) in enumerate(zip_longest(upper.cells, lower.cells, fillvalue="")):
        above = above if index in upper.spanned else top
        titles.append(f"{above} {bottom}" if bottom != top and is_private(above, options) else bottom or top)
    return titles


def entry_of(row: Row, place: str, columns: Columns, options: ProductOptions) -> Entry:
    def filled(index: int) -> str:
        return "" if (text := row.cell(index)) in _EMPTY else text

    entry = Entry(
        place, has_price=columns.has_price, has_stock=columns.has_stock, has_names="name" in columns.fields
    )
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
    stocks = columns.fields.get("stock", [])
    entry.shares_stock = not row.merged.isdisjoint(stocks)
    # One column for each warehouse: 库存(东仓), 库存(西仓).
    if len(stocks) > 1 and len({_BRACKET.split(columns.titles[index])[0] for index in stocks}) == 1:
        counts = [filled(index) or "0" for index in stocks]
        if all(count.isdecimal() and len(count) < 10 for count in counts):
            entry.cells["stock"] = str(sum(map(int, counts)))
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
        if len(texts) == 1 and _is_heading(row, entry, columns):
            heading, above = (texts[0].strip("【】[]—-= ") if len(texts[0]) <= 30 else heading), None
            continue
        if not sheet and any(row.cells[len(columns.titles) :]):
            entry.fault = "more cells than headers: put quotes around a value that holds the separator"
        if above:
            _fill_from(above, entry)
        if heading:
            entry.cells.setdefault("category", heading)
        if entry.cells or entry.options:
            above = entry
            yield from _by_size(entry, row, columns) if columns.sizes else [entry]


def _is_heading(row: Row, entry: Entry, columns: Columns) -> bool:
    """Of a row with one filled cell, which may also be a product that has only its name."""
    if row.spanned or "category" in entry.cells:
        return True
    is_first = bool(row.cell(0)) and not entry.options
    return is_first and columns.has_price and not ("name" in entry.cells and "category" in columns.fields)


def place_of(row: Row, sheet: str) -> str:
    return f"sheet {sheet}, row {row.line}" if sheet else f"line {row.line}"


def _fill_from(above: Entry, entry: Entry) -> None:
    for own, earlier in (
        (entry.cells, above.cells),
        (entry.options, above.options),
        (entry.attributes, above.attributes),
    ):
        own |= {name: earlier.get(name, "") for name, text in own.items() if text.lower() in _DITTO}
    if not entry.has_names or not (entry.options or entry.attributes or "name" in entry.cells):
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
