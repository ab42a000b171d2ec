"""Words that name goods which the shop does not sell."""

import re
from dataclasses import replace

from huoji.agents.understanding.products.index import NOTHING, Found
from huoji.agents.understanding.products.mentions import Mention
from huoji.agents.understanding.products.parse import AS_AN_OBJECT, CHOOSING, FOR_SALE, Parse, Unsold
from huoji.agents.understanding.products.text import is_filler
from huoji.agents.understanding.products.thesaurus import GOODS, thesaurus
from huoji.text.normalizing import is_chinese

_SOLD = re.compile(r"(?:\bsell|卖) ?$")
_ARTICLE = re.compile(r"\b(?:the|an?|any|your|some|those|are) $")
_ANOTHER_CLAUSE = re.compile(r"[,.;。?!]|\b(?:s?he|who|because|but|as)\b")
_AFTER_A_NOUN = re.compile(r" ?(?:$|[^\w ]|(?:in|for|or|and|at|left|available|please|too|that|with|as)\b)")
_TOO_GENERAL = frozenset("机器子品具儿头")
# Goods that only share a shop's aisle are no stand-ins for each other.
_DEPARTMENT = re.compile(r"(?:[品具]|[器画]材|材料|配[件饰]|装备|家电|吃的|衣服)$")


