"""HTML as plain, readable text: lists keep their lines, rows their headers, and links their addresses."""

import re
from collections.abc import Iterable, Iterator

from bs4 import BeautifulSoup
from bs4.element import NavigableString, PageElement, Tag

from huoji.files import UnreadableFile
from huoji.files.links import with_address
from huoji.knowledge_base.readers.blocks import TYPED_HEADING, Block, size
from huoji.knowledge_base.readers.grids import MAX_COLUMNS, Cell, table_blocks
from huoji.knowledge_base.readers.lines import blocks_of
from huoji.knowledge_base.readers.numbering import numeral
from huoji.knowledge_base.readers.questions import is_question
from huoji.knowledge_base.readers.visibility import attribute, is_icon, is_label, readable_part

_BOLD_HEADING_SIZE = 60
_LEVELS = {f"h{level}": level for level in range(1, 7)} | {"summary": TYPED_HEADING, "dt": TYPED_HEADING}
_INLINE = {
    *("a", "abbr", "b", "br", "button", "cite", "code", "em", "font", "i", "img", "input", "ins", "kbd"),
    *("label", "mark", "q", "small", "span", "strong", "sub", "sup", "svg", "time", "u", "wbr"),
}
_STRUCTURE = ["p", "ul", "ol", "table", *_LEVELS]
_BOLD_STYLE = re.compile(r"font-weight\s*:\s*(bold|[6-9]00)", re.IGNORECASE)
_LIST_TYPES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_YES_OR_NO = re.compile(
    r"yes|no|(not )?(included|available|supported)|是|否|有|无|不?支持|[^\w\s]{1,2}", re.I
)
_FILE_NAME = re.compile(r".*\.(png|jpe?g|gif|svg|webp)|(image|picture|图片|图像) ?\d*", re.IGNORECASE)
_ORNAMENT = re.compile(r"[-+−–›»>▼▾▲▶]|[QA问答][.:：]?")  # An accordion's sign, or a badge beside its text.
_TICK = re.compile(r"(?<![a-z])(check(mark)?|tick|done)(?![a-z])")
_CROSS = re.compile(r"(?<![a-z])(times|xmark|cross|close)(?![a-z])")


def blocks_in(html: str) -> list[Block]:
    try:
        return list(_blocks(readable_part(BeautifulSoup(html.encode(), "lxml", from_encoding="utf-8"))))
    except RecursionError as error:
        raise UnreadableFile("its elements are nested too deeply") from error


def _tags(parent: Tag) -> Iterator[Tag]:
    return (child for child in parent.children if isinstance(child, Tag))


def _blocks(parent: Tag) -> Iterator[Block]:
    run: list[PageElement] = []
    for child in parent.children:
        if isinstance(child, Tag) and (
            child.name not in _INLINE or is_label(child) or child.find(_STRUCTURE)
        ):
            yield from _paragraph(run)
            yield from (block for block in _element(child) if block.text)
            run = []
        else:
            run.append(child)
    yield from _paragraph(run)


def _element(tag: Tag) -> Iterable[Block]:
    if tag.name in _LEVELS and not tag.find(["dd", "p"]):
        return [Block(_one_line(tag), _LEVELS[tag.name])]
    if is_label(tag) and not tag.find(list(_LEVELS)):
        return [Block(_one_line(tag), TYPED_HEADING)]
    if tag.name in ("ul", "ol"):
        return _list(tag)
    if tag.name == "pre":
        return [Block(tag.get_text().strip())]
    # A table that holds headings or tables only lays the page out, and so does one of a single column.
    if tag.name == "table" and not tag.find(["table", "h1", "h2"]):
        grid = list(_grid(tag))
        if any(len(row) > 1 for row in grid):
            return table_blocks(grid, _one_line(tag.caption) if tag.caption else "")
    return _blocks(tag)


def _paragraph(run: list[PageElement]) -> Iterable[Block]:
    text = re.sub(" +", " ", "".join(map(_text, run))).strip()
    filled = [node for node in run if node.get_text().strip()]
    if not text or _ORNAMENT.fullmatch(text):
        return []
    if all(getattr(node, "name", "") == "button" for node in filled) and not is_question(text):
        return []
    lead = _one_line(filled[0]) if len(filled) > 1 and isinstance(filled[0], Tag) else ""
    if lead.endswith(("?", "？")) and text.startswith(lead):
        text = f"{lead}\n{text.removeprefix(lead)}"
    blocks = list(blocks_of(text.split("\n")))
    is_short = len(blocks) == 1 and size(text) <= _BOLD_HEADING_SIZE and text[-1] not in ".。!！"
    if is_short and all(map(_is_bold, filled)):
        return [Block(blocks[0].text, blocks[0].level or TYPED_HEADING)]
    return blocks


