"""What the shop wrote about a product, in pieces, and which of them answer a question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from huoji.agents.understanding.products.index import ProductIndex
from huoji.agents.understanding.products.text import Text, scan
from huoji.agents.understanding.products.thesaurus import GOODS, is_idea, thesaurus
from huoji.agents.understanding.products.variants import Selection, values_of
from huoji.shop.products.model import Product, Variant
from huoji.text.normalizing import is_chinese

MOST_QUOTED, MOST_READ, LONG_SENTENCE = 2, 60, 120
SHORTEST_STEM, MISSPELT, NEARLY_AS_GOOD = 4, 0.85, 0.6
_SENTENCE_END = re.compile(r"[。！；\n]+|[.!;](?:\s+|$)")
# Columns that hold any remark, whose header tells a buyer nothing.
_REMARKS = re.compile(
    r"备注|说明|卖点|特[点色]|详情|简介|其他|notes?|remarks?|details|comments?", re.IGNORECASE
)
# So broad that one thing of the kind says nothing of another.
_TOO_BROAD = frozenset(
    {"?功效", "?尺寸", "?连接", "?保暖", "?透气", "?味道", "?电池", "?厚度", "?重量", "?送礼"}
)
_LASTING = frozenset({"?电池", "?续航", "?充电", "?保质期", "?保修", "?保温", "?持久"})
_NEGATIONS = frozenset({"不", "无", "免", "非", "防", "抗", "no", "non", "anti"})
_BY_NAME, _WORD, _KIND = 1.5, 1.0, 0.5


@dataclass(frozen=True)
class Fact:
    text: str
    name: str = ""
    """The attribute's or the option's, if it is one."""
    values: tuple[str, ...] = ()
    """An option's, where variants differ."""
    is_of_title: bool = False


def facts_of(selection: Selection) -> list[Fact]:
    product, variants = selection.product, selection.variants
    options = values_of(variants)
    found = [*written_of(product)]
    for name in dict.fromkeys(name for variant in variants for name in variant.attributes):
        each = {variant.label: variant.attributes[name] for variant in variants if name in variant.attributes}
        is_same = len(set(each.values())) == 1 and len(each) == len(variants)
        values = [*each.values()][:1] if is_same else _by_variant(name, variants)
        found.append(
            Fact("; ".join(values)) if _REMARKS.search(name) else Fact(" ".join(values), name, tuple(values))
        )
    return found + [Fact(" ".join(values), name, tuple(values)) for name, values in options.items()]


def _by_variant(name: str, variants: Sequence[Variant]) -> list[str]:
    """Each value of an attribute, with the options that its variants share."""
    groups: dict[str, list[Variant]] = {}
    for variant in (each for each in variants if name in each.attributes):
        groups.setdefault(variant.attributes[name], []).append(variant)
    varying = [option for option, values in values_of(variants).items() if values[1:]]

    def label(group: Sequence[Variant]) -> str:
        shared = [
            values[0] for option, values in values_of(group).items() if option in varying and not values[1:]
        ]
        return " / ".join(shared) or ", ".join(each.label for each in group)

    return [
        value if value == label(group) else f"{value} ({label(group)})" for value, group in groups.items()
    ]


def written_of(product: Product) -> Iterator[Fact]:
    """Its description's sentences, and its attributes."""
    for sentence in _SENTENCE_END.split(product.description)[:MOST_READ]:
        pieces = re.split(r"[，,] ?(?!\d)", sentence) if len(sentence) > LONG_SENTENCE else [sentence]
        yield from (Fact(piece.strip()) for piece in pieces if piece.strip())
    for name, value in product.attributes.items():
        yield Fact(value, "" if _REMARKS.search(name) else name)


def answering(question: str, selection: Selection) -> list[Fact]:
    """The best for each thing that is asked. The title counts where nothing else says it."""
    # That the king size is "King" tells them nothing.
    facts = [each for each in facts_of(selection) if each.name not in selection.said or _has_figures(each)]
    found = []
    parts = question.split(" , ")
    if any(idea.key in _LASTING for idea in scan(question).ideas):  # "how long" is then a time
        parts = [part for part in parts if scan(part).keys != ["long"]]
    for part in parts:
        scores = [fit(scan(part), fact) for fact in facts]
        if best := max(scores, default=0):
            found += [
                (score, fact)
                for fact, score in zip(facts, scores, strict=True)
                if score >= NEARLY_AS_GOOD * best
            ]
    # A title's "cotton" answers a question about silk, but its "stove" answers none about gas.
    loosely = "?材质" in scan(question).offered or any(token.unit for token in scan(question).tokens)
    if not found and fit(scan(question), title := Fact(selection.product.name), loosely=loosely):
        return [Fact(_excerpt(scan(question), scan(title.text)), is_of_title=True)]
    ranked = [fact for score, fact in sorted(found, key=lambda each: -each[0])]
    return list(dict.fromkeys(ranked))[:MOST_QUOTED]


