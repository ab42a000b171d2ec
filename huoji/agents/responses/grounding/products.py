"""Which product a clause is about, and whether what it says of the stock is true of that one."""

import re
from collections.abc import Iterator, Sequence

from huoji.agents.responses.grounding.clauses import Clause, denies, plain, supposes
from huoji.agents.responses.grounding.evidence import Evidence, Fault, ProductFact
from huoji.agents.responses.grounding.statements import FactIndex
from huoji.agents.responses.grounding.terms import terms

_SOLD_OUT = re.compile(
    r"[没无缺断]有?现?货|售罄|卖[完光]|没有?库存|库存不足|out of stock|sold out|(?:not"
    r"|no longer) (?:\w+ )?in stock|none left"
)
_IN_STOCK = re.compile(
    r"有现?货|现货|有库存|库存(?:充足|还有|\d)|[还仅只]剩|(?<!-)\bin stock|\d+ (?!(?:hour|day|week|month"
    r"|year))(?:\w+ )?left\b"
    r"|plenty (?:left|of stock)|\bready (?:to (?:ship|order)|for dispatch)"
)
_AVAILABLE = re.compile(r"\b(?:un)?available\b|还有|都有|有的")
_RULE = re.compile(
    r"现货(?:商品|订单|产品|款)|(?:有货|缺货|现货)的.|(?:items|orders|products|anything)(?: that are)? (?:in"
    r"|out of) stock"
)


def variants_meant(said: list[Clause], evidence: Evidence) -> list[list[ProductFact]]:
    """For each clause. One that names no product goes on about the last one named."""
    question = plain(evidence.message)
    family = _named(question, evidence.products) or list(evidence.products)
    chosen = _narrowed(question, family) or family
    meant = []
    for clause in said:
        named = _named(clause.text, evidence.products)
        # A word that several names share, such as "jacket", does not widen the subject.
        tells_apart = len({_words_of(each.name, clause.terms) for each in named}) > 1
        if named and (tells_apart or not set(named) >= set(family)):
            family = chosen = named
        chosen = _narrowed(clause.text, family, chosen) or chosen
        meant.append(chosen)
    return meant


def false_stock(said: list[Clause], evidence: Evidence, index: FactIndex) -> Iterator[Fault]:
    for clause, variants in zip(said, variants_meant(said, evidence), strict=True):
        claim = _claim(clause, about_variants=bool(_narrowed(clause.text, variants)))
        if (
            claim is None
            or clause.asks
            or _RULE.search(clause.text)
            or supposes(f"{clause.before} {clause.text}")
        ):
            continue
        if not variants:
            pattern = _IN_STOCK if claim else _SOLD_OUT
            said_so = [each for each in index.statements if pattern.search(each.clause.text)]
            if "@dispatch" in clause.terms or any(not _RULE.search(each.clause.text) for each in said_so):
                continue
        # Each option that is named must be so: "black and white are in stock".
        named = [
            option for option in {o for each in variants for o in each.options} if _has(clause.text, option)
        ]
        groups = [[each for each in variants if option in each.options] for option in named] or [variants]
        if not all(_is_so(claim, group) for group in groups):
            yield Fault("stock", clause.text, "the catalogue does not say so of this product. Look it up.")


def _is_so(in_stock: bool, variants: Sequence[ProductFact]) -> bool:
    if in_stock:
        return any(each.in_stock for each in variants)
    return bool(variants) and all(each.in_stock is False for each in variants)


def _claim(clause: Clause, *, about_variants: bool) -> bool | None:
    if found := _SOLD_OUT.search(clause.text):
        return None if denies(clause.text[: found.start()]) else False
    if (found := _IN_STOCK.search(clause.text)) and not re.match(
        r" ?\d+ ?(?:天|元|小时)", clause.text[found.end() :]
    ):
        return None if clause.negated else True
    if about_variants and _AVAILABLE.search(clause.text) and "available in" not in clause.text:
        return not clause.negated
    return None


def _named(text: str, products: Sequence[ProductFact]) -> list[ProductFact]:
    """The products with a word of their name in the text, unless another's name has those and more."""
    wanted = terms(text)
    options = terms(plain(" ".join(option for each in products for option in each.options)))
    shared = {each.name: _words_of(each.name, wanted) - options for each in products}
    best = {name for name, its in shared.items() if its and not any(its < other for other in shared.values())}
    return [each for each in products if each.name in best]


def _words_of(name: str, words: frozenset[str]) -> frozenset[str]:
    """Those that are in the name. A Chinese name is not always cut into the words that it is called by."""
    name = plain(name)
    inside = {word for word in words if len(word) > 1 and not word.isascii() and word in name}
    return terms(name) & words | inside


def _narrowed(
    text: str, family: Sequence[ProductFact], before: Sequence[ProductFact] = ()
) -> list[ProductFact]:
    """The variants with the options that the text names. "And in L?" keeps the colour from `before`."""
    hits = {each: sum(_has(text, option) for option in each.options) for each in family}
    if not (most := max(hits.values(), default=0)):
        return []
    best = [each for each in family if hits[each] == most]
    kept = {
        option for option in (before[0].options if before else ()) if all(option in b.options for b in before)
    }
    alike = max(len(kept & set(each.options)) for each in best)
    named = {option for each in best for option in each.options if _has(text, option)}
    narrow = [each for each in best if len(kept & set(each.options)) == alike]
    return narrow if named <= {option for each in narrow for option in each.options} else best


def _has(text: str, option: str) -> bool:
    option = plain(option).removesuffix("码")
    if re.search(
        rf"(?<![a-z\d'.]){re.escape(option)}(?![a-z\d])",
        text.replace(" ", "") if option[:1].isdigit() and not text.isascii() else text,
    ):
        return bool(option)
    its = terms(option)
    return bool(its) and all(term[0] == "@" for term in its) and its <= terms(text)
