"""Tables of questions and answers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice

from huoji.files import UnreadableFile
from huoji.files.dates import parse_moment
from huoji.files.rows import Row
from huoji.files.tables import MAX_ROWS_ABOVE_HEADER, label
from huoji.knowledge_base.passages import Passage, SkippedRow, SkipReason
from huoji.knowledge_base.readers.faq_columns import FaqColumns
from huoji.knowledge_base.readers.html import blocks_in
from huoji.knowledge_base.readers.markers import says_internal

_OFF = re.compile(r"否|no?|false|0|off")
_NEVER = re.compile(r"(永久|长期)(有效)?|无|不限|never|none|n/a|[-—/]+", re.IGNORECASE)
_RETIRED = re.compile(
    r"(活动)?已?(结束|过期|失效|作废|停用|禁用|下线|废弃)了?|未启用|草稿|ended|expired|obsolete|disabled|inactive"
    r"|draft|archived"
)
_HTML = re.compile(r"</(p|div|li|a)>|<br ?/?>", re.IGNORECASE)


@dataclass(frozen=True)
class FaqRow:
    sheet: str
    line: int
    columns: FaqColumns
    questions: Sequence[str]
    answer: str
    category: tuple[str, ...]
    expires: date | None


@dataclass(frozen=True)
class FaqSheet:
    name: str
    columns: FaqColumns
    header: Row | None
    rows: Sequence[Row]

    @classmethod
    def find(cls, name: str, rows: Iterable[Row]) -> "FaqSheet | None":
        filled = [row for row in rows if any(row.cells)]
        for n, row in enumerate(islice(filled, MAX_ROWS_ABOVE_HEADER + 1)):
            if columns := FaqColumns.of_header(row.cells):
                return cls(name, columns, row, [each for each in filled[n + 1 :] if each.cells != row.cells])
        wide = [row for row in filled if sum(map(bool, row.cells)) > 1]
        if not wide or not (columns := FaqColumns.of_table([row.cells for row in wide])):
            return None
        rest = filled[filled.index(wide[0]) + columns.has_header :]
        return cls(name, columns, wide[0] if columns.has_header else None, rest)

    def read(self, *, internal: bool) -> Iterator[FaqRow | SkippedRow]:
        if self.columns.columns("marker"):
            raise UnreadableFile(
                "a column cannot be marked internal or with a start: "
                "move those rows to a file in a folder named internal, or to a notice"
            )
        section, is_secret = "", False
        for row in self.rows:
            texts = list(filter(None, row.cells))
            if len(texts) == 1 and not self.columns.texts(row.cells, "answer"):
                if row.spanned or says_internal(texts[0]) or not self.columns.texts(row.cells, "question"):
                    if not texts[0].isdigit():  # A row number, filled in ahead.
                        section, is_secret = texts[0], says_internal(texts[0])
                    continue
                section = ""  # Perhaps another section's name, perhaps a question with no answer.
            category = tuple(self.columns.texts(row.cells, "category") or filter(None, [section]))
            for_staff = not internal and (is_secret or any(map(says_internal, category)))
            yield from self._read_row(row, category, "internal" if for_staff else self._fault(row))

    def _read_row(
        self, row: Row, category: tuple[str, ...], reason: SkipReason | None
    ) -> Iterator[FaqRow | SkippedRow]:
        try:
            days = (text for text in self.columns.texts(row.cells, "expires") if not _NEVER.fullmatch(text))
            expires = next((parse_moment(text).date() for text in days), None)
        except ValueError:
            expires, reason = None, reason or "bad_date"
        for side, (questions, answer) in zip(
            self.columns.sides, self.columns.entries(row.cells), strict=True
        ):
            if questions and answer and not reason:
                yield FaqRow(self.name, row.line, side, questions, _plain(answer), category, expires)
            elif questions or answer:
                why = reason or ("no_answer" if questions else "no_question")
                yield SkippedRow(self.name, row.line, (questions[0] if questions else answer)[:60], why)

    def _fault(self, row: Row) -> SkipReason | None:
        if not self.name and any(row.cells[len(self.columns.roles) :]):
            return "extra_cells"
        switches = [label(text) for text in self.columns.texts(row.cells, "enabled")]
        notes = [label(text) for text in self.columns.texts(row.cells, "note")]
        is_off = any(map(_OFF.fullmatch, switches)) or any(map(_RETIRED.fullmatch, switches + notes))
        return "retired" if is_off else None


def faq_passages(rows: Iterable[FaqRow]) -> list[Passage]:
    """One passage for each distinct answer, with every question that leads to it."""
    entries: dict[tuple[str, date | None], list[FaqRow]] = {}
    for row in rows:
        entries.setdefault((row.answer, row.expires), []).append(row)
    return [
        Passage(
            answer,
            same[0].category,
            phrasings=tuple(dict.fromkeys(question for row in same for question in row.questions)),
            expires=expires,
        )
        for (answer, expires), same in entries.items()
    ]


def _plain(answer: str) -> str:
    """Help desks export their answers as HTML."""
    return "\n".join(block.text for block in blocks_in(answer)) if _HTML.search(answer) else answer
