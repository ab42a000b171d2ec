"""One spelling for a text, and the words in it."""

import re
import unicodedata
from functools import lru_cache

import rjieba
from opencc import OpenCC

REMEMBERED_LINES = 512  # A turn reads the same message, passages and history many times.
_to_simplified = OpenCC("t2s")
_INVISIBLE = re.compile("[\0\u200b-\u200f\u2060\ufeff\ud800-\udfff]")
_HAN = "\u3400-\u9fff"
_RUN = re.compile(rf"[{_HAN}]+|[^\W_{_HAN}]+(?:'[a-z]+)?")


def simplify(text: str) -> str:
    """Full-width and Traditional characters in their plain forms."""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).replace("’", "'")
    return text if text.isascii() else "\n".join(map(_simplified, text.split("\n")))


@lru_cache(REMEMBERED_LINES)
def _simplified(line: str) -> str:
    return str(_to_simplified.convert(line))


def normalize(text: str) -> str:
    """`simplify`, in lower case and with single spaces."""
    return " ".join(simplify(text).lower().split())


def is_chinese(word: str) -> bool:
    return "\u3400" <= word[:1] <= "\u9fff"


def runs(text: str) -> list[str]:
    """The normalized text's unbroken stretches of Chinese, and its other words and numbers."""
    return _RUN.findall(normalize(text))


def words(text: str) -> list[str]:
    """The normalized words in order, without punctuation."""
    return [word for run in runs(text) for word in (rjieba.cut(run) if is_chinese(run) else [run])]


def content_words(text: str) -> set[str]:
    """Those long enough to tell one text from another, with the words inside a Chinese compound."""
    return set().union(*map(_content_words, text.split("\n")))


@lru_cache(REMEMBERED_LINES)
def _content_words(line: str) -> frozenset[str]:
    found = (
        word for run in runs(line) for word in (rjieba.cut_for_search(run) if is_chinese(run) else [run])
    )
    return frozenset(word for word in found if len(word) > (3 if word.isascii() else 1))
