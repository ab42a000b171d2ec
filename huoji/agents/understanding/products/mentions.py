"""Which products a text names: in full, loosely, by a SKU or by a link."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from huoji.agents.understanding.products.index import NOTHING, Found, ProductIndex
from huoji.agents.understanding.products.text import Term, Text, scan
from huoji.agents.understanding.products.thesaurus import GOODS, TOPIC, is_idea
from huoji.agents.understanding.products.tokens import NUMERAL
from huoji.shop.products.model import Product, Variant
from huoji.text.normalizing import is_chinese

LONGEST_NAME, SHORTEST_OTHER_NAME = 80, 5
COMMON_SHARE, FEW = 0.7, 4
_LINK = re.compile(r"https?://[!-~]+")
_CODE = re.compile(r"[a-z\d]+(?:[-_./][a-z\d]+)*")
_ATTRIBUTIVE = re.compile(r" ?款?的?(?:[那这][个款件条双本只台种])? ?")
_POINTED_AT = re.compile(r"(?:[那这][个款件条双本只台种把]|哪[些个款种]|什么|啥|你们?家的?)$")
_APPLIANCES = ("器", "机", "仪")
_DESCRIBES = ("a", "d", "v", "b", "t", "m", "r", "c", "p", "f", "z")


@dataclass(frozen=True)
class Mention:
    found: Found
    span: range
    is_sure: bool = True
    """It names goods. Otherwise its words are in a title, but may only describe: 防水, "leather"."""
    is_exact: bool = False
    """By the whole name, a code or a link."""
    variant: Variant | None = None
    """The one whose SKU it is."""


def find_product(name: str, index: ProductIndex, sku: str = "") -> Product | None:
    """The product of an order's line. None unless its SKU or its name settles it."""
    if by_sku := {product.id: product for product, _ in index.catalogue.with_sku(sku)}:
        return next(iter(by_sku.values())) if len(by_sku) == 1 else None
    named = [each for each in mentions_in(scan(name), index) if each.is_sure]
    best = max(named, key=lambda each: (each.is_exact, len(each.span)), default=None)
    return index.products(best.found)[0] if best and len(best.found) == 1 else None


def exact_mentions(text: Text, index: ProductIndex) -> list[Mention]:
    found: list[Mention] = []
    for mention in (*_codes(text, index), *_whole_names(text, index)):
        if not any(set(mention.span) & set(each.span) for each in found):
            found.append(mention)
    return found


def mentions_in(text: Text, index: ProductIndex, skip: Collection[int] = ()) -> list[Mention]:
    """From left to right. Tokens in `skip` mean something else."""
    exact = exact_mentions(text, index)
    taken = {*skip, *(at for mention in exact for at in mention.span)}
    hits = [hit for hit in _hits(text, index) if taken.isdisjoint(hit.span)]
    loose = [
        mention
        for stretch in text.stretches({at for hit in hits for at in hit.span})
        for mention in _of_stretch([hit for hit in hits if hit.span.start in stretch], text, index)
    ]
    joined: list[Mention] = []
    for mention in sorted([*exact, *loose], key=lambda each: each.span.start):
        if joined and _describes(joined[-1], mention, text):
            first = joined.pop()
            span = range(first.span.start, mention.span.stop)
            joined.append(replace(mention, found=first.found & mention.found, span=span))
        else:
            joined.append(mention)
    return joined


def by_description(text: Text, words: set[int], index: ProductIndex) -> Mention | None:
    """Another name for one product, which its description opens with: "Trailing pothos"."""
    ideas = {at for idea in text.ideas for at in idea.span}
    keys = {
        at: key
        for at in words - ideas
        if (key := text.keys[at]).isascii() and key.isalpha() and key in index.described
    }
    found = index.everything.intersection(*(index.described[key] for key in keys.values()))
    if len(found) != 1:
        return None
    opening = scan(re.split(r"[.,;]", index.products(found)[0].description)[0]).offered
    name = [at for at, key in keys.items() if key in opening]
    is_a_name = sum(len(keys[at]) for at in name) >= SHORTEST_OTHER_NAME
    return Mention(found, range(min(name), max(name) + 1)) if is_a_name else None


def by_its_noun(text: Text, words: set[int], index: ProductIndex, *, is_to_buy: bool) -> Mention | None:
    """A Chinese word that ends in a product's noun, where other words are that product's too: 防窥膜.

    What they ask to buy may be other goods that end alike, so there only an option's words count.
    """
    words = words - {at for each in mentions_in(text, index) if each.is_sure for at in each.span}

    def having(key: str) -> Found:
        return index.valued.get(key, NOTHING) if is_to_buy else index.having(key)

    for at in sorted(words):
        word = next(each for each in text.words if at in each)
        kind = index.heads.get(text.keys[at], NOTHING) if is_chinese(text.keys[at]) else NOTHING
        if not kind or at != word[-1]:
            continue
        # One character is enough only where it qualifies the noun: 狗牌.
        keys = {term.key for term in text.terms if term.span[1:] and words.issuperset(term.span)}
        keys = {key for key in keys if not is_idea(key) and text.keys[at] not in key}
        keys |= {text.keys[word.start]} if len(word) == 2 else set()
        counts = Counter(place for key in keys for place in kind & having(key))
        if most := max(counts.values(), default=0):
            found = frozenset(place for place, count in counts.items() if count == most)
            is_an_option = any(
                not found.isdisjoint(index.valued.get(term.key, NOTHING))
                for term in text.terms
                if term.span.start == word.start
            )
            return Mention(found, range(at, at + 1) if is_an_option else word)
    return None


