"""A product file into a checked listing. It gives all of the file or none, and stores nothing."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from itertools import islice
from pathlib import PurePath
from urllib.parse import quote

from huoji.files import UnreadableFile, check_size
from huoji.files.content import MEGABYTE, too_many_rows
from huoji.files.misnamed import check_workbook
from huoji.files.rows import Row
from huoji.files.tables import MAX_ROWS_ABOVE_HEADER, TABLE_SUFFIXES, read_shown_sheets
from huoji.integrations.order_files.export import MAX_NAMED, BadRows
from huoji.integrations.order_files.values import currency as currency_code
from huoji.integrations.product_files import values
from huoji.integrations.product_files.choices import spell_out
from huoji.integrations.product_files.columns import Columns, columns_of, is_order_header
from huoji.integrations.product_files.drafts import (
    BadEntry,
    Conventions,
    products_of,
    variant_of,
    with_stock_of_both,
)
from huoji.integrations.product_files.entries import Entry, entry_of, find_columns, place_of, sheet_entries
from huoji.integrations.product_files.json_files import json_entries
from huoji.integrations.product_files.platforms import shopify_entries, woocommerce_entries
from huoji.integrations.product_files.privacy import is_private
from huoji.shop.products.model import Product
from huoji.shop.products.options import ProductOptions
from huoji.shop.products.sizes.chart import SizeChart
from huoji.shop.products.sizes.tables import charts_in, is_chart_header
from huoji.shop.products.source import Listing, Update
from huoji.text.normalizing import normalize

SUFFIXES = TABLE_SUFFIXES | {".json"}
MAX_BYTES = 50 * MEGABYTE
MAX_VARIANTS = 100_000
_UNNAMED_SHEET = re.compile(
    r"(sheet|工作表|表)\s*\d*|.*(商品|产品|库存|价格|价目|总表|全部|在售|product|stock|price|all).*", re.I
)


@dataclass
class ProductFile:
    listing: Listing
    private: list[str] = field(default_factory=list)
    """The columns and sheets that were dropped."""
    unread_sheets: list[str] = field(default_factory=list)

    @property
    def drafts(self) -> int:
        return sum(not variant.published for product in self.listing.products for variant in product.variants)


def read_products(
    name: str, data: bytes, options: ProductOptions, *, currency: str, zone: tzinfo, known_at: datetime
) -> ProductFile:
    """`currency` and `zone` are the shop's, for what the file leaves out. Blocks; raises `UnreadableFile`."""
    check_size(len(data), MAX_BYTES)
    check_workbook(name, data)
    file = ProductFile(Listing(name, known_at))
    if PurePath(name).suffix.lower() == ".json":
        found = json_entries(data, options, file.private)
    else:
        found = _table_entries(data, options, file)
    entries = list(islice(found, MAX_VARIANTS + 1))
    if len(entries) > MAX_VARIANTS:
        raise too_many_rows(MAX_VARIANTS)
    conventions = Conventions(currency, zone, known_at)
    products, updates = _build(entries, conventions)
    unpriced: list[Product] = []
    if not products and all("name" in entry.cells for entry in entries):
        unpriced, _ = _build([replace(entry, has_price=True) for entry in entries], conventions)
    linked = tuple(with_link(product, options) for product in products)
    file.listing = replace(file.listing, products=linked, updates=tuple(updates), unpriced=tuple(unpriced))
    file.private = list(dict.fromkeys(file.private))
    return file


def is_product_table(header: Sequence[str]) -> bool:
    """Whether a table with this header lists goods with their stock, SKUs or costs, and not just prices."""
    columns = columns_of(header, ProductOptions())
    is_kept_for_trade = columns.has_stock or "sku" in columns.fields or columns.options or columns.private
    return columns.is_readable and "name" in columns.fields and bool(is_kept_for_trade)


def sheet_charts(title: str, sheets: Mapping[str, Sequence[Row]]) -> tuple[SizeChart, ...]:
    return tuple(
        chart
        for name, rows in sheets.items()
        for chart in charts_in([row.cells for row in rows], f"{title} {name}")
    )


def with_link(product: Product, options: ProductOptions) -> Product:
    marks = {"{handle}": product.handle, "{sku}": product.variants[0].sku}
    if product.url or not options.link or any(mark in options.link and not marks[mark] for mark in marks):
        return product
    return replace(
        product, url=re.sub("{handle}|{sku}", lambda mark: quote(marks[mark[0]], safe=""), options.link)
    )


