"""Words that mean the same, and words that are a kind of another. The files are in vocabulary/."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from huoji.agents.understanding.products.tokens import tokens_of

VOCABULARY = Path(__file__).parent / "vocabulary"
GOODS, COLOUR, TOPIC = "@", "%", "?"
"""An idea is one of these marks and its first word, such as `%黑`."""
WHO = frozenset({"?儿童", "?老人", "?男士", "?女士"})
"""The topics that say whom goods are for."""
MEASURED = frozenset(
    TOPIC + word
    for word in [
        "重量",
        "容量",
        "尺寸",
        "长度",
        "宽度",
        "高度",
        "厚度",
        "承重",
        "功率",
        "续航",
        "电池",
        "声音",
        "亮度",
        "数量",
        "材质",
        "保质期",
    ]
)
"""The topics on which any two products can be set side by side."""
LONGEST_PHRASE = 6

_Phrase = tuple[str, ...]


def lines_of(name: str) -> list[str]:
    lines = (VOCABULARY / name).read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def is_idea(term: str) -> bool:
    return term[0] in (GOODS, COLOUR, TOPIC)


class Thesaurus:
    def __init__(self) -> None:
        self._ideas: defaultdict[_Phrase, set[str]] = defaultdict(set)
        self._parents: defaultdict[str, set[str]] = defaultdict(set)
        for mark, name in ((GOODS, "goods.txt"), (COLOUR, "colours.txt"), (TOPIC, "topics.txt")):
            self._read(mark, lines_of(name))
        self._first = {phrase[0] for phrase in self._ideas}

    def _read(self, mark: str, lines: Sequence[str]) -> None:
        kinds = []
        for line in lines:
            same, _, narrower = line.partition(">")
            idea = mark + same.split("|")[0].strip()
            for words in same.split("|"):
                self._ideas[_phrase(words)].add(idea)
            kinds += [(words.strip(), idea) for words in narrower.split("|") if words.strip()]
        for words, parent in kinds:
            if words.startswith("#"):  # any figure in this unit
                self._parents[words].add(parent)
                continue
            ideas = self._ideas[_phrase(words)]
            own = {idea for idea in ideas if idea[0] == mark} or {mark + words}
            ideas.update(own)
            for idea in own - {parent}:
                self._parents[idea].add(parent)

    def ideas_in(self, keys: Sequence[str]) -> Iterator[tuple[range, set[str]]]:
        """Every known phrase, from left to right and the longest first."""
        for start, key in enumerate(keys):
            longest = min(len(keys), start + LONGEST_PHRASE) if key in self._first else start
            for stop in range(longest, start, -1):
                if ideas := self._ideas.get(tuple(keys[start:stop])):
                    yield range(start, stop), ideas

    def parents(self, idea: str) -> set[str]:
        return self._parents.get(idea, set())

    def ancestors(self, idea: str) -> set[str]:
        found: set[str] = set()
        newest = {idea}
        while newest := {parent for each in newest for parent in self.parents(each)} - found:
            found |= newest
        return found


@cache
def thesaurus() -> Thesaurus:
    return Thesaurus()


def _phrase(words: str) -> _Phrase:
    return tuple(token.key for token in tokens_of(words.strip()))
