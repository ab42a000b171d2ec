"""Which goods a message is about: those it names, those in focus, or some that the shop does not sell."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from huoji.agents.dialogue.state import Shopping
from huoji.agents.understanding.products.index import NOTHING, Found, ProductIndex
from huoji.agents.understanding.products.mentions import Mention, mentions_in
from huoji.agents.understanding.products.text import Text
from huoji.agents.understanding.products.thesaurus import GOODS, thesaurus
from huoji.agents.understanding.products.variants import Selection, select
from huoji.text.normalizing import is_chinese

FOR_SALE = frozenset({"price", "stock", "sells", "have", "total", "link", "buy", "restock", "notify", "bulk"})
"""These ask about goods as goods, so an unknown noun beside them is something that the shop lacks."""
CHOOSING = frozenset({"recommend", "browse", "which", "cheapest", "dearest"})
SEVERAL = frozenset({"price", "stock", "total", "compare", "which", "sells", "cheapest", "link", "adds"})
MOST_CHOICES = 8
# What goods are used with is not what is asked about: "does it fit my phone", 能连手机吗.
_SOLD = re.compile(r"(?:\bsell|卖) ?$")
_AS_AN_OBJECT = re.compile(
    r"(?:连接?|配|装|放|充|用[在于]|适[合用配]于?|支持|兼容|给)得?[下上进]?(?:我的)?$"
    r"|\b(?:my|our|fits?|(?:works?|compatible|use|used|go|comes?) (?:it )?(?:with|on|in)(?: an?| the)?"
    r"|(?<!looking )for an?) (?:\w+ )?$"
)
_HAS_A_SUBJECT = re.compile(r"\b(?:it|its|they)\b|它|这[个款](?=[是能可有带含会])|(?:会|容易)$")
_POINTS = re.compile(r"(?:\b(?:the|that|those|your)|[那这][个款件条双本]?) ?$")
_ARTICLE = re.compile(r"\b(?:the|an?|any|your|some|those|are) $")
_BETWEEN = re.compile(r"[,;、+&]|和|跟|与|加|还有|还是|\b(?:and|plus|or|vs|versus|with)\b")
_TOO_GENERAL = frozenset("机器子品具儿头")
FOLLOWS_UP = re.compile(r"呢\W*$|^and\b|\b(?:what|how) about\b")
_ORDINALS = ("一1|first|1st", "二2|second|2nd", "三3|third|3rd", "四4|fourth|4th", "五5|fifth|5th")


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


class SubjectReader:
    """For one message."""

    def __init__(
        self,
        text: Text,
        index: ProductIndex,
        focus: Shopping,
        asks: Collection[str],
        used: Collection[int],
        counts: Collection[int],
    ) -> None:
        """`used` are the tokens that say what is asked, and `counts` those that may say how many."""
        self._counts = set(counts)
        self._text = text
        self._index = index
        self._focus = focus
        self._in_focus = index.found(focus.products)
        self._asks = frozenset(asks)
        self._used = set(used)

    def read(self, chosen: Found = NOTHING) -> tuple[list[Subject], Unsold | None]:
        mentions = [
            replace(each, found=each.found & chosen or each.found)
            for each in self._ordinal() or self._named()
        ]
        subjects = [
            self._subject(each, reach) for each, reach in zip(mentions, self._reaches(mentions), strict=True)
        ]
        if not subjects and (found := self._in_focus or self._only_product() or self._by_value()):
            subjects = [self._subject(Mention(found, range(0)), range(len(self._text.keys)))]
        rest = self.rest(subjects)
        if not self._asks & (FOR_SALE | CHOOSING | {"compare"}):
            # 那螺丝刀呢 names goods and nothing else.
            is_goods = rest and any(set(t.span) == rest and t.key[0] == GOODS for t in self._text.ideas)
            follows_up = is_goods and not (mentions or self._asks) and FOLLOWS_UP.search(self._text.plain)
            return subjects, self._unknown_goods(rest, beside_others=False) if follows_up else None
        for place, mention in enumerate(mentions):
            narrowed, unsold = self._qualified(replace(mention, found=subjects[place].found), rest)
            if unsold:
                return [each for each in subjects if each is not subjects[place]], unsold
            subjects[place] = self._subject(narrowed, subjects[place].reach)
        return subjects, self._unknown_goods(self.rest(subjects), beside_others=bool(mentions))

    def rest(self, subjects: Sequence[Subject]) -> set[int]:
        """The tokens that nothing has explained."""
        explained = {at for each in subjects for at in each.span}
        explained |= {at for each in subjects for selection in each.selections for at in selection.used}
        ideas = {at for idea in self._text.ideas for at in idea.span}
        return (
            set(range(len(self._text.keys)))
            - self._used
            - self._counts
            - explained
            - (self._text.fillers - ideas)
        )

    def _only_product(self) -> Found:
        return self._index.everything if len(self._index.everything) == 1 else NOTHING

    def _by_value(self) -> Found:
        """Those with an option that is all that the message names, such as a lipstick's shade."""
        rest = self.rest([])
        terms = [
            term for term in self._text.terms if rest.issuperset(term.span) and term.key in self._index.valued
        ]
        if not (terms and self._asks & FOR_SALE) or rest - {at for term in terms for at in term.span}:
            return NOTHING
        return self._index.everything.intersection(*(self._index.valued[term.key] for term in terms))

    def _ordinal(self) -> list[Mention]:
        """第二个, of those last listed."""
        shown = self._focus.shown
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
            if (said := re.search(pattern, self._text.plain))
            and (tokens := self._text.within(said))
            and (found := self._index.found([product]))
        ]

    def _named(self) -> list[Mention]:
        text = self._text
        mentions = mentions_in(text, self._index, self._used | self._counts)
        as_options = {at for p in self._index.products(self._in_focus)[:1] for at in select(text, p).used}
        mentions = [each for each in mentions if not self._is_an_object(each)]
        sure = [each for each in mentions if each.is_sure and not (as_options > set(each.span))]
        if self._asks & {"compare", "which", "total"}:  # "the trail or the city harness"
            sure = [
                each
                for each in mentions
                if each in sure or each.span.start - 1 in self._counts or self._is_listed(each, sure)
            ]
        if not sure:
            hints = (each for each in mentions if as_options.isdisjoint(each.span) and self._may_name(each))
            sure = sorted(hints, key=lambda each: len(each.found))[: 2 if "compare" in self._asks else 1]
        # Of two names that touch, the second is the noun: 手机支架.
        if not self._asks & {"total", "compare", "which"}:
            touching = [
                a for a, b in pairwise(sure) if a.span.stop == b.span.start and text.adjoins(a.span[-1])
            ]
            sure = [each for each in sure if each not in touching]
        distinct = {each.found: each for each in reversed(sure)} if "total" not in self._asks else None
        kept = sorted(distinct.values() if distinct else sure, key=lambda each: each.span.start)
        return [self._in_context(each) for each in (kept if self._asks & SEVERAL else kept[:1])]

    def _is_an_object(self, mention: Mention) -> bool:
        before = self._text.before(mention.span.start)
        if self._asks & {"total", "compare", "adds"}:
            return False
        is_predicate = (
            self._in_focus and _HAS_A_SUBJECT.search(before) and not self._asks & {"price", "stock"}
        )
        is_all_there_is = not (self._in_focus or self._asks) and before.endswith("my ")
        return bool(_AS_AN_OBJECT.search(before) or is_predicate) and not is_all_there_is

    def _is_listed(self, mention: Mention, sure: Sequence[Mention]) -> bool:
        """Whether "and" or "or" joins it to a product's name."""
        text = self._text
        pairs = (sorted((mention.span, each.span), key=lambda span: span.start) for each in sure)
        gaps = (text.plain[text.tokens[a[-1]].end : text.tokens[b.start].start] for a, b in pairs)
        return any(_BETWEEN.fullmatch(re.sub(r"\bthe\b|\bone\b|[ 的]", "", gap)) for gap in gaps)

    def _may_name(self, mention: Mention) -> bool:
        """Whether words from a title stand for the product here, as in 加绒的那个多少钱."""
        text, span = self._text, mention.span
        if len(mention.found) > MOST_CHOICES or self._asks & (CHOOSING - {"which"}):
            return False
        if mention.found < self._in_focus and "safety" not in self._asks:
            return True
        is_pointed_at = _POINTS.search(text.before(span.start)) or re.match(
            r"的?那[个款件条]|的呢| one", text.after(span[-1])
        )
        describes = any(set(idea.span) & set(span) for idea in text.ideas)
        if (
            describes
            and self._asks & {"price", "total", "link"}
            and not self.rest([Subject(mention.found, (), span)])
        ):
            return True
        if describes or any(text.tokens[at].number is not None for at in span):
            return bool(is_pointed_at) and not (self._in_focus and text.plain.isascii() and not self._asks)
        is_alone = not self.rest([Subject(mention.found, (), span)])
        is_asked_for = self._asks & (FOR_SALE - {"have"}) or "compare" in self._asks
        is_first = (
            all(at in text.fillers for at in range(span.start))
            and not is_alone
            and not self._asks & {"have", "safety"}
        )
        follows_up = is_alone and re.search(r"呢|about|^and", text.plain)
        return bool(is_pointed_at or is_asked_for or is_first or follows_up or not self._in_focus)

    def _in_context(self, mention: Mention) -> Mention:
        """Of several that fit, the one that was being talked about. To choose from, all of the kind."""
        if self._asks & (CHOOSING - {"which"}) and not mention.is_exact:
            kinds = (t.key for t in self._text.ideas if t.key[0] == GOODS and t.span == mention.span)
            found = mention.found.union(*(self._index.heads.get(kind, NOTHING) for kind in kinds))
            return replace(mention, found=found)
        if len(mention.found) == 1 or self._asks & (CHOOSING | {"compare", "sells", "have", "others"}):
            return mention
        recent = (self._in_focus, self._index.found(self._focus.shown))
        return replace(
            mention, found=next(filter(None, (mention.found & each for each in recent)), mention.found)
        )

    def _reaches(self, mentions: Sequence[Mention]) -> Iterator[range]:
        """Options and counts go with the name that they stand beside."""
        text, start = self._text, 0
        for first, second in pairwise(mentions):
            joint = _BETWEEN.search(
                text.plain, text.tokens[first.span[-1]].end, text.tokens[second.span.start].start
            )
            between = range(first.span.stop, second.span.start + 1)
            pause = next((at for at in between if not text.adjoins(at - 1)), first.span.stop)
            cut = next(at for at in between if text.tokens[at].start >= joint.start()) if joint else pause
            yield range(start, cut)
            start = cut
        if mentions:
            yield range(start, len(text.keys))

    def _subject(self, mention: Mention, reach: range) -> Subject:
        text = self._text
        values = {at for term in text.colours for at in term.span}
        values |= {at for at in mention.span if text.tokens[at].number is not None}
        skip = self._used | (set(range(len(text.keys))) - set(reach))
        skip |= set(mention.span) - (set() if mention.is_exact else values)
        carries = not mention.span or self._asks & {"notify", "restock", "total", "link", "buy"}
        selections = [
            select(
                text,
                product,
                {name: [value] for name, value in mention.variant.options.items()}
                if mention.variant
                else self._focus.options
                if carries and product.id in self._focus.products
                else None,
                skip=skip,
            )
            for product in self._index.products(mention.found)[:MOST_CHOICES]
        ]
        # "The harness in XS" is the one that comes in XS.
        fitting = [each for each in selections if each.said and each.variants and not each.lacking]
        if fitting and len(fitting) < len(selections) == len(mention.found):
            return Subject(
                self._index.found(each.product.id for each in fitting), fitting, mention.span, reach
            )
        return Subject(mention.found, selections, mention.span, reach)

    def _qualified(self, mention: Mention, rest: set[int]) -> tuple[Mention, Unsold | None]:
        """The words that touch a name narrow it, or make it something else: 纯棉衬衫, 手机壳."""
        text, span = self._text, mention.span
        stretches = list(text.stretches(rest))
        after = next((each for each in stretches if each.start == span.stop and text.adjoins(span[-1])), None)
        if after and self._is_a_noun(
            after, in_english=not self._asks.isdisjoint({"sells", "price", "stock"})
        ):
            whole = range(span.start, after.stop)
            if not self._having(after, mention.found):
                return mention, Unsold(text.said(whole), whole, self._similar(after) or mention.found)
        joint = span.start - (text.keys[span.start - 1] == "的")
        before = next((each for each in stretches if each.stop == joint and text.adjoins(each[-1])), None)
        if before and not self._asks & CHOOSING:
            whole = range(before.start, span.stop)
            if narrowed := self._having(before, mention.found):
                return replace(mention, found=narrowed, span=whole), None
            describes = any(set(idea.span) & set(before) for idea in text.ideas)
            if joint == span.start and (
                describes or self._is_a_noun(before, in_english="sells" in self._asks)
            ):
                return mention, Unsold(text.said(whole), whole, mention.found)
        if "sells" in self._asks and self._is_only_for_it(mention):
            return mention, Unsold(text.said(span), span, mention.found)
        return mention, None

    def _is_only_for_it(self, mention: Mention) -> bool:
        """A shop with coffee makers does not sell coffee."""
        goods = [term.key for term in self._text.ideas if term.key[0] == GOODS and term.span == mention.span]
        others = mention.found - self._index.long_titled
        heads = (self._index.heads.get(key, NOTHING) for key in goods)
        return (
            bool(goods)
            and others == mention.found
            and not mention.is_exact
            and all(map(others.isdisjoint, heads))
        )

    def _having(self, span: range, among: Found) -> Found:
        """Those of them whose name or description has the last of these words."""
        keys = (
            term.key for term in self._text.terms if term.span.stop == span.stop and term.span.start in span
        )
        return NOTHING.union(*(among & self._index.having(key) for key in keys))

    def _unknown_goods(self, rest: set[int], *, beside_others: bool) -> Unsold | None:
        text = self._text
        for span in text.stretches(rest):
            goods = [term for term in text.ideas if term.key[0] == GOODS and term.span.start in span]
            is_known = any(term.key not in self._index.named for term in goods)
            before = text.before(span.start)
            if "total" in self._asks and beside_others and span.start - 1 in self._counts:
                return Unsold(text.said(span), span, self._similar(span))
            if _AS_AN_OBJECT.search(before) or (
                beside_others and not (is_known and self._asks & {"total", "compare"})
            ):
                continue
            is_named = "sells" in self._asks or bool(_ARTICLE.search(before)) or not self._in_focus
            if is_known or (
                self._asks & FOR_SALE and self._is_a_noun(span, in_english=is_named or "have" in self._asks)
            ):
                is_goods = is_known or not (self._in_focus and self._asks & FOR_SALE == {"have"})
                return Unsold(text.said(span), span, self._similar(span), is_goods)
        return None

    def _is_a_noun(self, span: range, *, in_english: bool) -> bool:
        """English has no tagger here, so the sentence around it must say."""
        text, last = self._text, span[-1]
        if ideas := [term.key[0] for term in text.ideas if last in term.span]:
            # A dishwasher is a topic when a bowl goes in it, and goods when it is sold.
            return GOODS in ideas or bool(_SOLD.search(text.before(span.start)))
        if text.tokens[last].number is not None:
            return False
        if not is_chinese(text.keys[last]):
            return in_english and len(text.keys[last]) > 2
        return (
            text.tag(last).startswith(("n", "x"))
            or (len(span) > 1 and "sells" in self._asks)
            or len(span) > 2
        )

    def _similar(self, span: range) -> Found:
        """Goods of the nearest broader kind."""
        text = self._text
        kinds = {term.key for term in text.ideas if term.key[0] == GOODS and term.span.start in span}
        while kinds := {parent for each in kinds for parent in thesaurus().parents(each)}:
            if found := NOTHING.union(*(self._index.heads.get(each, NOTHING) for each in kinds)):
                return found
        noun = text.keys[span[-1]]
        return NOTHING if noun in _TOO_GENERAL else self._index.heads.get(noun, NOTHING)
