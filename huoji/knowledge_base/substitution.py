"""Tells when a question has an FAQ entry's sentence frame but asks about another thing.

"Do you sell laptops?" is very like "Do you sell gift cards?", and must not get its "Yes".
"""

from collections.abc import Sequence

from huoji.knowledge_base.entries import Content
from huoji.knowledge_base.lexicon import Lexicon
from huoji.text.normalizing import words

SHORTEST_FRAME, LONGEST_THING = 2, 3  # in words


def substituted(lexicon: Lexicon, question: str, content: Content) -> tuple[str, str] | None:
    """The thing asked about and the entry's own, if they are all that differs and share no term."""
    asked = words(question)
    for phrasing in content.phrasings:
        own = words(phrasing)
        start = _common_start(asked, own)
        end = _common_start(asked[start:][::-1], own[start:][::-1])
        things = [said[start : len(said) - end] for said in (asked, own)]
        if start + end < SHORTEST_FRAME or max(map(len, things)) > LONGEST_THING:
            continue
        theirs, ours = (" ".join(thing) for thing in things)
        wanted = _whole_terms(lexicon, theirs)
        known = _whole_terms(lexicon, "\n".join((*content.labels, content.text)))
        if wanted and _whole_terms(lexicon, ours) and wanted.isdisjoint(known):
            return theirs, ours
    return None


def _common_start(one: Sequence[str], other: Sequence[str]) -> int:
    differences = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _whole_terms(lexicon: Lexicon, text: str) -> set[str]:
    """Words and ideas; unrelated words share single characters and runs of letters too easily."""
    whole = set(words(text))
    return {term for term in lexicon.terms(text) if term in whole or (len(term) > 1 and term[0] != "#")}
