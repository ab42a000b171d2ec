"""What the shop wrote about a product, in pieces, and which of them answer a question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from huoji.agents.understanding.products.text import Text, scan
from huoji.agents.understanding.products.thesaurus import GOODS, is_idea, thesaurus
from huoji.agents.understanding.products.variants import Selection, values_of
from huoji.shop.products.model import Product
from huoji.text.normalizing import is_chinese

MOST_QUOTED, MOST_READ, LONG_SENTENCE = 2, 60, 120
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
        values = [*each.values()][:1] if is_same else [f"{value} ({label})" for label, value in each.items()]
        found.append(
            Fact("; ".join(values)) if _REMARKS.search(name) else Fact(" ".join(values), name, tuple(values))
        )
    return found + [Fact(" ".join(values), name, tuple(values)) for name, values in options.items()]


def written_of(product: Product) -> Iterator[Fact]:
    """Its description's sentences, and its attributes."""
    for sentence in _SENTENCE_END.split(product.description)[:MOST_READ]:
        pieces = re.split(r"[，,] ?(?!\d)", sentence) if len(sentence) > LONG_SENTENCE else [sentence]
        yield from (Fact(piece.strip()) for piece in pieces if piece.strip())
    for name, value in product.attributes.items():
        yield Fact(value, "" if _REMARKS.search(name) else name)


def answering(question: str, selection: Selection) -> list[Fact]:
    """The best for each thing that is asked. The title counts where nothing else says it."""
    facts, found = facts_of(selection), []
    parts = question.split(" , ")
    if any(idea.key in _LASTING for idea in scan(question).ideas):  # "how long" is then a time
        parts = [part for part in parts if scan(part).keys != ["long"]]
    for part in parts:
        scores = [fit(scan(part), fact) for fact in facts]
        if best := max(scores, default=0):
            found += [(score, fact) for fact, score in zip(facts, scores, strict=True) if score == best]
    if not found and fit(scan(question), title := Fact(selection.product.name)):
        return [Fact(_excerpt(scan(question), scan(title.text)), is_of_title=True)]
    ranked = [fact for score, fact in sorted(found, key=lambda each: -each[0])]
    return list(dict.fromkeys(ranked))[:MOST_QUOTED]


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