def _table_entries(data: bytes, options: ProductOptions, file: ProductFile) -> Iterator[Entry]:
    sheets = read_shown_sheets(data, lambda header: columns_of(header, options).is_readable, MAX_VARIANTS)
    tables = {name: table for name, rows in sheets.items() if (table := find_columns(rows, options))}
    rest = {name: rows for name, rows in sheets.items() if name not in tables}
    for name, (columns, rows) in tables.items():
        # A size chart may stand under the products.
        end = next((index for index, row in enumerate(rows) if is_chart_header(row.cells)), len(rows))
        tables[name], rest[name] = (columns, rows[:end]), list(rows[end:])
    public = {name: rows for name, rows in rest.items() if not is_private(name, options)}
    file.listing = replace(file.listing, charts=sheet_charts(PurePath(file.listing.source).stem, public))
    if not (tables or file.listing.charts):
        if any(
            is_order_header(row.cells) for rows in sheets.values() for row in rows[:MAX_ROWS_ABOVE_HEADER]
        ):
            raise UnreadableFile(
                "it holds orders, not products: put it in orders/, or use `huoji orders import`"
            )
        raise UnreadableFile(
            "it has no column for the product's name or SKU beside one for its price or stock: "
            "name your own headers under [products.columns] in huoji.toml"
        )
    file.unread_sheets = [name for name, rows in rest.items() if rows and not sheet_charts("", {name: rows})]
    for sheet, (columns, rows) in tables.items():
        if sheet and is_private(sheet, options):
            file.private.append(sheet)
            continue
        file.private += columns.private
        _refuse_doubled(columns)
        defaults = _said_by_headings(sheet if len(tables) > 1 else "", columns)
        for entry in _entries(rows, sheet, columns, options):
            entry.cells = defaults | entry.cells
            yield entry


def _entries(rows: Sequence[Row], sheet: str, columns: Columns, options: ProductOptions) -> Iterator[Entry]:
    exported = (entry_of(row, place_of(row, sheet), columns, options) for row in rows)
    if columns.is_shopify:
        return shopify_entries(exported, columns)
    if columns.is_woocommerce:
        return woocommerce_entries(exported)
    return sheet_entries(rows, sheet, columns, options)


def _said_by_headings(sheet: str, columns: Columns) -> dict[str, str]:
    """The currency in a price's header, and the name of one sheet among several."""
    cells = {}
    with suppress(ValueError):
        cells["currency"] = currency_code(columns.price_unit)
    if values.says_unpublished(sheet):
        cells["published"] = "no"
    elif sheet and not _UNNAMED_SHEET.fullmatch(sheet):
        cells["category"] = sheet
    return cells


def _refuse_doubled(columns: Columns) -> None:
    for name in ("name", "price", "stock"):
        titles = [normalize(columns.titles[index]) for index in columns.fields.get(name, ())]
        if len(set(titles)) < len(titles):
            raise UnreadableFile(f"two columns have the header for {name}: rename or delete one")


def _build(entries: Sequence[Entry], conventions: Conventions) -> tuple[list[Product], list[Update]]:
    groups: dict[tuple[str, str], list[Entry]] = {}
    loose: list[Entry] = []
    for entry in entries:
        # A table without prices is a stocktake, unless it has no stock either.
        if "name" in entry.cells and (entry.has_price or not entry.has_stock):
            groups.setdefault((entry.cells.get("handle", ""), normalize(entry.cells["name"])), []).append(
                entry
            )
        else:
            loose.append(entry)
    problems: list[str] = []
    products: list[Product] = []
    updates: dict[tuple[str, str, str], Update] = {}
    variants = 0
    for group in groups.values():
        try:
            products += (made := products_of(group, conventions))
        except BadEntry as error:
            problems.append(str(error))
            continue
        if (variants := variants + sum(len(product.variants) for product in made)) > MAX_VARIANTS:
            raise UnreadableFile(f"it has more than {MAX_VARIANTS:,} variants: split it")
    for entry in loose:
        try:
            for each in spell_out([entry]):
                _add_update(updates, each, conventions)
        except BadEntry as error:
            problems.append(str(error))
    if problems:
        raise BadRows(problems[:MAX_NAMED], len(problems))
    return products, list(updates.values())


def _add_update(updates: dict[tuple[str, str, str], Update], entry: Entry, conventions: Conventions) -> None:
    """An empty cell changes nothing here."""
    variant = variant_of(replace(entry, has_price=False, has_stock=False), conventions)
    name = entry.cells.get("name") or entry.cells.get("handle", "")
    if not (name or variant.sku) or (entry.has_names and entry.has_price):
        raise BadEntry(entry, "the product's name is empty")
    key = (name, variant.sku, variant.label)
    if key in updates and "location" in entry.cells:
        variant = with_stock_of_both(updates[key].variant, variant)
    elif key in updates and updates[key].variant != variant:
        raise BadEntry(entry, "it repeats an earlier row with another price or stock: delete one")
    updates[key] = Update(variant, name)
