"""The weighted terms of a text, for keyword search: its words, their parts, and the ideas that they name."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise

import rjieba
from py_rust_stemmers import SnowballStemmer

from huoji.text.normalizing import is_chinese, normalize, runs

Bag = dict[str, float]
_Phrase = tuple[str, ...]

# A plain word and a subject weigh 1.
NAMING_WORD = 0.4  # a word that also named an idea
INNER_PHRASE = 0.4  # a phrase inside a longer one
ASPECT_WEIGHT = 0.6
CHARACTER = 0.4
ASPECT, SUBJECT = "~", "="

_A_NOT_A = re.compile(r"([\u4e00-\u9fff])[不没沒](?=\1)")  # 包不包邮 asks about 包邮
_stem = SnowballStemmer("english").stem_word


def _lines(name: str) -> list[str]:
    text = (files("huoji.knowledge_base") / "vocabulary" / name).read_text("utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def _units(run: str) -> list[str]:
    """What phrases are matched by: characters in Chinese, stems elsewhere."""
    return list(run) if is_chinese(run) else [_stem(run)]


@cache
def _phrase(text: str) -> _Phrase:
    """Cached, since every lexicon in a process holds the same vocabulary."""
    return tuple(unit for run in runs(text) for unit in _units(run))


class Lexicon:
    def __init__(self, synonyms: Iterable[Sequence[str]] = ()) -> None:
        self._fillers = frozenset(" ".join(_lines("fillers.txt")).split())
        groups = [
            (ASPECT if line.startswith(ASPECT) else SUBJECT, line.removeprefix(ASPECT).split("|"))
            for line in _lines("shopping.txt")
        ]
        self._synonyms = [[normalize(word) for word in group] for group in synonyms]
        groups += [(SUBJECT, group) for group in self._synonyms]
        self._ideas: dict[_Phrase, set[str]] = {}
        for number, (kind, phrases) in enumerate(groups):
            for phrase in phrases:
                self._ideas.setdefault(_phrase(phrase), set()).add(f"{kind}{number}")
        self._beginnings = {phrase[:end] for phrase in self._ideas for end in range(1, len(phrase) + 1)}
        recipe = repr((groups, sorted(self._fillers), NAMING_WORD, INNER_PHRASE, ASPECT_WEIGHT, CHARACTER))
        self.name = hashlib.sha256(recipe.encode()).hexdigest()[:12]

    def terms(self, text: str) -> Bag:
        words: list[tuple[str, range]] = []
        units: list[str] = []
        for run in runs(_A_NOT_A.sub("", text)):
            for word in rjieba.cut(run) if is_chinese(run) else [run]:
                start = len(units)
                units += _units(word)
                words.append((word, range(start, len(units))))

        bag: Bag = defaultdict(float)
        naming: set[int] = set()
        for span, ideas in self._phrases(units, whole_words={span for _, span in words}):
            weight = INNER_PHRASE if naming.issuperset(span) else 1
            naming.update(span)
            for idea in ideas:
                bag[idea] += weight * (ASPECT_WEIGHT if idea.startswith(ASPECT) else 1)
        for word, span in words:
            if word not in self._fillers:
                weight = NAMING_WORD if naming.issuperset(span) else 1
                bag[word if is_chinese(word) else units[span.start]] += weight
                for part, share in self._parts(word):
                    bag[part] += weight * share
        return bag

    def rewordings(self, text: str) -> list[str]:
        """The text with one of the shop's synonyms put for another."""
        plain = normalize(text)
        return [
            plain.replace(word, other)
            for group in self._synonyms
            for word in group
            if word and word in plain
            for other in group
            if other != word
        ]

    def ideas(self, text: str) -> list[str]:
        return [term for term in self.terms(text) if term.startswith((ASPECT, SUBJECT))]

    def _parts(self, word: str) -> list[tuple[str, float]]:
        """Chinese is cut into words unreliably and abbreviated freely; English is mistyped."""
        if is_chinese(word):
            pieces = (*word, *map("".join, pairwise(word)))
            return [(piece, CHARACTER) for piece in pieces if piece != word and piece not in self._fillers]
        if word.isalpha() and 3 < len(word) < 20:
            return [(f"#{f'^{word}$'[n : n + 4]}", 1 / (len(word) - 1)) for n in range(len(word) - 1)]
        return []

    def _phrases(self, units: list[str], whole_words: set[range]) -> Iterator[tuple[range, set[str]]]:
        """Every known phrase, from left to right and the longest first."""
        for start in range(len(units)):
            end = start
            while end < len(units) and tuple(units[start : end + 1]) in self._beginnings:
                end += 1
            for span in (range(start, stop) for stop in range(end, start, -1)):
                ideas = self._ideas.get(tuple(units[span.start : span.stop]))
                if ideas and (len(span) > 1 or span in whole_words):
                    yield span, ideas