class UnsoldReader:
    def __init__(self, parse: Parse) -> None:
        self._parse = parse

    def qualified(self, mention: Mention, rest: set[int]) -> tuple[Mention, Unsold | None]:
        """The words that touch a name narrow it, or make it something else: 纯棉衬衫, 手机壳."""
        text, span = self._parse.text, mention.span
        stretches = list(text.stretches(rest))
        after = next((each for each in stretches if each.start == span.stop and text.adjoins(span[-1])), None)
        is_for_sale = not self._parse.asks.isdisjoint({"sells", "price", "stock"})
        goes_on = after and not is_filler(text.keys[after.start])  # 包能装电脑 is no kind of 包.
        if (
            after
            and goes_on
            and self._is_a_noun(after, in_english=is_for_sale and self._ends_a_phrase(after))
        ):
            whole = range(span.start, after.stop)
            if not self._having(after, mention.found):
                return mention, Unsold(text.said(whole), whole, self._similar(after) or mention.found)
        joint = span.start - (text.keys[span.start - 1] == "的")
        before = next((each for each in stretches if each.stop == joint and text.adjoins(each[-1])), None)
        if before and not self._parse.asks & CHOOSING:
            whole = range(before.start, span.stop)
            titled = (
                self._parse.index.titled.get(text.keys[at], NOTHING)
                for at in before
                if len(text.keys[at]) > 1
            )
            if narrowed := self._having(before, mention.found) or mention.found & NOTHING.union(*titled):
                return replace(mention, found=narrowed, span=whole), None
            describes = any(set(idea.span) & set(before) for idea in text.ideas)
            # In "a work bag that fits a laptop", the rest says which of the shop's bags would do.
            says_more = not describes and any(each.start > span.stop for each in stretches)
            if (
                joint == span.start
                and not says_more
                and (
                    describes
                    or (
                        len(text.said(before)) > 1
                        and self._is_a_noun(before, in_english="sells" in self._parse.asks)
                    )
                )
            ):
                return mention, Unsold(text.said(whole), whole, mention.found)
        if "sells" in self._parse.asks and self._is_only_for_it(mention):
            return mention, Unsold(text.said(span), span, mention.found)
        return mention, None

    def _is_only_for_it(self, mention: Mention) -> bool:
        """A shop with coffee makers does not sell coffee."""
        goods = [
            term.key for term in self._parse.text.ideas if term.key[0] == GOODS and term.span == mention.span
        ]
        others = mention.found - self._parse.index.long_titled
        heads = (self._parse.index.heads.get(key, NOTHING) for key in goods)
        return (
            bool(goods)
            and others == mention.found
            and not mention.is_exact
            and all(map(others.isdisjoint, heads))
        )

    def _having(self, span: range, among: Found) -> Found:
        """Those of them whose name or description has the last of these words."""
        keys = (
            term.key
            for term in self._parse.text.terms
            if term.span.stop == span.stop and term.span.start in span
        )
        return NOTHING.union(*(among & self._parse.index.having(key) for key in keys))

    def unknown_goods(self, rest: set[int], *, beside_others: bool) -> Unsold | None:
        text = self._parse.text
        for span in text.stretches(rest):
            goods = [term for term in text.ideas if term.key[0] == GOODS and term.span.start in span]
            is_known = any(term.key not in self._parse.index.named for term in goods)
            before = text.before(span.start)
            if not is_known and (self._is_an_option(span) or self._having(span, self._parse.in_focus)):
                continue
            if "total" in self._parse.asks and beside_others and span.start - 1 in self._parse.counts:
                return Unsold(text.said(span), span, self._similar(span))
            # In 脸干 有没有保湿的, what comes before the question is why they ask.
            asked = self._parse.used
            is_a_reason = asked and span.start < min(asked) and max(rest) > max(asked) and not is_known
            if is_a_reason or not self._is_asked_for(span, is_known=is_known):
                continue
            starts = (span.start, *(term.span.start for term in goods[:1]))
            if any(AS_AN_OBJECT.search(text.before(at)) for at in starts) or (
                beside_others and not (is_known and self._parse.asks & {"total", "compare"})
            ):
                continue
            is_named = (
                "sells" in self._parse.asks or bool(_ARTICLE.search(before)) or not self._parse.in_focus
            )
            if is_known or (
                self._parse.asks & FOR_SALE
                and self._is_a_noun(span, in_english=is_named or "have" in self._parse.asks)
            ):
                may_be_a_part = self._parse.in_focus and self._parse.asks & FOR_SALE == {"have"}
                is_goods = not may_be_a_part or (is_known and not self._having(span, self._parse.in_focus))
                return Unsold(text.said(span), span, self._similar(span), is_goods)
        return None

    def _is_an_option(self, span: range) -> bool:
        """Or a part of the talk about one: "250g ground"."""
        text, valued = self._parse.text, self._parse.index.valued
        is_a_value = any(term.span == span and term.key in valued for term in text.terms)
        return (is_a_value or any(text.tokens[at].unit for at in span)) and bool(self._parse.in_focus)

    def _is_asked_for(self, span: range, *, is_known: bool) -> bool:
        """Whether it stands by the words that ask, and not in a remark: "a gift for dad, he camps a lot"."""
        text, used = self._parse.text, self._parse.used
        if not used:
            return True
        nearest = min(used, key=lambda at: min(abs(at - span.start), abs(at - span[-1])))
        first, last = sorted((nearest, span.start if nearest < span.start else span[-1]))
        gap = text.plain[text.tokens[first].end : text.tokens[last].start]
        is_apart = bool(_ANOTHER_CLAUSE.search(gap)) and bool(re.search(r"\w", gap) or self._parse.in_focus)
        return not is_apart and (is_known or not self._parse.asks & CHOOSING)

    def _ends_a_phrase(self, span: range) -> bool:
        return bool(_AFTER_A_NOUN.match(self._parse.text.after(span[-1])))

    def _is_a_noun(self, span: range, *, in_english: bool) -> bool:
        """English has no tagger here, so the sentence around it must say."""
        text, last = self._parse.text, span[-1]
        if ideas := [term.key[0] for term in text.ideas if last in term.span]:
            # A dishwasher is a topic when a bowl goes in it, and goods when it is sold.
            return GOODS in ideas or bool(_SOLD.search(text.before(span.start)))
        if text.tokens[last].number is not None:
            return False
        if not is_chinese(text.keys[last]):
            return in_english and len(text.keys[last]) > 2
        return (
            text.tag(last).startswith(("n", "x"))
            or (len(span) > 1 and "sells" in self._parse.asks)
            or len(span) > 2
        )

    def _similar(self, span: range) -> Found:
        """Goods of the nearest broader kind."""
        text = self._parse.text
        kinds = {term.key for term in text.ideas if term.key[0] == GOODS and term.span.start in span}
        if not kinds:  # An unknown Chinese noun's last character is its kind.
            noun = text.keys[span[-1]]
            return NOTHING if noun in _TOO_GENERAL else self._parse.index.heads.get(noun, NOTHING)
        while kinds := {
            parent for each in kinds for parent in thesaurus().parents(each) if not _DEPARTMENT.search(parent)
        }:
            if found := NOTHING.union(*(self._parse.index.heads.get(each, NOTHING) for each in kinds)):
                return found
        return NOTHING