def _describes(first: Mention, noun: Mention, text: Text) -> bool:
    """As 碎花 does in 碎花的那条裙子."""
    between = text.plain[text.tokens[first.span[-1]].end : text.tokens[noun.span.start].start]
    return noun.is_sure and bool(_ATTRIBUTIVE.fullmatch(between)) and not first.found.isdisjoint(noun.found)


def _codes(text: Text, index: ProductIndex) -> Iterator[Mention]:
    for link in _LINK.finditer(text.plain):
        if (found := index.linked(link[0].rstrip(".,!?)"))) and (tokens := text.within(link)):
            yield Mention(found, range(min(tokens), max(tokens) + 1), is_exact=True)
    for code in _CODE.finditer(text.plain):
        if (found := index.codes.get(code[0], NOTHING)) and (tokens := text.within(code)):
            variants = index.catalogue.with_sku(code[0])
            variant = variants[0][1] if len(variants) == 1 else None
            yield Mention(found, range(min(tokens), max(tokens) + 1), is_exact=True, variant=variant)


def _whole_names(text: Text, index: ProductIndex) -> Iterator[Mention]:
    for start, key in enumerate(text.keys):
        longest = min(len(text.keys), start + LONGEST_NAME) if key in index.name_starts else start
        for span in (range(start, stop) for stop in range(longest, start, -1)):
            found = index.names.get(" ".join(text.keys[start : span.stop]))
            if found and not (len(span) == 1 and text.fillers.issuperset(span)):
                yield Mention(found, span, is_exact=True)
                break


def _hits(text: Text, index: ProductIndex) -> list[Term]:
    """The terms that some product's name has."""
    hits = [
        term
        for term in text.terms
        if term.key in index.named
        and (not text.fillers.intersection(term.span) or (term.key[0] == GOODS and term.span[1:]))
    ]
    known = {at for term in (*hits, *text.ideas) for at in term.span} | text.fillers
    for at, key in enumerate(text.keys):
        if text.adjoins(at) and key.isascii() and (joined := key + text.keys[at + 1]) in index.named:
            hits += (
                [Term(joined, range(at, at + 2))] if joined.isalpha() and at + 1 not in text.fillers else []
            )
        elif at not in known and (meant := index.spelt_like(key)):
            hits.append(Term(meant, range(at, at + 1)))
    for at in range(len(text.keys) - 2):  # One character is mistyped or added: 人生果, 格子本.
        first, middle, last = text.keys[at : at + 3]
        is_free = not any(at + 1 in term.span for term in hits) and at + 1 not in text.fillers
        is_other_goods = any(idea.key[0] == GOODS and at + 2 in idea.span[1:] for idea in text.ideas)
        if (
            is_free
            and not is_other_goods
            and is_chinese(first)
            and is_chinese(middle)
            and first + last in index.short_names
        ):
            hits.append(Term(first + last, range(at, at + 3)))
    for hit in [*hits]:  # The 裤 of 孕妇裤 is a noun, though it is no word by itself.
        for key in text.keys[hit.span.stop : hit.span.stop + 1]:
            if is_chinese(key) and not index.named[hit.key].isdisjoint(index.heads.get(key, NOTHING)):
                hits.append(Term(key, range(hit.span.stop, hit.span.stop + 1)))
    for word in text.words:  # 那个支架 is whatever 架 the shop has.
        key, is_pointed_at = text.keys[word[-1]], _POINTED_AT.search(text.before(word.start))
        if (
            is_pointed_at
            and word[1:]
            and 0 < len(index.heads.get(key, NOTHING)) <= 2
            and not any(word[-1] in hit.span for hit in hits)
        ):
            hits.append(Term(key, word))
    for at, key in enumerate(text.keys):  # So is the 刀 of 那个刀, whatever follows it.
        if is_chinese(key) and key in index.heads and at not in known and _POINTED_AT.search(text.before(at)):
            hits.append(Term(key, range(at, at + 1)))
    for hit in [*hits]:  # Any appliance may be called a 器 or a 机: 调奶器 is the 调奶壶, and no 吸奶器.
        whole = range(hit.span.start, hit.span.stop + 1)
        is_an_appliance = len(hit.span) == 2 and "".join(text.keys[whole[-1] : whole.stop]) in _APPLIANCES
        if (
            is_an_appliance
            and hit.key in index.stems
            and not any(whole[-1] in each.span for each in text.ideas)
        ):
            hits = [*(each for each in hits if each.span.start not in whole), Term(hit.key, whole)]
    pairs = {hit.span.start for hit in hits if is_chinese(hit.key) and len(hit.span) == 2}
    edges = {edge for word in text.words for edge in (word.start, word.stop)}

    def around(hit: Term) -> list[Term]:
        longer = [idea for idea in text.ideas if set(hit.span) < set(idea.span)]
        # A title may have all of a word in pieces, as 珐琅炖锅 has 珐琅锅.
        return [] if any(idea.key in index.named or is_spelt_out(idea) for idea in longer) else longer

    def is_spelt_out(idea: Term) -> bool:
        pieces = [hit for hit in hits if len(hit.span) > 1 and set(hit.span) < set(idea.span)]
        is_whole = {at for hit in pieces for at in hit.span} == set(idea.span)
        return is_whole and bool(frozenset.intersection(*(index.named[hit.key] for hit in pieces)))

    def is_chance(hit: Term) -> bool:
        """Two characters from two words, or a part of a word for something else: 螺丝 in 螺丝刀."""
        start, stop = hit.span.start, hit.span.stop
        if is_idea(hit.key) or not is_chinese(hit.key):
            return False
        if re.fullmatch(NUMERAL, hit.key) and len(hit.span) == 1:  # the 一 of 双十一 and of 三合一
            return True
        if len(hit.span) == 1 or any(idea.key[0] == GOODS for idea in around(hit)):
            return bool(around(hit))
        is_a_pair = len(hit.span) == 2
        straddles = is_a_pair and start + 1 in edges and not (start in edges and stop in edges)
        return straddles and not {start - 1, start + 1} & pairs and hit.key not in index.heads

    return [hit for hit in hits if not is_chance(hit)]


