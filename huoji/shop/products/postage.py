"""The usual rule for postage, as a shop's page states it: a fee, and a sum from which there is none."""

import re
from dataclasses import dataclass
from decimal import Decimal

from huoji.text.normalizing import normalize

_SUM = r"[$£€¥]?(\d+(?:\.\d+)?)"
_FREE_FROM = re.compile(
    rf"满 ?{_SUM} ?[元块]?(?:及以上|以上)?[即可就]?(?:全国)?(?:包邮|免[邮运])"
    rf"|\bfree\b[a-z ]{{0,40}}?\b(?:over|above|from|of|at|spend) (?=[$£€]){_SUM}"
    rf"|\borders? (?:of|over|above) (?=[$£€]){_SUM}[a-z ]{{0,30}}\bfree\b"
)
_AMOUNT = re.compile(r"[$£€¥](\d+(?:\.\d+)?)|(\d+(?:\.\d+)?) ?[元块]")
_SENTENCE_END = re.compile(r"[。\n]|\. ")


@dataclass(frozen=True)
class PostageRule:
    """In major units."""

    free_from: Decimal
    fee: Decimal | None
    """None unless the same sentence names just one."""


def postage_rule(text: str) -> PostageRule | None:
    """None unless the text has exactly one such sum, since two are for different goods or places."""
    sentences = [normalize(each) for each in _SENTENCE_END.split(text)]
    stated = [(each, found) for each in sentences for found in _FREE_FROM.finditer(each)]
    if len(stated) != 1:
        return None
    ((sentence, found),) = stated
    free_from = Decimal(next(filter(None, found.groups())))
    others = {Decimal(each[1] or each[2]) for each in _AMOUNT.finditer(sentence)} - {free_from}
    return PostageRule(free_from, others.pop() if len(others) == 1 else None)
