"""Where grammar allows a message to be cut."""

import re
from dataclasses import dataclass
from enum import IntEnum

_QUESTION_WORD = r"what|whats|where|when|how|which|who|why|can|could|do|does|is|are|will|would|may"
_ALSO = "|".join(
    [
        r"另外(?![一的那两兩几幾个個])|此外|[顺順]便|[再还還]想?(?=[问問])",
        # These are connectives only at the start of a clause: 这个还有货吗 has none.
        r"(?<=[\W吗嗎呢了啊呀])(?:[还還]有(?![货貨吗嗎么没沒多几幾两兩三四五半\d])(?:就是)?|然[后後]|以及|[对對]了)",
        r"\b(?:and also|by the way|btw|one more thing|another question)\b|(?<=[,.;?!] )(?:also|plus)\b",
        rf"\balso(?= (?:{_QUESTION_WORD})\b)",
    ]
)
_AND = rf"和(?=你[们們]的)|\band(?= (?:{_QUESTION_WORD}|your|please|tell me|i (?:also )?(?:want|need))\b)"
_PAUSE = r"[，。；？！;?!\n]|[,.](?!\w)|(?<=[\u4e00-\u9fff])(?<![改换寄送][成为到])[, ](?=[\u4e00-\u9fff])"
_JOINT = re.compile(rf"(?P<ALSO>{_ALSO})|(?P<AND>{_AND})|(?P<PAUSE>{_PAUSE})", re.IGNORECASE)
_QUESTION = re.compile(
    rf"[?？吗嗎么麼咋啥哪]|如何|多[少久长長大]|(?<![了好这這前过過十没沒])[几幾][天点點号號年次个個]"
    rf"|(\w)[不没沒]\1|不$|[好了到发完果息有]没有?$|谁|[啥几何]时"
    rf"|^(?:(?:btw|ok|okay|so|wait|also|and|but|hey|hi|oh|um),? )*"
    rf"(?:{_QUESTION_WORD}|wheres|did|has|should|any)\b",
    re.IGNORECASE,
)
_LEANS_BACK = re.compile(
    r"\b(?:it|that|them|possible)\b|\b(?:how|why|do|now|next)\W*$"
    r"|(?:怎[么麼样樣]|咋|如何)(?:操作|申[请請]|[处處]理|回事|[办辦弄做搞整退换換改开開])[\W啊呀呢]*$"
    r"|^(?:可以|能|行|好)(?:取消|[退换改])?[吗嗎么不]",
    re.IGNORECASE,
)
_EDGE = " \t\r\n，,、；;：:"


class Joint(IntEnum):
    """What stands before a clause, by how strongly it announces something new."""

    PAUSE = 0
    AND = 1
    ALSO = 2


@dataclass(frozen=True)
class Clause:
    start: int
    end: int
    joint: Joint


def clauses_of(text: str) -> list[Clause]:
    clauses = []
    start, before = 0, Joint.PAUSE
    for found in _JOINT.finditer(text):
        joint = Joint[str(found.lastgroup)]
        if clause := _trimmed(text, start, found.end() if joint is Joint.PAUSE else found.start(), before):
            clauses.append(clause)
            before = Joint.PAUSE
        start, before = found.end(), max(before, joint)
    last = _trimmed(text, start, len(text), before)
    return [*clauses, last] if last else clauses


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text))


def leans_back(text: str) -> bool:
    """Whether it has no topic of its own, like "how do I do that?" or 怎么操作."""
    return bool(_LEANS_BACK.search(text))


def _trimmed(text: str, start: int, end: int, joint: Joint) -> Clause | None:
    piece = text[start:end]
    if not any(map(str.isalnum, piece)):
        return None
    return Clause(end - len(piece.lstrip(_EDGE)), start + len(piece.rstrip(_EDGE)), joint)
