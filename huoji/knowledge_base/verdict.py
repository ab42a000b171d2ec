"""Whether the best passage answers: one rule for FAQ tables and prose, with or without vectors."""

import math
from collections.abc import Sequence
from statistics import fmean

from huoji.knowledge_base.text import is_chinese

ANSWERABLE = 0.58
NEAR_MISS = 0.15
"""How far below the bar a passage is still offered as "did you mean"."""

RIVALS, RIVALS_WEIGHT = 3, 0.45
USUAL_RIVAL, STRONGEST_RIVAL = 0.35, 0.6
OTHER_LANGUAGE = 0.13
LONG_QUESTION = 0.06


def handicap(rivals: Sequence[float], question_size: float, *, other_language: bool) -> float:
    """What to take off the best passage's score before it is held against the bar.

    A vague or stray question is about as near to many passages, so the runners-up count against it; but only
    so far, since several passages may all answer. A long question, or one in another language, shares a
    smaller part of its words with even the right passage. `question_size` counts rare words.
    """
    background = min(fmean([*rivals, *[USUAL_RIVAL] * RIVALS][:RIVALS]), STRONGEST_RIVAL)
    allowance = OTHER_LANGUAGE * other_language + LONG_QUESTION * math.log1p(question_size)
    return RIVALS_WEIGHT * background - allowance


def in_other_languages(one: str, other: str) -> bool:
    return _mostly_chinese(one) != _mostly_chinese(other)


def _mostly_chinese(text: str) -> bool:
    # A Chinese character says about as much as four letters.
    return 4 * sum(map(is_chinese, text)) > sum(letter.isascii() and letter.isalpha() for letter in text)
