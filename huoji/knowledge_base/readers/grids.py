"""A table of any format as lines that each make sense alone: `Area: UK; Fee: £3`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from huoji.files import UnreadableFile
from huoji.files.tables import label
from huoji.knowledge_base.passages import DocumentTable
from huoji.knowledge_base.readers.blocks import QUESTION_LEVEL, Block, size
from huoji.knowledge_base.readers.faq_columns import FaqColumns

MAX_COLUMNS = 100
_MAX_HEADER_ROWS, _LONGEST_LABEL = 4, 30
_DIGIT = re.compile(r"\d")
_FIGURE = re.compile(r"\W{0,2}\d")
# What specifications call their lines. In a table's body they show that its first row is no header.
_PROPERTY = re.compile(
    r".{0,4}(品牌|型号|名称|品名|货号|材质|面料|成分|配料|颜色|尺寸|规格|重量|净重|净含量|容量|功率|电压|产地|保修"
    r"|质保|保质期|包装|接口|电池|续航|方式|方法|季节|版型|风格|款式|类型|长度|宽度|高度|厚度|等级|工艺|标准|人群)期?"
    r"|.{0,10}(brand|model|material|fabric|colou?r|dimensions|weight|capacity|power|voltage|origin|warranty"
    r"|battery|ingredients|care|width|height|depth|length|size|fit|sleeve|lining|style|type|finish|volume)"
)


class Cell(NamedTuple):
    text: str
    origin: tuple[int, int]
    """The row and column where it begins, which the places of a merged cell share."""
    is_header: bool = False
    """Marked as one, or all in bold."""


Grid = Sequence[Sequence[Cell]]


def table_blocks(grid: Grid, caption: str = "") -> Iterator[Block]:
    rows = _trimmed(grid)
    titles = [caption] if caption else []
    while rows and _is_lone(rows[0], rows):
        titles.append(_texts(rows.pop(0))[0])
    if rows and (columns := FaqColumns.of_table([[cell.text for cell in row] for row in rows])):
        yield from map(Block, titles)
        yield from _questions_and_answers(rows[columns.has_header :], columns)
        return
    header: list[str] = []
    if rows and (width := _repeat_width(rows[0])):
        rows = [
            rows[0][:width],
            *(row[n : n + width] for n in range(0, len(rows[0]), width) for row in rows[1:]),
        ]
        rows = [row for row in rows if _texts(row)]
    if _holds_pairs(rows):
        rows = [pair for row in rows for pair in _pairs(row)]
    elif count := _header_rows(rows):
        header, rows = _names(rows[:count]), rows[count:]
    body = tuple(tuple(cell.text for cell in row) for row in rows if not _is_lone(row, rows))
    lines = [*(" ".join(title.split()) for title in titles), *_lines(rows, header)]
    if lines:
        yield Block("\n".join(lines), table=DocumentTable(tuple(titles), tuple(header), body))


def _trimmed(grid: Grid) -> list[Sequence[Cell]]:
    """A rectangle with no empty row or column."""
    used = sorted({column for row in grid for column, cell in enumerate(row) if cell.text})
    if len(used) > MAX_COLUMNS:
        raise UnreadableFile(f"a table in it has more than {MAX_COLUMNS} columns")
    return [
        [row[column] if column < len(row) else Cell("", (-1 - n, column)) for column in used]
        for n, row in enumerate(grid)
        if any(cell.text for cell in row)
    ]


def _texts(cells: Sequence[Cell]) -> list[str]:
    """Of the filled cells, a merged one counted once."""
    return list({cell.origin: cell.text for cell in cells if cell.text}.values())


def _is_lone(row: Sequence[Cell], rows: Grid) -> bool:
    """Whether the row is a title, a section's name or a note, and no part of the columns."""
    spans = len(row) > 1 and row[0].origin == row[1].origin
    return len(_texts(row)) == 1 and bool(row[0].text) and (spans or len(row) > 2 or row is rows[0])


def _questions_and_answers(rows: Grid, columns: FaqColumns) -> Iterator[Block]:
    for row in rows:
        for questions, answer in columns.entries([cell.text for cell in row]):
            if questions and answer and len(_texts(row)) > 1:
                yield from (Block(questions[0], QUESTION_LEVEL), Block(answer))


