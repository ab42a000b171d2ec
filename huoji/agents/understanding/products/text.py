"""A buyer's message or a shop's words, and the terms by which one is found in the other."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import groupby, pairwise

import rjieba

from huoji.agents.understanding.products.thesaurus import COLOUR, is_idea, lines_of, thesaurus
from huoji.agents.understanding.products.tokens import tokens_of
from huoji.text.normalizing import is_chinese, normalize

MAX_LENGTH = 600
_KIND_IN_A_TITLE = re.compile(r"([\u4e00-\u9fff])(?=[男女])")
_FIGURES = {
    "#count": re.compile(r"\d ?[个片支块颗张包袋瓶条卷枚粒](?!月)"),
    "#year": re.compile(r"(?<!\d)(?:19|20)\d\d ?年|[两三五十]年陈|今年|\b(?:in|from|of) (?:19|20)\d\d\b"),
}
_DENIAL = re.compile(
    r"(?P<zh>(?<!有)没有?|懒得|[不无免非])(?<!(?:能|可|会|是|带|含)不)(?:可以|[可能含带需用要想易会])?[\u4e00-\u9fff]{1,2}"
    r"|\b(?:not|no|non|without)(?:[ -](?!and\b|but\b|or\b)[a-z]+){1,3}|\b[a-z]+[ -]free\b"
)
_SUFFIXES = "子儿"


@dataclass(frozen=True, slots=True)
class Term:
    key: str
    """A stem, a figure, one or two Chinese characters, or an idea of the thesaurus."""
    span: range
    """Which tokens say it."""


class Text:
    def __init__(self, text: str) -> None:
        self.plain = normalize(text[:MAX_LENGTH])
        self.tokens = tokens_of(self.plain)
        self.keys = [token.key for token in self.tokens]

    @cached_property
    def words(self) -> dict[range, str]:
        """Each word's tokens, and its part of speech if it is Chinese."""
        found: dict[range, str] = {}
        for run in self.stretches(range(len(self.tokens)), spaced=False):
            for chinese, group in groupby(run, lambda at: is_chinese(self.keys[at])):
                places = list(group)
                if not chinese:
                    found |= {range(at, at + 1): "" for at in places}
                    continue
                start = places[0]
                for word, tag in rjieba.tag("".join(self.keys[at] for at in places)):
                    found[range(start, start + len(word))] = tag
                    start += len(word)
        return found

    @cached_property
    def fillers(self) -> frozenset[int]:
        """The tokens that say nothing about goods."""
        found: set[int] = set()
        for start, key in enumerate(self.keys):
            for length in range(1, 5) if is_chinese(key) else (1,):
                if "".join(self.keys[start : start + length]) in _fillers():
                    found.update(range(start, min(start + length, len(self.keys))))
        # 有 is a filler, and 有机 is not.
        for word in self.words:
            if len(word) > 1 and not found.issuperset(word) and self.said(word) not in _fillers():
                is_loose = (
                    self.words[word][:1] in ("r", "m", "d", "c", "l") or self.keys[word[-1]] in "的吗呢"
                )
                found -= set() if is_loose else set(word)
        return frozenset(found)

    @cached_property
    def ideas(self) -> list[Term]:
        """A phrase inside a longer one is no idea of its own, nor is one character of a longer word."""
        found: list[Term] = []
        reached = 0
        for span, ideas in thesaurus().ideas_in(self.keys):
            if span.stop <= reached:
                continue
            if len(span) == 1 and is_chinese(self.keys[span.start]) and span.start not in self._lone:
                continue
            found += [Term(idea, span) for idea in sorted(ideas)]
            reached = span.stop
        return found

    @cached_property
    def terms(self) -> list[Term]:
        """What a buyer's words are looked up by."""
        found = list(self.ideas)
        for at, key in enumerate(self.keys):
            if not is_chinese(key) or at in self._lone:
                found.append(Term(key, range(at, at + 1)))
            if is_chinese(key) and self.touches(at) and is_chinese(self.keys[at + 1]):
                found.append(Term(key + self.keys[at + 1], range(at, at + 2)))
            if key.isdigit() and self.touches(at) and self.keys[at + 1].isalpha():  # 3C, 5包
                found.append(Term(key + self.keys[at + 1], range(at, at + 2)))
        return sorted(found, key=lambda term: (term.span.start, -len(term.span)))

    @cached_property
    def offered(self) -> frozenset[str]:
        """What a shop's words are found by: their terms, and whatever those are a kind of."""
        found = {term.key for term in self.terms}
        found |= {f"#{token.unit}" for token in self.tokens if token.unit}
        found |= {f"{token.number:g}" for token in self.tokens if (token.number or 0) % 1}  # 0.5, of 0.5mm
        # A Chinese noun's last character is its kind: 阔腿裤 is a 裤.
        kinds = {self.keys[word[-1]] for word in self.words if is_chinese(self.keys[word[-1]])}
        kinds |= set(_KIND_IN_A_TITLE.findall(self.plain))
        found |= {mark for mark, pattern in _FIGURES.items() if pattern.search(self.plain)}
        found |= kinds | {
            idea for kind in kinds for _, ideas in thesaurus().ideas_in([kind, "子"]) for idea in ideas
        }
        found |= {idea for span, ideas in thesaurus().ideas_in(self.keys) if len(span) > 1 for idea in ideas}
        found |= {a + b for a, b in pairwise(self.keys) if (a + b).isascii() and (a + b).isalpha()}
        broader = (thesaurus().ancestors(key) for key in found if is_idea(key) or key[0] == "#")
        return frozenset(found.union(*broader))

    @cached_property
    def denied(self) -> frozenset[str]:
        """The terms that it says no to: 不加绒, "not for induction", "caffeine free"."""
        denied: set[int] = set()
        for found in _DENIAL.finditer(self.plain):
            tokens = self.within(found)
            # The 不 of 不锈钢 denies nothing.
            if tokens and not any(min(tokens) in idea.span for idea in self.ideas if found["zh"]):
                denied |= tokens - self.fillers
        return frozenset(term.key for term in self.terms if term.span.start in denied)

    @cached_property
    def _lone(self) -> frozenset[int]:
        """Chinese characters that are a word by themselves, as in 茶, 裤子, 灰的, 买茶 and 沉不沉."""
        lone = {at for at, key in enumerate(self.keys) if self.keys[at + 1 : at + 3] == ["不", key]}
        for word in self.words:
            rest = [at for at in word if self.keys[at] not in _fillers()]
            if len(word) == 2 and self.keys[word[1]] in _SUFFIXES:
                rest = [word[0]]
            if len(word) == 1 or (
                len(rest) == 1 and (rest[0] == word[-1] or self.keys[word[-1]] in "子儿的呢")
            ):
                lone.add(rest[0] if rest else word[0])
        return frozenset(lone)

    @property
    def colours(self) -> list[Term]:
        return [term for term in self.ideas if term.key[0] == COLOUR]

    def touches(self, at: int) -> bool:
        """Whether the next token follows with nothing between."""
        return at + 1 < len(self.tokens) and self.tokens[at].end == self.tokens[at + 1].start

    def adjoins(self, at: int) -> bool:
        """Whether the next token is in the same phrase. Between Chinese words a space is a pause."""
        if not 0 <= at < len(self.tokens) - 1:
            return False
        gap = self.plain[self.tokens[at].end : self.tokens[at + 1].start]
        return not gap or (gap in " -" and not (is_chinese(self.keys[at]) and is_chinese(self.keys[at + 1])))

    def stretches(self, places: Iterable[int], *, spaced: bool = True) -> Iterator[range]:
        """The unbroken runs of these tokens."""
        joins = self.adjoins if spaced else self.touches
        run = range(0)
        for at in sorted(places):
            if run and not (at == run.stop and joins(at - 1)):
                yield run
                run = range(0)
            run = range(run.start if run else at, at + 1)
        if run:
            yield run

    def said(self, span: range) -> str:
        return self.plain[self.tokens[span.start].start : self.tokens[span[-1]].end] if span else ""

    def before(self, at: int) -> str:
        return self.plain[: self.tokens[at].start]

    def after(self, at: int) -> str:
        return self.plain[self.tokens[at].end :]

    def within(self, found: re.Match[str]) -> set[int]:
        """The tokens that a match in `plain` touches."""
        return {at for at, t in enumerate(self.tokens) if t.start < found.end() and t.end > found.start()}

    def tag(self, at: int) -> str:
        return next(tag for word, tag in self.words.items() if at in word)


@lru_cache(2048)
def scan(text: str) -> Text:
    return Text(text)


def is_filler(word: str) -> bool:
    return word in _fillers()


@cache
def _fillers() -> frozenset[str]:
    words = " ".join(lines_of("fillers.txt")).split()
    return frozenset("".join(token.key for token in tokens_of(word)) for word in words)
