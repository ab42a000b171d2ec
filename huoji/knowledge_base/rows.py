"""A table's rows as a customer reads them. Readers store each as a line: `Zone: North; Fee: $5`."""

import re
from collections import Counter
from collections.abc import Sequence

from huoji.knowledge_base.lexicon import Lexicon
from huoji.knowledge_base.standard.cues import names_in
from huoji.text.normalizing import words

_CELL = re.compile(r"([^:;]{1,40}): (.+)")
_NEEDS_ITS_HEADER = re.compile(r"[A-Z]{1,4}|[\d\W]+[A-Za-z]{0,3}")

_Row = list[tuple[str, str]]


def rows_among(lines: Sequence[str]) -> dict[int, _Row]:
    """By line. A row has several named cells, and begins with the same name as another."""
    cells = {n: [*map(_CELL.fullmatch, line.split("; "))] for n, line in enumerate(lines)}
    rows = {n: [(it[1], it[2]) for it in each if it] for n, each in cells.items() if each[1:] and all(each)}
    firsts = Counter(row[0][0] for row in rows.values())
    return {n: row for n, row in rows.items() if firsts[row[0][0]] > 1}


def rows_asked_for(lexicon: Lexicon, question: str, rows: dict[int, _Row]) -> set[int]:
    """Those that the question names by their first cell, or by a city in the place that this names."""
    asked = {word for word in words(question) if len(word) > 1 or word.isascii()}
    names = {n: set(words(row[0][1])) for n, row in rows.items()}
    shared, places = set.intersection(*names.values()) if names else set(), names_in(question)
    return {
        n
        for n, name in names.items()
        if ((name - shared) & asked and lexicon.terms(" ".join(name & asked)))
        or (places and places & names_in(rows[n][0][1]))
    }


def worded(row: _Row) -> str:
    """What the row is about, and then what it says of that."""
    (header, subject), *rest = row
    colon, comma = (": ", ", ") if "".join(name for name, _ in row).isascii() else ("：", "，")
    if _NEEDS_ITS_HEADER.fullmatch(subject):
        subject = f"{header} {subject}"
    said = (f"{name.lower() if name.istitle() else name} {value}" for name, value in rest)
    return f"- {subject}{colon}{comma.join(said)}"
