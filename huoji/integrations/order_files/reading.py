"""An order file into checked orders. It gives all of them or none, and stores nothing."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import tzinfo
from itertools import groupby, islice
from pathlib import PurePath

from huoji.files import UnreadableFile, check_size
from huoji.files.content import MEGABYTE, too_many_rows
from huoji.files.dates import shows_day_first
from huoji.files.misnamed import check_workbook
from huoji.files.tables import TABLE_SUFFIXES
from huoji.integrations.order_files import values
from huoji.integrations.order_files.columns import PAID
from huoji.integrations.order_files.drafts import DATES, Conventions, Draft
from huoji.integrations.order_files.entries import MAX_ROWS, Entry, table_entries
from huoji.integrations.order_files.export import (
    MAX_NAMED,
    BadRows,
    Caveat,
    CaveatKind,
    Column,
    Export,
    OtherKind,
)
from huoji.integrations.order_files.json_files import json_entries
from huoji.integrations.order_files.options import ImportOptions
from huoji.integrations.order_files.scopes import settle_scopes
from huoji.integrations.order_files.statuses import Statuses
from huoji.shop.orders.model import Order
from huoji.shop.orders.numbers import order_key

SUFFIXES = TABLE_SUFFIXES | {".json"}
MAX_BYTES = 100 * MEGABYTE
_EXCEL_DIGITS = 15
_DOCUMENTS = {".pdf", ".doc", ".docx", ".pptx", ".md", ".html", ".htm", ".png", ".jpg", ".jpeg"}
_HEADER_MATTERS = re.compile(
    "金额|[价费款额税币]|货币|实付|实收|应付|应收|优惠|折扣|售后|退货|手机|电话|邮箱|联系方式|"
    "amount|total|price|cost|paid$|fee|charge|tax(?!able)|discount|balance|deposit|duties|refund|returned|"
    "currency|phone|mobile|^tel|email|whatsapp|contact"
)
_HEADER_DESCRIBES = re.compile("(时间|日期|方式(?<!联系方式)|评价|date|code(?<!currencycode)|name)$")
_VALUE_MATTERS = re.compile(r"[$¥￥£€]\s?[\d.,]+|[\d.,]+\s?[元€]|\S+@\S+\.\w+|\+\d[\d ()-]{7,}|1[3-9]\d{9}")


def read_orders(
    name: str, data: bytes, options: ImportOptions, *, currency: str, zone: tzinfo
) -> list[Order]:
    """Only the orders of `read_export`. Raises `UnreadableFile`."""
    export = read_export(name, data, options, currency=currency, zone=zone)
    if export.problem:
        raise export.problem
    return export.orders


def read_export(name: str, data: bytes, options: ImportOptions, *, currency: str, zone: tzinfo) -> Export:
    """`currency` and `zone` are the shop's, for what the file leaves out. Blocks.

    A file that cannot be read gives an export with a `problem`, and its columns as far as known.
    """
    export = Export()
    try:
        entries = _entries(name, data, options, export)
        day_first = options.day_first
        if day_first is None:
            day_first = shows_day_first(
                e.cells[field] for e in entries for field in DATES if field in e.cells
            )
        conventions = Conventions(currency, zone, options.country, day_first, Statuses(options.statuses))
        export.statuses = conventions.statuses.seen
        _read_into(export, entries, conventions)
    except UnreadableFile as problem:
        export.problem = problem
    return export


def _entries(name: str, data: bytes, options: ImportOptions, export: Export) -> list[Entry]:
    check_size(len(data), MAX_BYTES)
    check_workbook(name, data)
    suffix = PurePath(name).suffix.lower()
    if suffix in _DOCUMENTS:
        raise OtherKind("document")
    read = json_entries if suffix == ".json" else table_entries
    entries = list(islice(read(data, options.meanings(), export), MAX_ROWS + 1))
    if len(entries) > MAX_ROWS:
        raise too_many_rows(MAX_ROWS)
    _refuse_rounded(entries)
    return entries


def _read_into(export: Export, entries: Sequence[Entry], conventions: Conventions) -> None:
    problems: dict[int, str] = {}
    rows_by_order: dict[str, list[int]] = {}
    for index, entry in enumerate(entries):
        try:
            rows_by_order.setdefault(order_key(_order_id(entry)), []).append(index)
        except ValueError as error:
            problems[index] = str(error)

    noted: dict[CaveatKind, list[str]] = {}
    grouped = ([entries[index] for index in rows] for rows in rows_by_order.values())
    became = _settle_scopes(grouped, conventions.currency, noted)
    orders = []
    for rows in rows_by_order.values():
        index = rows[0]
        draft = Draft(_order_id(entries[index]), entries[index].columns, conventions)
        try:
            for index in rows:
                draft.add(entries[index])
            index = rows[0]
            orders.append(draft.finish())
        except ValueError as error:
            problems[index] = str(error)
            _note_statuses((entries[each] for each in rows), conventions.statuses)
        for kind in draft.caveats:
            noted.setdefault(kind, []).append(orders[-1].order_id)
    for column in export.columns.values():
        column.field = became.get(column.field, column.field)

    if problems:
        named = [f"{entries[index].place}: {problems[index]}" for index in sorted(problems)[:MAX_NAMED]]
        raise BadRows(named, len(problems))
    export.orders = orders
    export.caveats = _file_caveats(export, conventions.unreadable) + [Caveat(*each) for each in noted.items()]


def _settle_scopes(
    orders: Iterable[Sequence[Entry]], currency: str, noted: dict[CaveatKind, list[str]]
) -> dict[str, str]:
    """Table by table, since each sheet has its own header."""
    parts = [list(part) for rows in orders for _, part in groupby(rows, lambda entry: entry.columns)]
    by_table: dict[int, list[list[Entry]]] = {}
    for part in parts:
        by_table.setdefault(id(part[0].columns), []).append(part)
    became: dict[str, str] = {}
    for table in by_table.values():
        renamed, doubtful = settle_scopes(table, currency)
        became |= renamed
        if doubtful:
            noted.setdefault("counted_once", []).extend(doubtful)
    return became


def _note_statuses(entries: Iterable[Entry], statuses: Statuses) -> None:
    """So that the owner is asked about every unknown word at once."""
    for entry in entries:
        with suppress(ValueError):
            statuses.of(entry, None)


def _file_caveats(export: Export, unreadable: set[str]) -> list[Caveat]:
    columns, caveats = export.columns, []
    if export.orders and not any(order.phone or order.email for order in export.orders):
        caveats.append(Caveat("no_proof"))
    if unread := _unread_that_matter(columns):
        caveats.append(Caveat("unread_columns", unread))
    if unreadable:
        caveats.append(
            Caveat("unreadable_values", [c.title for c in columns.values() if c.field in unreadable])
        )
    if columns and not any(column.field in (*PAID, "row_total") for column in columns.values()):
        caveats.append(Caveat("paid_from_prices"))
    return caveats


def _unread_that_matter(columns: Mapping[str, Column]) -> list[str]:
    return [
        column.title
        for name, column in columns.items()
        if column.example and not column.field and not column.is_needless
        if (_HEADER_MATTERS.search(name) and not _HEADER_DESCRIBES.search(name))
        or _VALUE_MATTERS.fullmatch(column.example)
        or (column.example.isupper() and values.named_currency(column.example))
    ]


def _order_id(entry: Entry) -> str:
    if entry.fault:
        raise ValueError(entry.fault)
    order_id = values.identifier("order_id", entry.cells.get("order_id", ""))
    if not order_key(order_id):
        raise ValueError("order_id is empty")
    return order_id


def _refuse_rounded(entries: Iterable[Entry]) -> None:
    """Excel turns every digit after the 15th into 0. One number may end so by chance, but not all."""
    numbers = ((entry.place, entry.cells.get("order_id", "")) for entry in entries)
    long = [
        (place, number) for place, number in numbers if number.isdigit() and len(number) > _EXCEL_DIGITS + 2
    ]
    if long and not any(number[_EXCEL_DIGITS:].strip("0") for _, number in long):
        named = [f"{place}: order_id is {number[:40]}: {values.RUINED}" for place, number in long[:MAX_NAMED]]
        raise BadRows(named, len(long))