def _has_figures(fact: Fact) -> bool:
    return any(map(str.isdigit, fact.text))


def in_the_same_column(question: str, selection: Selection, index: ProductIndex) -> list[Fact]:
    """A word that other products have under a header asks what this one has there: 304, under 材质."""
    headers = {name for key, _, _ in wanted(scan(question)) for name in index.columns.get(key, ())}
    return [fact for fact in facts_of(selection) if fact.name in headers][:MOST_QUOTED]


def resembling(question: str, selection: Selection) -> list[Fact]:
    """Those with a word like one of the question's: 锅盖 for 盖子, "liner" for "lined"."""
    text = scan(question)
    known = {at for idea in text.ideas if idea.key[0] != GOODS for at in idea.span}
    nouns = (
        text.said(word).rstrip("子儿")
        for word, tag in text.words.items()
        if tag.startswith("n") and known.isdisjoint(word)
    )
    endings = {noun[-1] for noun in nouns if noun}
    stems = [key for at, key in enumerate(text.keys) if len(key) >= SHORTEST_STEM and at not in text.fillers]

    def is_like(key: str) -> bool:
        return key in endings or (
            len(key) >= SHORTEST_STEM
            and any(
                key.startswith(stem) or SequenceMatcher(None, key, stem).ratio() >= MISSPELT for stem in stems
            )
        )

    return [fact for fact in facts_of(selection) if any(map(is_like, scan(fact.text).keys))][:MOST_QUOTED]


def _excerpt(question: Text, title: Text) -> str:
    """The part of a title that answers, with the figure or the 不 before it."""
    keys = {key for key, _, _ in wanted(question, loosely=True)}
    spans = (
        term.span for term in title.terms if not keys.isdisjoint({term.key, *thesaurus().ancestors(term.key)})
    )
    tokens = {at for span in spans for at in span}
    tokens |= {at for at, token in enumerate(title.tokens) if keys & thesaurus().ancestors(f"#{token.unit}")}
    leads = {
        at - 1 for at in tokens if at and (title.keys[at - 1] in _NEGATIONS or title.tokens[at - 1].number)
    }
    tails = {at + 1 for at in tokens if title.keys[at + 1 : at + 2] == ["free"]}
    return ", ".join(dict.fromkeys(map(title.said, title.stretches(tokens | leads | tails)))) or title.plain


def fit(question: Text, fact: Fact, *, loosely: bool = True) -> float:
    """How many of the question's words the fact has. `loosely`, cotton answers a question about silk."""
    name, offered = scan(fact.name).offered, scan(fact.text).offered
    scores: dict[int, float] = {}
    for key, span, weight in wanted(question, loosely=loosely):
        score = _BY_NAME if key in name and weight == _WORD else weight * (key in name or key in offered)
        scores |= {at: max(scores.get(at, 0), score) for at in span}
    return sum(scores.values())


def wanted(question: Text, *, loosely: bool = False) -> Iterator[tuple[str, range, float]]:
    """The terms that would answer it, with their weights."""
    inside_ideas = {at for idea in question.ideas if len(idea.span) > 1 for at in idea.span}
    for at, token in enumerate(question.tokens if loosely else ()):  # 15度 asks about the temperature
        yield from ((topic, range(at, at + 1), _KIND) for topic in thesaurus().parents(f"#{token.unit}"))
    for term in question.terms:
        if is_idea(term.key):
            yield term.key, term.span, _WORD
            broader = thesaurus().ancestors(term.key) - _TOO_BROAD if loosely and term.key[0] != GOODS else ()
            yield from ((parent, term.span, _KIND) for parent in broader)
        elif question.fillers.intersection(term.span) and not term.key[0].isdigit():
            continue
        elif len(term.key) > 1 or (is_chinese(term.key) and len(question.keys) == 1):
            # "Life" alone does not answer "battery life".
            is_part = not is_chinese(term.key) and term.span.start in inside_ideas
            yield from [(term.key, term.span, _WORD)] * (not is_part)
