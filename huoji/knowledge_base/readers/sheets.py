"""Spreadsheets: each sheet is a table of questions and answers, or else tables and notes of any kind."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from huoji.files import UnreadableFile
from huoji.files.rows import Row
from huoji.files.tables import MAX_ROWS_ABOVE_HEADER, label, read_shown_sheets
from huoji.integrations.product_files.reading import is_product_table
from huoji.knowledge_base.passages import SkippedRow
from huoji.knowledge_base.readers.blocks import Block
from huoji.knowledge_base.readers.faq import FaqRow, FaqSheet
from huoji.knowledge_base.readers.faq_columns import FaqColumns
from huoji.knowledge_base.readers.grids import Cell, table_blocks
from huoji.knowledge_base.readers.lines import blocks_of
from huoji.knowledge_base.readers.markers import says_internal

_UNNAMED = re.compile(r"(sheet|工作表)?\d*")
_TEMPLATE_HELP = re.compile(r"(填写|导入|模板)(说明|须知|示例)|readme")
_PERSONAL = re.compile(
    r"order(id|no|number)|[主子]?订单编?号|(收货人|收件人|买家|客户|会员)(姓名|会员名|昵称|手机号?|电话)"
    r"|(customer|buyer|billing|shipping|recipient)(name|email|phone)"
)
_TRADE_SECRET = re.compile(
    r".*(成本|进价|进货价|采购价|拿货价|底价|利润|毛利|供应商).*|costprice|unitcost|costperitem|margin|profit|supplier"
)


@dataclass
class Spreadsheet:
    faq_sheets: list[FaqSheet] = field(default_factory=list)
    faq_rows: list[FaqRow] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    skipped: list[SkippedRow] = field(default_factory=list)


def is_faq_header(header: Sequence[str]) -> bool:
    return FaqColumns.of_header(header) is not None


def read_spreadsheet(data: bytes, *, internal: bool = False) -> Spreadsheet:
    """Unless the whole file is `internal`, what looks meant for staff alone is left out."""
    found = Spreadsheet()
    sheets = read_shown_sheets(data, is_faq_header)
    for name, rows in sheets.items():
        if says_internal(name) and not internal:
            found.skipped.append(SkippedRow(name, 1, name, "internal"))
        elif faq := FaqSheet.find(name, rows):
            found.faq_sheets.append(faq)
            for row in faq.read(internal=internal):
                if isinstance(row, FaqRow):
                    found.faq_rows.append(row)
                else:
                    found.skipped.append(row)
        elif not _TEMPLATE_HELP.fullmatch(label(name)):
            _refuse_misplaced(rows)
            if not internal:
                rows = _without_trade_secrets(name, rows, found.skipped)
            if blocks := [block for part in _parts(rows) for block in _blocks(part)]:
                title = "" if _UNNAMED.fullmatch(label(name)) else name
                found.blocks += [Block(title, 2), *blocks]
    return found


def _headers(rows: Sequence[Row]) -> Iterator[Row]:
    """The rows that may be a header: those near the top with several cells and no figure."""
    return (row for row in rows[:MAX_ROWS_ABOVE_HEADER] if _width(row) > 1 and not _has_figures(row))


def _refuse_misplaced(rows: Sequence[Row]) -> None:
    for row in _headers(rows):
        if column := next((cell for cell in row.cells if _PERSONAL.fullmatch(label(cell))), None):
            raise UnreadableFile(
                f"its column {column!r} suggests customers' details, which anyone could then ask for: "
                "an order file belongs in orders/, and an FAQ needs the headers question and answer"
            )
        if is_product_table(row.cells):
            raise UnreadableFile(
                "it is a list of products: move it to products/, or import it on the Products page"
            )


def _without_trade_secrets(sheet: str, rows: list[Row], skipped: list[SkippedRow]) -> list[Row]:
    secret: dict[int, int] = {}
    for row in _headers(rows):
        for column, cell in enumerate(row.cells):
            if len(cell) < 20 and (says_internal(cell) or _TRADE_SECRET.fullmatch(label(cell))):
                secret.setdefault(column, row.line)
                skipped.append(SkippedRow(sheet, row.line, cell, "internal"))
    return [
        row._replace(
            cells=["" if row.line >= secret.get(n, row.line + 1) else c for n, c in enumerate(row.cells)]
        )
        for row in rows
    ]


def _width(row: Row) -> int:
    return sum(map(bool, row.cells))


def _has_figures(row: Row) -> bool:
    return any(re.match(r"\W{0,2}\d", cell) for cell in row.cells)


def _parts(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """One sheet may hold several tables. A new one has a header of words, after a gap or a title."""
    part: list[Row] = []
    between: list[Row] = []
    for row in rows:
        if _width(row) < 2:
            between.append(row)
            continue
        titled = any(map(_width, between)) and not all(map(_width, between))
        if part and between and not _has_figures(row) and (titled or _has_figures(part[-1])):
            gap = next((n for n, each in enumerate(between) if not _width(each)), 0)
            yield part + between[:gap]  # A note stays with the table that it follows.
            part, between = [], between[gap:]
        part += [*between, row]
        between = []
    yield part + between


def _blocks(rows: Sequence[Row]) -> Iterator[Block]:
    first = next((n for n, row in enumerate(rows) if _width(row) > 1), len(rows))
    above = [cell for row in rows[:first] for cell in row.cells if cell]
    if first < len(rows) and above and "\n" not in above[0] and not re.search(r"[.。!！,，]", above[0]):
        yield Block(above.pop(0), 3)
    for text in above:
        yield from blocks_of(text.splitlines())
    grid: list[list[Cell]] = []
    for row in rows[first:]:
        cells: list[Cell] = []
        for column, text in enumerate(row.cells):
            if column in row.spanned and cells:
                cells.append(cells[-1])
            elif column in row.merged and grid and grid[-1][column].text == text:
                cells.append(grid[-1][column])
            else:
                cells.append(Cell(text, (row.line, column)))
        grid.append(cells)
    yield from table_blocks(grid)
