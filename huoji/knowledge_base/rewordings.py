"""Whether a message asks the same as a known question, and not merely something like it."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Self

from huoji.knowledge_base.lexicon import ASPECT, ASPECT_WEIGHT, SUBJECT, Bag, Lexicon
from huoji.knowledge_base.standard.cues import names_in
from huoji.knowledge_base.standard.library import questions
from huoji.knowledge_base.standard.recogniser import recogniser
from huoji.text.normalizing import is_chinese, runs

# The likeness that is needed: for the same things, for fewer of them, and with one thing in another's place.
SAME, VAGUER, SUBSTITUTED = 0.63, 0.74, 0.78
OTHER_WORD = 0.86
"""For a substituted word that the vocabulary does not know, which is often a product."""
SAME_STANDARD_QUESTION = 0.3
# The share of a standard question's phrasings that have a term which is a way to ask it, or its subject.
USUAL, CENTRAL = 0.03, 0.12
_IDENTIFIER = re.compile(r"\d[\d-]{4,}")


@dataclass(frozen=True)
class Wording:
    key: str
    """The text without its case, spaces and punctuation."""
    terms: Bag
    identifiers: frozenset[str]
    names: frozenset[tuple[str, str]]
    """Of couriers, places and ways to pay, each with its kind."""
    standard: str | None
    """The standard question that it surely asks."""
    shares: Mapping[str, float]
    """For each term, the share of that question's phrasings that have it."""

    @classmethod
    def of(cls, text: str, lexicon: Lexicon) -> Self:
        terms = {term: min(weight, 1) for term, weight in lexicon.terms(text).items()}
        recognition = recogniser().recognise(text)
        standard = recognition.question if recognition.sure else None
        shares = _term_shares(standard, lexicon) if standard else {}
        identifiers, names = frozenset(_IDENTIFIER.findall(text)), frozenset(names_in(text))
        return cls("".join(runs(text)), terms, identifiers, names, standard, shares)

    @property
    def is_general(self) -> bool:
        """Whether it asks a standard question, and about nothing in particular."""
        if not self.standard or self.names or questions()[self.standard].per_product:
            return False
        return self.all_in((term for term, weight in self.terms.items() if weight >= ASPECT_WEIGHT), CENTRAL)

    def all_in(self, terms: Iterable[str], share: float) -> bool:
        return all(self.shares.get(term, 0) >= share for term in terms)

    def lacks(self, other: "Wording") -> set[str]:
        """The things that the other speaks of, and this does not."""
        return {
            term
            for term, weight in other.terms.items()
            if weight >= ASPECT_WEIGHT
            and term not in self.terms
            # Chinese is cut into words unreliably, so a word is there if its telling characters are.
            and not (is_chinese(term) and all(each in self.key for each in term if each in other.terms))
        }


@cache
def _term_shares(standard: str, lexicon: Lexicon) -> Mapping[str, float]:
    question = questions()[standard]
    shares: dict[str, float] = {}
    for texts in question.phrasings.values():
        for term, count in Counter(term for text in texts for term in lexicon.terms(text)).items():
            shares[term] = max(shares.get(term, 0), count / len(texts))
    return shares | {term: 1 for title in question.title.values() for term in lexicon.terms(title)}


def rewording_margin(message: Wording, question: Wording, closeness: float | None) -> float:
    """Above 0 if the message rewords the question. `closeness` is the cosine of their vectors."""
    if message.key == question.key:
        return 1
    if message.identifiers - question.identifiers:  # It is about one order, or proves who is asking.
        return -1
    if message.names != question.names:
        return -1
    shared = sum(weight * question.terms.get(term, 0) for term, weight in message.terms.items())
    by_terms = shared / (math.hypot(*message.terms.values()) * math.hypot(*question.terms.values()) or 1)
    likeness = by_terms if closeness is None else (by_terms + closeness) / 2
    dropped, added = message.lacks(question), question.lacks(message)
    if message.standard and question.standard:
        if message.standard != question.standard:
            return likeness - SUBSTITUTED
        if question.all_in(dropped, CENTRAL) and message.all_in(added, USUAL):
            return likeness - SAME_STANDARD_QUESTION
    if added and any(not term.startswith((ASPECT, SUBJECT)) for term in dropped):
        return likeness - OTHER_WORD
    # Without its "how long", a question about refunds is a request for one.
    if dropped and (added or any(term.startswith(ASPECT) for term in dropped)):
        return likeness - SUBSTITUTED
    return likeness - (
        VAGUER if dropped or any(term.startswith((ASPECT, SUBJECT)) for term in added) else SAME
    )
