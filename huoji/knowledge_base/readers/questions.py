"""Finds the questions in a document, however they are set, and makes each the heading of its answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from huoji.files.tables import label
from huoji.knowledge_base.readers.blocks import QUESTION_LEVEL, TYPED_HEADING, Block, size

_LONGEST_QUESTION, _LONGEST_BARE_QUESTION, _LONGEST_CATEGORY = 200, 70, 30
_MARKER = re.compile(r"\s*(?:[-•·●▪*] |[（(]?(?P<number>\d{1,3})(?:[)）、]|[.．](?!\d)) *)")
_ASKS = re.compile(
    r"[【\[]?(?:Q|Question|问题?|問題?) *[\d一二三四五六七八九十]* *[:：.、】\]]", re.IGNORECASE
)
_ANSWERS = re.compile(r"[【\[]?(?:A|Answer|答案?|回答|回复) *\d* *[:：】\]]", re.IGNORECASE)
_ASKS_AND_ANSWERS = re.compile(rf"({_ASKS.pattern}.+?[\s?？。])\s*({_ANSWERS.pattern}.+)", re.IGNORECASE)
_QUESTION_MARK = re.compile(r"[?？][?？!！]*[^\w.。]{0,4}$")  # An accordion's + or ▼ may follow.
_LEADING_QUESTION = re.compile(r"([^?？。!！]+?(?:？|\?(?=\s|[\u4e00-\u9fff])))\s*(\w.*)")
_BARE_QUESTION = re.compile(
    r"(?:how|what|when|where|which|who|why|can|could|does|is|are|will|do (?:i|you|we|they))\b[^.,;:!]+"
    r"|[^。，；：！,;:!]*(?:[吗嗎]|(?:怎[么麼样]|如何|什[么麼]|多[久少长大]|几天|哪|是否|能否|可否|(\w)[不没]\1)"
    r"[^。，；：！,;:!都也]*)",
    re.IGNORECASE,
)
_CATEGORY = re.compile(r"[^\W\d_]+(?:[ &/]+[^\W\d_]+)*")


def is_question(text: str) -> bool:
    """Whether the text asks something, with or without a question mark."""
    return _is_marked_question(text) or _is_bare_question(text)


def _is_marked_question(text: str) -> bool:
    if size(text) > _LONGEST_QUESTION or _ANSWERS.match(text):
        return False
    if _ASKS.match(text):
        return not _ASKS_AND_ANSWERS.fullmatch(text)
    return bool(_QUESTION_MARK.search(text)) and not re.search(r"[?？].*[。.!！]", text)


def _is_bare_question(text: str) -> bool:
    return size(text) <= _LONGEST_BARE_QUESTION and bool(
        _BARE_QUESTION.fullmatch(_unmarked(text).strip("【】"))
    )


def _unmarked(text: str) -> str:
    return text[marker.end() :] if (marker := _MARKER.match(text)) else text.strip()


@dataclass(frozen=True)
class _Line:
    text: str
    block: Block
    index: int
    """Of its block."""

    @property
    def is_prose(self) -> bool:
        return not self.block.level and not self.block.table


def with_questions_as_headings(blocks: Sequence[Block]) -> list[Block]:
    lines = [
        _Line(text, block, index)
        for index, block in enumerate(blocks)
        for text in ([block.text] if block.level or block.table else block.text.split("\n"))
    ]
    marked = list(_marked(_without_contents_list(lines)))
    result = []
    for (index, level), run in groupby(marked, key=lambda each: (each[0].index, each[1])):
        texts = [line.text for line, _ in run]
        if level:
            result += [replace(blocks[index], text=text, level=level) for text in texts]
        else:
            indent = len(texts[0]) - len(texts[0].lstrip())
            text = "\n".join(text.removeprefix(" " * indent) for text in texts)
            result.append(replace(blocks[index], text=text, level=0))
    return _without_unanswered(result)


def _without_contents_list(lines: Sequence[_Line]) -> list[_Line]:
    """Drops a run of questions that are all asked again further down."""
    last_asked = {label(_unmarked(line.text)): n for n, line in enumerate(lines) if is_question(line.text)}
    recurs = [last_asked.get(label(_unmarked(line.text)), 0) > n for n, line in enumerate(lines)]
    return [
        line for n, line in enumerate(lines) if not (recurs[n] and sum(recurs[max(n - 1, 0) : n + 2]) > 1)
    ]


def _marked(lines: Sequence[_Line]) -> Iterator[tuple[_Line, int]]:
    """Each line with its level as a heading, or 0."""
    # One question in a policy is rhetorical. Several make a page of questions and answers.
    is_faq = sum(bool(is_question(line.text) or _split(line.text)) for line in lines) > 1
    awaits_answer = False
    for n, line in enumerate(lines):
        before, after = lines[max(n - 1, 0) : n], lines[n + 1 : n + 2]
        text, level = line.text.strip(), line.block.level
        may_ask = line.is_prose and not any(_is_step_beside(line, other) for other in (*before, *after))
        if level and is_question(text):
            level = level if level < TYPED_HEADING else QUESTION_LEVEL
        elif level and awaits_answer and (level >= TYPED_HEADING or all(o.block.level for o in after)):
            level = 0  # An answer set in bold or in large type.
        elif may_ask and (parts := _split(text)) and (_ASKS.match(text) or (is_faq and not awaits_answer)):
            yield replace(line, text=_unmarked(parts[0])), QUESTION_LEVEL
            line = replace(line, text=parts[1])
        elif may_ask and (
            _is_marked_question(text) or (is_faq and after and not awaits_answer and _is_bare_question(text))
        ):
            line, level = replace(line, text=_unmarked(text)), QUESTION_LEVEL
        elif is_faq and not awaits_answer and _is_category(line, before, after):
            level = QUESTION_LEVEL - 1
        awaits_answer = bool(level) and is_question(line.text)
        yield line, level


def _split(text: str) -> tuple[str, str] | None:
    """A question and its answer that share a line."""
    match = _ASKS_AND_ANSWERS.fullmatch(text) or _LEADING_QUESTION.fullmatch(text)
    if not match or size(match[1]) > _LONGEST_QUESTION or _ANSWERS.match(text) or is_question(match[2]):
        return None
    return match[1].strip(), match[2]


def _is_step_beside(line: _Line, other: _Line) -> bool:
    """Whether two lines are items of one checklist or set of steps, in which a question is only a step."""
    one, two = _MARKER.match(line.text), _MARKER.match(other.text)
    if not one or not two or _ASKS.match(_unmarked(line.text)):
        return False
    if re.sub(r"\d+", "", one[0]) != re.sub(r"\d+", "", two[0]):
        return False
    adjacent = not one["number"] or abs(int(one["number"]) - int(two["number"])) == 1
    return adjacent and not (_split(line.text) and _split(other.text))


def _is_category(line: _Line, before: Sequence[_Line], after: Sequence[_Line]) -> bool:
    """A word or two, such as Delivery, between the full stop of one answer and the next question."""
    return (
        line.is_prose
        and size(line.text) <= _LONGEST_CATEGORY
        and bool(_CATEGORY.fullmatch(line.text))
        and all(each.block.level or each.text.endswith(tuple(".。!！")) for each in before)
        and any(_is_marked_question(each.text) and not 0 < each.block.level < TYPED_HEADING for each in after)
    )


def _without_unanswered(blocks: Sequence[Block]) -> list[Block]:
    """A heading with nothing under it is kept as a statement, which a question is not."""
    kept: list[Block] = []
    for block in reversed(blocks):
        is_empty = block.level and (not kept or 0 < kept[-1].level <= block.level)
        if not (is_empty and (block.level == QUESTION_LEVEL or _is_marked_question(block.text))):
            kept.append(block)
    return kept[::-1]
