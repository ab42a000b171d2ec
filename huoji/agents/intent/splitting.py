"""Finds the separate requests in one message.

Grammar says where a message may be cut; the classifier says whether both sides ask for something.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from huoji.agents.intent.labels import Intent, Label, Reading

MAX_REQUESTS = 3
MAX_CLAUSES = 8  # More is a story, which is read as a whole.

_QUESTION_WORD = r"what|whats|where|when|how|which|who|why|can|could|do|does|is|are|will|would|may"
_ADDITION = (
    r"另外(?![一的那两兩几幾个個])|此外|[顺順]便|(?<!绝|絕|不|太|[弄搞选選填写寫说說])[对對]了(?=[，, ]|你|我|那)"
    r"|再[问問]|[还還]想[问問]|(?:(?<=[\W吗嗎呢了啊呀])|^)(?:[还還]有(?![货貨吗嗎没沒多几幾])|然[后後]|以及)"
    r"|\b(?:and also|by the way|btw|one more thing|another question)\b|(?<=[,.;?!] )(?:also|plus)\b"
    rf"|\b(?:and|also)(?= (?:{_QUESTION_WORD}|please|tell me|i (?:also )?(?:want|need))\b)"
)
_PAUSE = r"[，。；？！;?!\n]|[,.](?!\w)|(?<=[一-鿿])[, ](?=[一-鿿])"
_JOINT = re.compile(rf"(?P<addition>{_ADDITION})|{_PAUSE}", re.IGNORECASE)
_QUESTION = re.compile(
    rf"[?？吗嗎么麼咋啥哪]|如何|多[少久长長]|[几幾][天点點号號]|(.)[不没沒]\1|^(?:{_QUESTION_WORD})\b",
    re.IGNORECASE,
)
_EDGE = " \t\r\n，,、；;：:"
_ASKS_TO_KNOW = (Label.FAQ, Label.OUT_OF_SCOPE)

Classify = Callable[[str], Awaitable[Reading]]


@dataclass(frozen=True)
class _Clause:
    start: int
    end: int
    added: bool  # It follows "also", 另外 or the like.


async def separate_requests(text: str, classify: Classify) -> list[Reading]:
    """A reading for each request, or none at all if the message does not hold several."""
    clauses = _clauses(text)
    if not 1 < len(clauses) <= MAX_CLAUSES:
        return []
    if not any(clause.added for clause in clauses[1:]) and not _QUESTION.search(text):
        return []
    readings = await asyncio.gather(*(classify(text[clause.start : clause.end]) for clause in clauses))

    # A reason or a greeting stays with the request beside it.
    cuts = []
    last: Reading | None = None
    addition: int | None = None
    for position, (clause, reading) in enumerate(zip(clauses, readings, strict=True)):
        if clause.added and last:
            addition = position
        if not _is_request(reading):
            continue
        if last and _are_separate(last, reading, added=addition is not None):
            cuts.append(addition or position)
        last, addition = reading, None
    if not cuts:
        return []
    cuts = cuts[: MAX_REQUESTS - 1]
    spans = zip([0, *cuts], [*cuts, len(clauses)], strict=True)
    parts = [text[clauses[first].start : clauses[after - 1].end] for first, after in spans]
    return list(await asyncio.gather(*map(classify, parts)))


def _clauses(text: str) -> list[_Clause]:
    clauses = []
    start, added = 0, False
    for joint in [*_JOINT.finditer(text), None]:
        is_addition = bool(joint and joint["addition"])
        end = len(text) if joint is None else joint.start() if is_addition else joint.end()
        piece = text[start:end]
        if any(character.isalnum() for character in piece):
            left = len(piece) - len(piece.lstrip(_EDGE))
            clauses.append(_Clause(start + left, start + len(piece.rstrip(_EDGE)), added))
            added = False
        start, added = joint.end() if joint else end, added or is_addition
    return clauses


def _is_request(reading: Reading) -> bool:
    if reading.label in _ASKS_TO_KNOW:
        return bool(_QUESTION.search(reading.text)) or reading.sure
    return reading.sure and reading.intent not in (Intent.CHITCHAT, Intent.COMPLAINT)


def _are_separate(first: Reading, second: Reading, *, added: bool) -> bool:
    if first.label == second.label:
        return added and first.label in _ASKS_TO_KNOW
    # With only a pause between them, one remark on an order is usually the reason for the other.
    questions = [reading for reading in (first, second) if reading.label in _ASKS_TO_KNOW]
    return added or (bool(questions) and all(ask.sure and _QUESTION.search(ask.text) for ask in questions))
