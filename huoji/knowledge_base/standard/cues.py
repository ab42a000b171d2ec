"""Finds names and cues in a text.

A cue such as `refund + card|bank ! gift` needs a word from each group, and none of those after the `!`.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Self

from py_rust_stemmers import SnowballStemmer

from huoji.knowledge_base.standard.library import FOLDER
from huoji.text.normalizing import is_chinese, normalize

_stem = SnowballStemmer("english").stem_word
_TOKEN = re.compile(r"[\u3400-\u9fff]+|[a-z]+(?:'[a-z]+)?|\d+|[$£€¥:]")
_QUANTITIES = {
    "time": r"(?:\d |[一两二三四五六七八九十半])个?(?:工作日|自然日|小时|天|日|周|星期|月|年)"
    r"|当天|当日|次日|隔天"
    r"| (?:\d+|a|one|two|three|four|five|six|seven|ten|fourteen|thirti|same|next)"
    r" (?:busi |work |calendar )?(?:hour|day|week|month|year) ",
    "money": r"\d (?:元|块|dollar|pound|euro|usd)|[$£€¥] \d",
    "clock": r"\d : \d\d|(?:\d |[八九十])点|\d [ap]m |周一|monday",
}


def spaced(text: str) -> str:
    """Runs of Chinese, English stems and numbers, each between spaces, so that words match whole."""
    tokens = _TOKEN.findall(normalize(text))
    # Short words stay as they are, or UPS would be "up".
    return f" {' '.join(_stem(each) if each.isascii() and len(each) > 3 else each for each in tokens)} "


def _pattern(words: str) -> str:
    def one(word: str) -> str:
        if word.startswith("<"):
            kind = word.strip("<>")
            return _QUANTITIES.get(kind) or _pattern("|".join(_names()[kind]))
        plain = re.escape(spaced(word).strip())
        return plain if any(map(is_chinese, word)) else f"(?<= ){plain}(?= )"

    return "|".join(map(one, words.split("|")))


@cache
def _names() -> dict[str, list[str]]:
    kinds = tomllib.loads((FOLDER / "names.toml").read_text("utf-8"))
    return {kind: [name.replace("_", " ") for name in text.split()] for kind, text in kinds.items()}


@cache
def _name_patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(kind, re.compile(_pattern(f"<{kind}>"))) for kind in _names()]


@cache
def _first_spellings() -> dict[str, str]:
    names = (name.split("|") for kind in _names().values() for name in kind)
    return {spaced(spelling).strip(): name[0] for name in names for spelling in name}


def names_in(text: str) -> set[tuple[str, str]]:
    """The kind and the name of each courier, way to pay, place and country that the text names."""
    plain = spaced(text)
    return {
        (kind, _first_spellings()[found])
        for kind, names in _name_patterns()
        for found in names.findall(plain)
    }


@dataclass(frozen=True)
class Cue:
    needed: tuple[re.Pattern[str], ...]
    barred: re.Pattern[str] | None

    @classmethod
    def parse(cls, cue: str) -> Self:
        needed, _, barred = cue.partition(" ! ")
        groups = tuple(re.compile(_pattern(group)) for group in needed.split(" + "))
        return cls(groups, re.compile(_pattern(barred)) if barred else None)

    def matches(self, sentence: str, heading: str = "") -> bool:
        """Both are `spaced`. The heading may supply what the sentence leaves unsaid, but not everything."""
        whole = heading + sentence
        return (
            all(group.search(whole) for group in self.needed)
            and bool(self.needed[-1].search(sentence))
            and not (self.barred and self.barred.search(whole))
        )
