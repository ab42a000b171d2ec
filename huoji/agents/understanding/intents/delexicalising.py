"""Puts one neutral word in place of the names of goods.

What a message asks for seldom depends on the goods, but a noun outweighs the rest of a short message,
for the encoder most of all: "has the towel gone out?" is nearer to washing towels than to "has it gone out?".
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from huoji.agents.understanding.intents.features import plain
from huoji.agents.understanding.products.thesaurus import GOODS, lines_of, thesaurus
from huoji.agents.understanding.products.tokens import tokens_of

_ALSO_A_CONTACT = ("手机", "phone")


class Delexicaliser:
    def __init__(self, own_examples: Iterable[str]) -> None:
        """Goods that a shop's own examples name do matter to it, and stay."""
        texts = map(plain, own_examples)
        self._kept = {text[start:end] for text in texts for start, end in _spans(text)}

    def __call__(self, message: str) -> str:
        """The message as the classifier sees it."""
        text = plain(message)
        for start, end in reversed([*_spans(text)]):
            if (name := text[start:end]) not in self._kept:
                text = f"{text[:start]}{'item' if name.isascii() else '东西'}{text[end:]}"
        return text


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Names that touch or overlap, as in "duvet cover", are one."""
    tokens, joined = tokens_of(text), range(0)
    for found, ideas in thesaurus().ideas_in([token.key for token in tokens]):
        start, end = tokens[found.start].start, tokens[found.stop - 1].end
        if not (any(idea[0] == GOODS for idea in ideas) and _is_surely_a_name(text[start:end])):
            continue
        if joined and not text[joined.stop : start].strip():
            joined = range(joined.start, max(end, joined.stop))
            continue
        if joined:
            yield joined.start, joined.stop
        joined = range(start, end)
    if joined:
        yield joined.start, joined.stop


def _is_surely_a_name(word: str) -> bool:
    """Not the 笔 of 这笔订单, nor "tight", which only has the stem of "tights"."""
    if len(word) == 1 or word in _ALSO_A_CONTACT:
        return False
    return not word.isascii() or " " in word or not _spellings().isdisjoint(_singulars(word))


def _singulars(word: str) -> tuple[str, ...]:
    return word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)


@cache
def _spellings() -> frozenset[str]:
    return frozenset(word.strip() for line in lines_of("goods.txt") for word in re.split("[|>]", line))
