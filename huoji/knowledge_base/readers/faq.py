"""Tables of questions and answers."""

import re
from collections.abc import Iterator, Sequence

from huoji.files import UnreadableFile
from huoji.files.tables import Table, read_tables
from huoji.knowledge_base.passages import Passage

_QUESTION = re.compile(r"(q|questions?|(常见|标准|客户|买家)?(问题|問題)|标准问|提问|问|問)(必填)?")
_OTHER_WORDINGS = re.compile(
    r"(similarquestions?|phrasings?|(相似|扩展)问[题法]?|问法|questions?|问题)\d*(选填)?"
)
_ANSWER = re.compile(r"(a|answers?|reply|response|(标准)?(答案|回答|回复|答复|回覆)|答)(内容|必填)?")
_CATEGORY = re.compile(r"category|topic|分类|分類|类别")
_MARKER = re.compile(r"internal|(是否)?[内內]部|expires|starts")


def read_faq(data: bytes) -> list[Passage]:
    """One passage for each distinct answer, with every question that leads to it."""
    tables = read_tables(data, lambda header: bool(_columns(header, _QUESTION) and _columns(header, _ANSWER)))
    if not tables:
        raise UnreadableFile("a table needs the headers question and answer, or 问题 and 答案")
    phrasings: dict[str, list[str]] = {}
    headings: dict[str, tuple[str, ...]] = {}
    for table in tables:
        for questions, answer, category in _entries(table):
            phrasings.setdefault(answer, []).extend(questions)
            headings.setdefault(answer, category)
    return [
        Passage(answer, headings[answer], phrasings=tuple(dict.fromkeys(questions)))
        for answer, questions in phrasings.items()
    ]


def _entries(table: Table) -> Iterator[tuple[list[str], str, tuple[str, ...]]]:
    if any(_MARKER.fullmatch(name) for name in (*table.header, table.sheet.casefold())):
        raise UnreadableFile(
            "a column or sheet cannot be marked internal or dated: "
            "move those rows to a file in a folder named internal, or to a notice"
        )
    asked = _columns(table.header, _QUESTION)
    reworded = _columns(table.header, _OTHER_WORDINGS)
    answered = _columns(table.header, _ANSWER)
    categories = _columns(table.header, _CATEGORY)
    if len(answered) > 1:
        raise UnreadableFile("it has more than one column of answers: keep one")
    for row in table.rows:
        if not table.sheet and any(row.cells[len(table.header) :]):
            raise UnreadableFile(f"{table.place(row)}: more cells than headers: put quotes around the answer")
        lines = (line.strip() for column in asked + reworded for line in row.cell(column).splitlines())
        questions, answer = [line for line in lines if line], row.cell(answered[0])
        if questions and answer:
            yield questions, answer, tuple(filter(None, map(row.cell, categories)))
        elif questions or answer:
            raise UnreadableFile(f"{table.place(row)}: the {'question' if answer else 'answer'} is empty")


def _columns(header: Sequence[str], names: re.Pattern[str]) -> list[int]:
    return [column for column, name in enumerate(header) if names.fullmatch(name)]
