"""A message that is being read for the goods that it is about, and what is found in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from huoji.agents.dialogue.state import Shopping
from huoji.agents.understanding.products.index import NOTHING, Found, ProductIndex
from huoji.agents.understanding.products.text import Text, is_filler
from huoji.agents.understanding.products.variants import Selection

FOR_SALE = frozenset({"price", "stock", "sells", "have", "total", "link", "buy", "restock", "notify", "bulk"})
"""These ask about goods as goods, so an unknown noun beside them is something that the shop lacks."""
CHOOSING = frozenset({"recommend", "browse", "which", "cheapest", "dearest"})
MOST_CHOICES = 8
RULES_OUT = re.compile(
    r"(?<!要)不想?要$|不喜欢$|不爱[吃喝]?$|讨厌$"
    r"|\b(?:(?:don'?t|doesn'?t|not) (?:want|like)|not (?:a fan of|keen on|into)|hates?|dislikes?"
    r"|other than|rather than)(?: an?| the| any\w*)? $"
)
# What goods are used with, or is ruled out, is not asked about: "does it fit my phone", 能连手机吗.
AS_AN_OBJECT = re.compile(
    r"(?:连|接|插|配|装|放|充|用[在于]|适[合用配]于?|支持|兼容|给|(?<![一两二三四五\d几这那])对)得?[下上进]?"
    r"(?:我的|多少|几?[支个本把件])?$"
    rf"|{RULES_OUT.pattern}"
    r"|\b(?:my|our|fits?|allergic to"
    r"|(?:works?|compatible|use|used|go|comes?) (?:it )?(?:with|on|in)(?: an?| the)?"
    r"|(?<!looking )(?<!much )(?<!price )(?<!total )for an?"
    r"|(?:thing|\bone|best|good)(?: \w+)? for) (?:\w+ )?$"
)
BETWEEN = re.compile(r"[,;、+&]|和|跟|与|加|还有|还是|\b(?:and|plus|or|vs|versus|with)\b")
FOLLOWS_UP = re.compile(
    r"呢\W*$|也一样|^and\b|\b(?:what|how) about\b|\bsame (?:for|with)\b|\bgo for\b.*\btoo\b"
)


@dataclass(frozen=True)
class Subject:
    found: Found
    selections: Sequence[Selection]
    """One for each of the first few products that it may be."""
    span: range = range(0)
    """Empty if the message does not name it."""
    reach: range = range(0)
    """The part of the message that is about it."""


@dataclass(frozen=True)
class Unsold:
    words: str
    span: range
    similar: Found = NOTHING
    is_goods: bool = True
    """Otherwise it may as well be a feature: 有口袋吗."""


@dataclass(frozen=True)
class Parse:
    text: Text
    index: ProductIndex
    focus: Shopping
    asks: frozenset[str]
    used: set[int]
    """The tokens that say what is asked."""
    counts: set[int]
    """Those that may say how many."""

    @cached_property
    def in_focus(self) -> Found:
        return self.index.found(self.focus.products)

    def rest(self, subjects: Sequence[Subject]) -> set[int]:
        """The tokens that nothing has explained."""
        explained = {at for each in subjects for at in each.span}
        explained |= {at for each in subjects for selection in each.selections for at in selection.used}
        ideas = {at for idea in self.text.ideas for at in idea.span}
        rest = set(range(len(self.text.keys))) - self.used - self.counts - explained
        # A word may have been cut wrongly, leaving a filler behind: the 能 of 锅能.
        stray = {
            each.start
            for each in self.text.stretches(rest - self.text.fillers)
            if is_filler(self.text.said(each))
        }
        return rest - (self.text.fillers | stray) | (rest & ideas)
