"""Which of the titles' words in a message stand for the goods that it asks about."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from huoji.agents.understanding.products.index import NOTHING
from huoji.agents.understanding.products.mentions import Mention, mentions_in
from huoji.agents.understanding.products.parse import (
    AS_AN_OBJECT,
    BETWEEN,
    CHOOSING,
    FOR_SALE,
    MOST_CHOICES,
    Parse,
    Subject,
)
from huoji.agents.understanding.products.thesaurus import GOODS, TOPIC
from huoji.agents.understanding.products.variants import main_option, select
from huoji.text.normalizing import is_chinese

SEVERAL = frozenset({"price", "stock", "total", "compare", "which", "sells", "cheapest", "link", "adds"})
_HAS_A_SUBJECT = re.compile(r"\b(?:it|its|they)\b|它|这[个款](?=[是能可有带含会])|(?:会|容易)$")
_POINTS = re.compile(r"(?:\b(?:the|that|those|your)|[那这][个款件条双本]?) ?$")
# Any such thing, and not the shop's own: "would a laptop fit", "how many cups does it make".
_ANY_SUCH = re.compile(r"\b(?:(?:will|would|can|could|does) an?|how many) $")
_SEVERAL_OF = re.compile(r"(?:[两俩几三][个款种]?|\b(?:two|three) )$")
_IN_A_LIST = re.compile(r"\b(?:the|one|an?|some|\w+ of|\d\w*)\b|[一两][个把件条双只]|[ 的]")
_QUALIFIES = re.compile(r"(?:用?的)?(?:[那这][个款种])?")
_ORDINALS = ("一1|first|1st", "二2|second|2nd", "三3|third|3rd", "四4|fourth|4th", "五5|fifth|5th")


class Naming:
    def __init__(self, parse: Parse) -> None:
        self._parse = parse

    def mentions(self) -> list[Mention]:
        return self._ordinal() or self._named()

    def _ordinal(self) -> list[Mention]:
        """第二个, of those last listed."""
        shown = self._parse.focus.shown
        patterns = [
            rf"第[{each[:2]}][个款种件条本]?|\b(?:{each[3:]})\b(?! (?:time|order))" for each in _ORDINALS
        ]
        places = [
            *zip(patterns, shown, strict=False),
            *(("最后[一那]?[个款]|the last one", each) for each in shown[-1:]),
        ]
        return [
            Mention(found, range(min(tokens), max(tokens) + 1), is_exact=True)
            for pattern, product in places
            if (said := re.search(pattern, self._parse.text.plain))
            and (tokens := self._parse.text.within(said))
            and (found := self._parse.index.found([product]))
        ]

    def _named(self) -> list[Mention]:
        text = self._parse.text
        mentions = mentions_in(text, self._parse.index, self._parse.used | self._parse.counts)
        as_options = {
            at for p in self._parse.index.products(self._parse.in_focus)[:1] for at in select(text, p).used
        }
        mentions = [each for each in mentions if not (self._is_an_object(each) or self._ends_a_word(each))]
        sure = [each for each in mentions if each.is_sure and not self._is_an_option(each, as_options)]
        hints = [each for each in mentions if as_options.isdisjoint(each.span) and self._may_name(each)]
        sure = (
            sure
            or sorted(hints, key=lambda each: len(each.found))[: 2 if "compare" in self._parse.asks else 1]
        )
        if self._parse.asks & {"compare", "which", "total", "price"}:  # "the trail or the city harness"
            sure = [
                each
                for each in mentions
                if each in sure or each.span.start - 1 in self._parse.counts or self._is_listed(each, sure)
            ]
        # Of two names that touch, the second is the noun: 手机支架.
        if not self._parse.asks & {"total", "compare", "which"}:
            touching = [
                a
                for a, b in pairwise(sure)
                if text.adjoins(a.span[-1])
                and _QUALIFIES.fullmatch(text.said(range(a.span.stop, b.span.start)))
            ]
            sure = [each for each in sure if each not in touching]
        # The 充 of 能充电脑的头 only says which 头 is meant.
        verbs = [
            a
            for a, b in pairwise(sure)
            if len(a.span) == 1 and text.tag(a.span.start) == "v" and text.before(b.span.start).endswith("的")
        ]
        sure = [each for each in sure if each not in verbs]
        distinct = {each.found: each for each in reversed(sure)} if "total" not in self._parse.asks else None
        kept = sorted(distinct.values() if distinct else sure, key=lambda each: each.span.start)
        if not self._parse.asks & SEVERAL:
            # A kind of goods may lead up to one of them: "I like green tea, how do I brew the sencha".
            narrower = [each for each in kept if each.found < kept[0].found]
            return [*map(self._in_context, (narrower or kept)[:1])]
        if "compare" in self._parse.asks and len(kept) == 1:
            return [self._with_its_kind(kept[0])]
        # In "a V60 and the papers", the first is not the V60 papers.
        settled = NOTHING.union(*(each.found for each in kept if len(each.found) == 1))
        return [self._in_context(replace(each, found=each.found - settled or each.found)) for each in kept]

    def _with_its_kind(self, mention: Mention) -> Mention:
        """两款蓝牙耳机 are two 耳机 though one title has 蓝牙, unless that one has models of its own."""
        text, index = self._parse.text, self._parse.index
        is_plural = _SEVERAL_OF.search(text.before(mention.span.start))
        if (
            len(mention.found) > 1
            or not is_plural
            or main_option(product := index.products(mention.found)[0])
        ):
            return mention
        return replace(mention, found=mention.found | index.instead_of(product))

    def _is_an_option(self, mention: Mention, as_options: set[int]) -> bool:
        """Of the product in focus: 粉的 is its pink one, though the shop sells 奶粉."""
        is_one_character = len(mention.span) == 1 and is_chinese(self._parse.text.keys[mention.span.start])
        return as_options > set(mention.span) or (is_one_character and mention.span.start in as_options)

    def _ends_a_word(self, mention: Mention) -> bool:
        """The 装 of 替换装 names no 体验装, if the product in focus speaks of 替换."""
        parse, start = self._parse, mention.span.start
        before = (term.key for term in parse.text.terms if term.span.stop == start and term.span[1:])
        having = NOTHING.union(*map(parse.index.having, before))
        is_one_character = len(mention.span) == 1 and is_chinese(parse.text.keys[start])
        return is_one_character and bool(having & parse.in_focus) and having.isdisjoint(mention.found)

    def _is_an_object(self, mention: Mention) -> bool:
        before = self._parse.text.before(mention.span.start)
        if self._parse.asks & {"total", "compare", "adds"}:
            return False
        is_predicate = (
            self._parse.in_focus
            and _HAS_A_SUBJECT.search(before)
            and not self._parse.asks & {"price", "stock"}
        )
        if not self._parse.asks:
            if self._parse.in_focus and _ANY_SUCH.search(before):
                return True
            if not self._parse.in_focus and before.endswith(("my ", "the ")):  # It is all that there is.
                return False
        return bool(AS_AN_OBJECT.search(before) or is_predicate or self._is_in_passing(mention))

    def _is_in_passing(self, mention: Mention) -> bool:
        """A kind of goods, in a question that the product in focus answers: 厚书撑得住吗, of a book stand."""
        parse = self._parse
        if parse.asks or len(parse.in_focus) != 1 or len(mention.found) == 1:
            return False
        having = (parse.index.having(idea.key) for idea in parse.text.ideas if idea.key[0] == TOPIC)
        return any(parse.in_focus <= found and found.isdisjoint(mention.found) for found in having)

    def _is_listed(self, mention: Mention, sure: Sequence[Mention]) -> bool:
        """Whether "and" or "or" joins it to a product's name."""
        text = self._parse.text
        pairs = (sorted((mention.span, each.span), key=lambda span: span.start) for each in sure)
        gaps = (text.plain[text.tokens[a[-1]].end : text.tokens[b.start].start] for a, b in pairs)
        return len(mention.found) <= MOST_CHOICES and any(
            BETWEEN.fullmatch(_IN_A_LIST.sub("", gap)) for gap in gaps
        )

    def _may_name(self, mention: Mention) -> bool:
        """Whether words from a title stand for the product here, as in 加绒的那个多少钱."""
        text, span = self._parse.text, mention.span
        if len(mention.found) > MOST_CHOICES or self._parse.asks & (CHOOSING - {"which"}):
            return False
        if mention.found < self._parse.in_focus and "safety" not in self._parse.asks:
            return True
        is_pointed_at = _POINTS.search(text.before(span.start)) or re.match(
            r"的?那[个款件条]|的呢| one", text.after(span[-1])
        )
        describes = any(set(idea.span) & set(span) for idea in text.ideas)
        if (
            describes
            and self._parse.asks & {"price", "total", "link"}
            and not self._parse.rest([Subject(mention.found, (), span)])
        ):
            return True
        # What a shop files under 防晒 is called that, though the word may also ask what other goods do.
        opens = all(at in text.fillers for at in range(span.start))
        if opens and not self._parse.in_focus and text.said(span) in self._parse.index.categories:
            return True
        if describes or any(text.tokens[at].number is not None for at in span):
            return bool(is_pointed_at) and not (
                self._parse.in_focus and text.plain.isascii() and not self._parse.asks
            )
        is_alone = not self._parse.rest([Subject(mention.found, (), span)])
        is_asked_for = self._parse.asks & (FOR_SALE - {"have"}) or "compare" in self._parse.asks
        is_first = opens and not is_alone and not self._parse.asks & {"have", "safety"}
        follows_up = is_alone and re.search(r"呢|about|^and", text.plain)
        return bool(is_pointed_at or is_asked_for or is_first or follows_up or not self._parse.in_focus)

    def _in_context(self, mention: Mention) -> Mention:
        """Of several that fit, the one that was being talked about. To choose from, all of the kind."""
        if (
            "which" in self._parse.asks
            and len(self._parse.in_focus) > 1
            and self._parse.in_focus < mention.found
        ):
            return replace(mention, found=self._parse.in_focus)
        if self._parse.asks & (CHOOSING - {"which"}) and not mention.is_exact:
            kinds = (t.key for t in self._parse.text.ideas if t.key[0] == GOODS and t.span == mention.span)
            found = mention.found.union(*(self._parse.index.heads.get(kind, NOTHING) for kind in kinds))
            return replace(mention, found=found)
        if len(mention.found) == 1 or self._parse.asks & (CHOOSING | {"compare", "sells", "have", "others"}):
            return mention
        recent = (self._parse.in_focus, self._parse.index.found(self._parse.focus.shown))
        return replace(
            mention, found=next(filter(None, (mention.found & each for each in recent)), mention.found)
        )