def _of_stretch(hits: Sequence[Term], text: Text, index: ProductIndex) -> Iterator[Mention]:
    """The noun comes last, so the words are read backwards for as long as one product has them all."""
    literal = {
        at
        for hit in hits
        if not is_idea(hit.key) and len(hit.key) > 1 and hit.key in index.titled
        for at in hit.span
    }
    # The very word is better than a synonym, and a character counts only where no word does.
    hits = [
        hit for hit in hits if (len(hit.key) > 1 and not is_idea(hit.key)) or not literal.issuperset(hit.span)
    ]
    groups: list[tuple[Found, list[Term]]] = []
    for span in sorted({hit.span for hit in hits}, key=lambda each: (-each.stop, each.start)):
        same = [hit for hit in hits if hit.span == span]
        found = (
            NOTHING.union(*(index.named[hit.key] for hit in same)) if same[1:] else index.named[same[0].key]
        )
        if groups and (both := groups[-1][0] & found):
            groups[-1] = both, [*groups[-1][1], *same]
        elif not groups or span.stop <= min(hit.span.start for hit in groups[-1][1]):
            groups.append((found, same))
    for found, terms in groups:
        span = range(min(term.span.start for term in terms), max(term.span.stop for term in terms))
        # In 洗面奶敏感肌能用吗 the title has all of it, but the name ends where the question begins.
        topics = {at for idea in text.ideas if idea.key[0] == TOPIC for at in idea.span}
        topics -= {at for idea in text.ideas if idea.key[0] == GOODS for at in idea.span}
        own = [at for at in span if at not in topics]
        if own and (
            found <= index.long_titled
            or (is_chinese(text.keys[own[-1]]) and text.keys[own[-1]] in index.heads)
        ):
            span = range(span.start, own[-1] + 1)
        mention = Mention(_likeliest(found, terms, index), span)
        yield replace(mention, is_sure=_names_goods(mention, terms, text, index))


def _likeliest(found: Found, terms: Sequence[Term], index: ProductIndex) -> Found:
    """Those that are such a thing, rather than for one. A long title's noun may stand anywhere."""
    heads = NOTHING.union(
        *(found & index.heads.get(t.key, NOTHING) for t in terms if t.span == terms[0].span)
    )
    # Under "Tyres & Tubes" a tyre is no tube.
    proper = NOTHING.union(*(heads & index.properly(t.key) for t in terms if t.span == terms[0].span))
    return (proper or heads) | (found & index.long_titled) if heads else found


def _names_goods(mention: Mention, terms: Sequence[Term], text: Text, index: ProductIndex) -> bool:
    ideas = [idea for idea in text.ideas if set(idea.span) & set(mention.span)]
    if any(idea.key[0] == GOODS and idea.span.stop <= mention.span.stop for idea in ideas):
        return True
    describing = {at for idea in ideas if idea.key[0] != GOODS for at in idea.span}
    own = [at for at in mention.span if at not in describing and text.tokens[at].number is None]
    is_common = len(index.everything) > FEW and all(
        len(index.named[term.key]) > COMMON_SHARE * len(index.everything) for term in terms
    )
    if not own or is_common:
        return False
    if any(not mention.found.isdisjoint(index.heads.get(term.key, NOTHING)) for term in terms):
        return True
    words = mention.span if len(mention.found) == 1 else own
    if len(own) > 2 or (len(words) > 1 and not is_chinese(text.keys[own[0]])):
        return True
    is_a_noun = len(own) == 2 and not text.tag(own[-1]).startswith(_DESCRIBES)
    return is_a_noun and mention.found <= index.long_titled
