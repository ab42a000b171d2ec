"""Whether a question leans on the one before it."""

import re

from huoji.knowledge_base.lexicon import ASPECT, SUBJECT, Bag
from huoji.text.normalizing import normalize, words

LONGEST = 12
_OPENING = re.compile(r"那|还有|然后|如果|要是|(?:and|so|then|but|also|what about|how about|what if)\b")
_POINTERS = {"它", "它们", "这个", "那个", "这款", "这种", "这样"}
_POINTERS |= {"it", "its", "that", "this", "they", "them", "those"}


def has_subject(terms: Bag) -> bool:
    return any(term.startswith(SUBJECT) for term in terms)


def is_follow_up(question: str, terms: Bag) -> bool:
    said = words(question)
    if not said or len(said) > LONGEST:
        return False
    without_subject = any(term.startswith(ASPECT) for term in terms) and not has_subject(terms)
    points_back = said[-1] == "呢" or not _POINTERS.isdisjoint(said)
    return without_subject or points_back or bool(_OPENING.match(normalize(question)))
