"""Whether a message asks the same as a known question, and not merely something like it."""

import math
import re
from dataclasses import dataclass
from typing import Self

from huoji.knowledge_base.lexicon import ASPECT, ASPECT_WEIGHT, Bag, Lexicon
from huoji.text.normalizing import is_chinese, runs

# The likeness that is needed: for the same things, for fewer of them, and with one thing in another's place.
SAME, VAGUER, SUBSTITUTED = 0.63, 0.7, 0.78
_IDENTIFIER = re.compile(r"\d[\d-]{4,}")


@dataclass(frozen=True)
class Wording:
    key: str
    """The text without its case, spaces and punctuation."""
    terms: Bag
    identifiers: frozenset[str]

    @classmethod
    def of(cls, text: str, lexicon: Lexicon) -> Self:
        terms = {term: min(weight, 1) for term, weight in lexicon.terms(text).items()}
        return cls("".join(runs(text)), terms, frozenset(_IDENTIFIER.findall(text)))

    def lacks(self, other: "Wording") -> set[str]:
        """The things that the other speaks of, and this does not."""
        return {
            term
            for term, weight in other.terms.items()
            if weight >= ASPECT_WEIGHT
            and term not in self.terms
            # Chinese is cut into words unreliably, so a word counts as there if half of it is.
            and not (is_chinese(term) and sum(each in self.key for each in term) >= len(term) / 2)
        }


def rewording_margin(message: Wording, question: Wording, closeness: float | None) -> float:
    """Above 0 if the message rewords the question. `closeness` is the cosine of their vectors."""
    if message.key == question.key:
        return 1
    if message.identifiers - question.identifiers:  # It is about one order, or proves who is asking.
        return -1
    shared = sum(weight * question.terms.get(term, 0) for term, weight in message.terms.items())
    by_terms = shared / (math.hypot(*message.terms.values()) * math.hypot(*question.terms.values()) or 1)
    likeness = by_terms if closeness is None else (by_terms + closeness) / 2
    dropped, added = message.lacks(question), question.lacks(message)
    # Without its "how long", a question about refunds is a request for one.
    if dropped and (added or any(term.startswith(ASPECT) for term in dropped)):
        return likeness - SUBSTITUTED
    return likeness - (VAGUER if dropped or any(term.startswith(ASPECT) for term in added) else SAME)
