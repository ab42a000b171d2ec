"""Structure in text that has no markup for it: typed headings, and lines broken by the margin."""

import itertools
import re
from collections.abc import Iterable, Iterator

from huoji.knowledge_base.readers.blocks import TYPED_HEADING, Block, size

_NUMERAL = "[一二三四五六七八九十百]+"
_TITLE = r"[^。，；：,;:]{1,20}"
_CAPITALS = r"(?=.*[A-Z]{4})[A-Z][A-Z &/,'-]{3,40}:?"
_HEADINGS = (
    re.compile(rf"第{_NUMERAL}[章编] *{_TITLE}"),
    re.compile(rf"第{_NUMERAL}节 *{_TITLE}|{_NUMERAL}、{_TITLE}|【{_TITLE}】|{_CAPITALS}"),
    re.compile(rf"[（(]{_NUMERAL}[）)]{_TITLE}"),
)
_ITEM = re.compile(rf"[-•·●▪*] |\d+[.)] |\d+、|[（(](\d+|{_NUMERAL})[）)]|第{_NUMERAL}条|.{{1,12}}[:：]")
FULL_LINE = 60
"""The size from which a line may have been broken by the margin."""


def blocks_of(lines: Iterable[str], page: int | None = None, full_line: float = FULL_LINE) -> Iterator[Block]:
    paragraph: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        levels = (level for level, form in enumerate(_HEADINGS, TYPED_HEADING) if form.fullmatch(line))
        if level := next(levels, 0):
            if paragraph:
                yield Block(unwrap(paragraph, full_line), page=page)
            paragraph = []
            yield Block(line, level, page)
        else:
            paragraph.append(line)
    if paragraph:
        yield Block(unwrap(paragraph, full_line), page=page)


def unwrap(lines: list[str], full_line: float = FULL_LINE) -> str:
    """Joins the lines that break in mid-sentence, and keeps the other breaks."""
    parts = lines[:1]
    for before, line in itertools.pairwise(lines):
        runs_on = size(before) >= full_line or line[0].islower() or before[-1] in ",，、"
        asks = line[-1] in "?？" and not line[0].islower() and before[-1] not in ",，、"
        if not runs_on or asks or before[-1] in ".!?:。！？：；" or _ITEM.match(line):
            parts.append("\n")
        elif size(before[-1] + line[0]) == 2:
            parts.append(" ")
        parts.append(line)
    return "".join(parts)