def _repeat_width(header: Sequence[Cell]) -> int:
    """The width of a narrow table that is set beside itself to save room, or 0."""
    names = [cell.text for cell in header]
    widths = (n for n in range(2, len(names) // 2 + 1) if names == names[:n] * (len(names) // n))
    return next((width for width in widths if len(set(names[:width])) == width), 0)


def _holds_pairs(rows: Grid) -> bool:
    """Whether labels and values take turns across each row, as in a specification."""
    full = [row for row in rows if not _is_lone(row, rows)]
    if not full or len(full[0]) < 4 or len(full[0]) % 2:
        return False
    pairs = [pair for row in full for pair in _pairs(row)]
    names = [name.text for name, _ in pairs]
    if all(name.is_header and not value.is_header for name, value in pairs):
        return True
    if all(name.endswith((":", "：")) for name in names):
        return True
    if len(set(names)) < len(names) or any(size(n) > _LONGEST_LABEL or _FIGURE.match(n) for n in names):
        return False
    opens_with_values = any(_FIGURE.match(cell.text) for cell in full[0][1::2]) and not full[0][1].is_header
    return opens_with_values or all(_names_properties(full[1:], column) for column in (0, 2))


def _pairs(row: Sequence[Cell]) -> list[Sequence[Cell]]:
    """A value may span the rest of its row."""
    pairs = [row[n : n + 2] for n in range(0, len(row), 2) if not n or row[n].origin != row[n - 1].origin]
    return [pair for pair in pairs if _texts(pair)]


def _names_properties(rows: Grid, column: int) -> bool:
    known = sum(bool(_PROPERTY.fullmatch(label(row[column].text))) for row in rows)
    return known > 0 and known >= len(rows) / 3


def _header_rows(rows: Grid) -> int:
    if len(rows) < 2 or not _has_header(rows):
        return 0
    count = 1
    while count < min(_MAX_HEADER_ROWS, len(rows) - 1) and _is_subheader(*rows[count - 1 : count + 2]):
        count += 1
    return count


def _has_header(rows: Grid) -> bool:
    first, *others = rows
    if len(first) != 2 or all(cell.is_header for cell in first if cell.text):
        return len(first) > 1
    # Two columns are names and values already, unless a word stands over a column of figures.
    over_figures = not _DIGIT.search(first[1].text) and all(_DIGIT.search(row[1].text) for row in others)
    return over_figures and len(others) > 1 and not _names_properties(others, 0)


def _is_subheader(above: Sequence[Cell], row: Sequence[Cell], below: Sequence[Cell]) -> bool:
    """Whether a row under a header is a header too: of parts of its columns, or of their units."""
    if len(_texts(row)) < 2:
        return False
    if all(cell.is_header for cell in row if cell.text):
        return True
    splits_a_cell = any(
        (above[n].origin == above[n - 1].origin or not above[n].text) and len(_texts(row[n - 1 : n + 1])) == 2
        for n in range(1, len(row))
    )
    continues = row[0].origin == above[0].origin or not row[0].text
    over_figures = not any(map(_DIGIT.search, _texts(row))) and any(map(_FIGURE.match, _texts(below)))
    return (splits_a_cell and (continues or over_figures or not above[0].text)) or (
        over_figures and not row[0].text
    )


def _names(header: Grid) -> list[str]:
    """Each column's headers from the top down. An empty one over a filled one continues from its left."""
    rows = [list(row) for row in header]
    for row in rows[:-1]:
        for n in range(1, len(row)):
            if not row[n].text and rows[-1][n].text and rows[-1][n - 1].text:
                row[n] = row[n - 1]
    return [
        " ".join(word for word in " ".join(_texts(column)).split() if word != "-")
        for column in zip(*rows, strict=True)
    ]


def _lines(rows: Grid, header: Sequence[str]) -> Iterator[str]:
    section = ""
    for row in rows:
        texts = [" ".join(text.split()) for text in _texts(row)]
        if _is_lone(row, rows):
            is_section = size(texts[0]) <= _LONGEST_LABEL and row is not rows[-1]
            section = f"{texts[0]} - " if is_section and row[0].origin == row[1].origin else ""
            yield from [] if section else texts
        elif not header:
            yield section + (
                f"{texts[0].rstrip(':： ')}: {texts[1]}" if len(texts) == 2 else "; ".join(texts)
            )
        elif texts != list(filter(None, header)):  # A long table repeats its header.
            named = {
                (name.rstrip(":： "), cell.origin): cell.text for name, cell in zip(header, row, strict=True)
            }
            parts = (f"{name}: {text}" if name else text for (name, _), text in named.items() if text)
            yield section + " ".join("; ".join(parts).split())
