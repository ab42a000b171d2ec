"""The weighted terms of a text, for keyword search: its words, their parts, and the ideas that they name."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from itertools import pairwise

import rjieba
from py_rust_stemmers import SnowballStemmer

from huoji.knowledge_base.text import is_chinese, runs

Bag = dict[str, float]
_Phrase = tuple[str, ...]

# Beside an idea, the very word that named it counts for less; a word's characters count for less again.
NAMING_WORD = 0.5
CHARACTER = 0.3
ASPECT, SUBJECT = "~", "="

_stem = SnowballStemmer("english").stem_word


def _lines(name: str) -> list[str]:
    text = (files("huoji.knowledge_base") / "vocabulary" / name).read_text("utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def _units(run: str) -> list[str]:
    """What phrases are matched by: characters in Chinese, stems elsewhere."""
    return list(run) if is_chinese(run) else [_stem(run)]


class Lexicon:
    def __init__(self, synonyms: Iterable[Sequence[str]] = ()) -> None:
        self._fillers = frozenset(" ".join(_lines("fillers.txt")).split())
        groups = [
            (ASPECT if line.startswith(ASPECT) else SUBJECT, line.removeprefix(ASPECT).split("|"))
            for line in _lines("shopping.txt")
        ]
        groups += [(SUBJECT, list(group)) for group in synonyms]
        self._ideas: dict[_Phrase, set[str]] = {}
        for number, (kind, phrases) in enumerate(groups):
            for phrase in phrases:
                units = tuple(unit for run in runs(phrase) for unit in _units(run))
                self._ideas.setdefault(units, set()).add(f"{kind}{number}")
        self._beginnings = {phrase[:end] for phrase in self._ideas for end in range(1, len(phrase) + 1)}
        recipe = repr((groups, sorted(self._fillers), NAMING_WORD, CHARACTER))
        self.name = hashlib.sha256(recipe.encode()).hexdigest()[:12]

    def terms(self, text: str) -> Bag:
        words: list[tuple[str, range]] = []
        units: list[str] = []
        for run in runs(text):
            for word in rjieba.cut(run) if is_chinese(run) else [run]:
                start = len(units)
                units += _units(word)
                words.append((word, range(start, len(units))))

        bag: Bag = defaultdict(float)
        naming: set[int] = set()
        for span, ideas in self._phrases(units, whole_words={span for _, span in words}):
            naming.update(span)
            for idea in ideas:
                bag[idea] += 1
        for word, span in words:
            if word in self._fillers:
                continue
            weight = NAMING_WORD if naming.issuperset(span) else 1
            bag[word if is_chinese(word) else units[span.start]] += weight
            if len(span) > 1:  # Chinese is cut into words unreliably, and abbreviated freely.
                pairs = map("".join, pairwise(word)) if len(word) > 2 else ()
                for part in (*word, *pairs):
                    if part not in self._fillers:
                        bag[part] += weight * CHARACTER
        return bag

    def _phrases(self, units: list[str], whole_words: set[range]) -> Iterator[tuple[range, set[str]]]:
        """The known phrases that do not lie inside a longer one."""
        reached = 0
        for start in range(len(units)):
            longest, end = start, start + 1
            while end <= len(units) and (phrase := tuple(units[start:end])) in self._beginnings:
                if phrase in self._ideas and (len(phrase) > 1 or range(start, end) in whole_words):
                    longest = end
                end += 1
            if longest > max(start, reached):
                reached = longest
                yield range(start, longest), self._ideas[tuple(units[start:longest])]