def _is_bold(node: PageElement) -> bool:
    if not isinstance(node, Tag):
        return False
    if node.name in ("b", "strong", "th") or _BOLD_STYLE.search(attribute(node, "style")):
        return True
    filled = [child for child in node.children if child.get_text().strip()]
    return bool(filled) and all(map(_is_bold, filled))


def _text(node: PageElement) -> str:
    if isinstance(node, NavigableString):
        return re.sub(r"\s+", " ", node)
    assert isinstance(node, Tag)
    if is_icon(node):
        return f" {name} " if _YES_OR_NO.fullmatch(name := _picture_name(node)) else ""
    text = "".join(map(_text, node.children))
    if node.name == "sup" and text[:1].isdigit():
        return f"^{text}"  # or a footnote's 1 would make ¥99 into ¥991
    if node.name == "a":
        return with_address(text, attribute(node, "href"))
    return text if node.name in _INLINE and node.name != "br" else f"\n{text}\n"


def _one_line(node: PageElement) -> str:
    return " ".join(_text(node).split())


def _picture_name(tag: Tag) -> str:
    names = (attribute(tag, "alt"), attribute(tag, "aria-label"), attribute(tag, "title"))
    name = next(filter(None, (*names, tag.title.get_text() if tag.title else "")), "").strip()
    return "" if _FILE_NAME.fullmatch(name) else name


def _list(tag: Tag) -> Iterable[Block]:
    items = [(item, list(_element(item))) for item in _tags(tag)]
    # An accordion is often a list of questions, each with its answer.
    if any(len(blocks) > 1 and blocks[0].level and is_question(blocks[0].text) for _, blocks in items):
        return [block for _, blocks in items for block in blocks]
    lines, number = [], _integer(tag, "start", 1) - 1
    for item, blocks in items:
        number = _integer(item, "value", number + (item.name == "li"))
        if text := "\n".join(block.text for block in blocks):
            marker = (
                f"{numeral(number, _LIST_TYPES.get(attribute(tag, 'type'), ''))}."
                if tag.name == "ol"
                else "-"
            )
            lines.append(f"{marker if item.name == 'li' else ' '} " + text.replace("\n", "\n  "))
    return [Block("\n".join(lines))]


def _integer(tag: Tag, name: str, default: int) -> int:
    value = attribute(tag, name).strip()
    return int(value) if re.fullmatch("[0-9]{1,9}", value) else default


def _rows(parent: Tag) -> Iterator[Tag]:
    for child in _tags(parent):
        yield from [child] if child.name == "tr" else _rows(child)


def _grid(table: Tag) -> Iterator[list[Cell]]:
    """A merged cell is repeated in every place that it covers."""
    reaching: dict[int, tuple[Cell, int]] = {}
    for index, row in enumerate(_rows(table)):
        cells = {column: cell for column, (cell, end) in reaching.items() if end > index}
        column = 0
        for n, tag in enumerate(_tags(row)):
            in_head = row.parent is not None and row.parent.name == "thead"
            cell = Cell(_cell_text(tag), (index, n), in_head or _is_bold(tag))
            span = _integer(tag, "colspan", 1)
            for _ in range(span if 0 < span < MAX_COLUMNS else 1):
                while column in cells:
                    column += 1
                if column >= MAX_COLUMNS:
                    raise UnreadableFile(f"a table in it has more than {MAX_COLUMNS} columns")
                cells[column] = cell
                reaching[column] = (cell, index + _integer(tag, "rowspan", 1))
        yield [cells.get(n, Cell("", (index, -1 - n))) for n in range(max(cells, default=-1) + 1)]


def _cell_text(cell: Tag) -> str:
    """A cell with only a picture in it, such as a tick, reads as the picture's name."""
    if text := "\n".join(filter(None, (" ".join(line.split()) for line in _text(cell).splitlines()))):
        return text
    for icon in filter(is_icon, cell.find_all(True)):
        hints = f"{attribute(icon, 'class')} {attribute(icon, 'src')[-40:]} {icon.get_text()}".casefold()
        if name := _picture_name(icon) or (
            "✓" if _TICK.search(hints) else "✗" if _CROSS.search(hints) else ""
        ):
            return name
    return ""
