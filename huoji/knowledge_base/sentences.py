"""A passage cut into the units that can be quoted: sentences, list items and table rows."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

_ITEM = re.compile(r"\s*(?:[-*+•]\s|\d+[.)]\s|\d+、|[(（][\d一二三四五六七八九十]+[)）])")
_RULE = re.compile(r"[\s|:-]+")
_END = re.compile(r"""[。！？][。！？”’」』）]*|(?<![A-Z])(?<!\be\.g)(?<!\bi\.e)[.!?]["”)]?\s+(?=[^a-z\d])""")


@dataclass(frozen=True)
class Sentence:
    text: str
    line: int
    kind: Literal["prose", "item", "row"] = "prose"


def split_sentences(text: str) -> list[Sentence]:
    found = []
    for number, line in enumerate(text.splitlines()):
        if not line or _RULE.fullmatch(line):
            continue
        if line.lstrip().startswith("|"):
            found.append(Sentence(line, number, "row"))
        elif _ITEM.match(line):
            found.append(Sentence(line, number, "item"))
        else:
            cuts = [0, *(end.end() for end in _END.finditer(line)), len(line)]
            pieces = (line[start:end] for start, end in pairwise(cuts))
            found += [Sentence(piece, number) for piece in pieces if piece.strip()]
    return found


def unlisted(line: str) -> str:
    """An item without its bullet or number."""
    return line[marker.end() if (marker := _ITEM.match(line)) else 0 :].strip()
