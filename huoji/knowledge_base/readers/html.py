"""HTML as plain, readable text: lists keep their lines, rows their headers, and links their addresses."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from bs4 import BeautifulSoup
from bs4.element import NavigableString, PageElement, PreformattedString, Tag

from huoji.files import UnreadableFile
from huoji.knowledge_base.readers.lines import TYPED_HEADING, blocks_of
from huoji.knowledge_base.readers.splitting import Block, size

MAX_COLUMNS = 100
_BOLD_HEADING_SIZE = 60
_LEVELS = {f"h{level}": level for level in range(1, 7)} | {"summary": TYPED_HEADING, "dt": TYPED_HEADING}
# Struck-out text would read as if it still held.
_UNREAD = {
    "title",
    "script",
    "style",
    "template",
    "noscript",
    "nav",
    "svg",
    "select",
    "iframe",
    "s",
    "del",
    "strike",
}
_INLINE = {
    *("a", "abbr", "b", "br", "cite", "code", "em", "font", "i", "img", "ins", "kbd", "label", "mark", "q"),
    *("small", "span", "strong", "sub", "sup", "time", "u", "wbr"),
}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def blocks_in(html: str) -> list[Block]:
    try:
        return list(_blocks(BeautifulSoup(html.encode(), "lxml", from_encoding="utf-8")))
    except RecursionError as error:
        raise UnreadableFile("its elements are nested too deeply") from error


def _children(tag: Tag) -> Iterator[PageElement]:
    for child in tag.children:
        if isinstance(child, Tag):
            hidden = child.has_attr("hidden") or _HIDING_STYLE.search(str(child.get("style", "")))
            if not hidden and child.name not in _UNREAD:
                yield child
        elif not isinstance(child, PreformattedString):  # comments and declarations
            yield child


def _blocks(parent: Tag) -> Iterator[Block]:
    run: list[PageElement] = []
    for child in _children(parent):
        if isinstance(child, Tag) and child.name not in _INLINE:
            yield from _paragraph(run)
            yield from (block for block in _element(child) if block.text)
            run = []
        else:
            run.append(child)
    yield from _paragraph(run)


def _element(tag: Tag) -> Iterable[Block]:
    if tag.name in _LEVELS and not tag.find(["dd", "p"]):
        return [Block(_one_line(tag), _LEVELS[tag.name])]
    if tag.name in ("ul", "ol"):
        return [Block("\n".join(_list_lines(tag)))]
    if tag.name == "pre":
        return [Block(tag.get_text().strip())]
    # A table that holds headings or tables only lays the page out.
    if tag.name == "table" and not tag.find(["table", *_LEVELS]):
        return [Block("\n".join(_table_lines(tag)))]
    return _blocks(tag)


def _paragraph(run: list[PageElement]) -> Iterable[Block]:
    text = re.sub(" +", " ", "".join(map(_text, run))).strip()
    filled = [node for node in run if node.get_text().strip()]
    is_bold = all(isinstance(node, Tag) and node.name in ("b", "strong") for node in filled)
    blocks = list(blocks_of(text.split("\n")))
    if is_bold and len(blocks) == 1 and size(text) <= _BOLD_HEADING_SIZE and text[-1] not in ".。!！":
        return [Block(blocks[0].text, blocks[0].level or TYPED_HEADING)]
    return blocks


def _text(node: PageElement) -> str:
    if isinstance(node, NavigableString):
        return re.sub(r"\s+", " ", node)
    assert isinstance(node, Tag)
    text = "".join(map(_text, _children(node)))
    if node.name == "sup" and text[:1].isdigit():
        return f"^{text}"  # or a footnote's 1 would make ¥99 into ¥991
    if node.name == "a":
        address = str(node.get("href", "")).removeprefix("mailto:").removeprefix("tel:")
        leads_out = re.match("https?://|mailto:|tel:", str(node.get("href", "")))
        if leads_out and text.strip() and unquote(address) not in unquote(text):
            return f"{text} ({address})"
    return text if node.name in _INLINE and node.name != "br" else f"\n{text}\n"


def _one_line(tag: Tag) -> str:
    return " ".join(_text(tag).split())


def _list_lines(tag: Tag) -> Iterator[str]:
    start = str(tag.get("start", ""))
    items = (child for child in _children(tag) if isinstance(child, Tag))
    for number, item in enumerate(items, int(start) if re.fullmatch("[0-9]{1,9}", start) else 1):
        if text := "\n".join(block.text for block in _element(item)):
            marker = f"{number}. " if tag.name == "ol" else "- "
            yield marker + text.replace("\n", "\n  ")


def _table_lines(table: Tag) -> Iterator[str]:
    if table.caption:
        yield _one_line(table.caption)
    rows = list(_rows(table))
    grid = list(_grid(rows))
    while len(grid) > 1 and len(grid[0]) > 1 and len(set(grid[0])) == 1:  # a title across all columns
        yield grid.pop(0)[0]
    # Two columns with no header row are names and values already.
    has_header = len(grid) > 1 and (len(grid[0]) > 2 or (rows[0].th is not None and rows[0].td is None))
    header = grid.pop(0) if has_header else []
    for cells in grid:
        names = header + [""] * len(cells)
        parts = [
            f"{name}: {cell}" if name else cell for name, cell in zip(names, cells, strict=False) if cell
        ]
        yield ("; " if header or len(parts) > 2 else ": ").join(parts)


def _rows(parent: Tag) -> Iterator[Tag]:
    for child in _children(parent):
        if isinstance(child, Tag):
            yield from [child] if child.name == "tr" else _rows(child)


def _grid(rows: list[Tag]) -> Iterator[list[str]]:
    """The cells' text, with a merged cell repeated in every place that it covers."""
    reaching: dict[int, tuple[str, int]] = {}
    for index, row in enumerate(rows):
        texts = {column: text for column, (text, end) in reaching.items() if end > index}
        column = 0
        for cell in (child for child in _children(row) if isinstance(child, Tag)):
            text = _one_line(cell)
            for _ in range(_span(cell, "colspan")):
                while column in texts:
                    column += 1
                if column >= MAX_COLUMNS:
                    raise UnreadableFile(f"a table in it has more than {MAX_COLUMNS} columns")
                texts[column] = text
                reaching[column] = (text, index + _span(cell, "rowspan"))
        yield [texts.get(column, "") for column in range(max(texts, default=-1) + 1)]


def _span(cell: Tag, attribute: str) -> int:
    value = str(cell.get(attribute, ""))
    return int(value) if re.fullmatch("[1-9][0-9]?", value) else 1
