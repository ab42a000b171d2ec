"""Finds words inside a message, in Chinese too, where no spaces mark them."""

import re
from collections.abc import Sequence
from zlib import crc32

from huoji.text.normalizing import is_chinese, normalize, runs

TERM_BITS = 18


def squeeze(text: str) -> str:
    """Without spaces or punctuation, so that ORD-2024-001 and ord2024001 are the same."""
    return "".join(runs(text))


def terms_of(text: str) -> set[int]:
    """Hashes of each Chinese character and pair, and of each three other characters.

    Any part of a text has only terms that the text has too.
    """
    plain, grams = squeeze(text), set()
    for index, character in enumerate(plain):
        length = 2 if is_chinese(character) else 3
        if len(gram := plain[index : index + length]) == length:
            grams.add(gram)
        if length == 2:
            grams.add(character)
    return {crc32(gram.encode()) % 2**TERM_BITS for gram in grams}


def contains_all(text: str, words: Sequence[str]) -> bool:
    """An English word must begin a word of the text: "cat" is not in "location"."""
    plain, spaced = squeeze(text), normalize(text)
    return all(
        re.search(f"(?<![a-z]){word.lower()}", spaced)
        if word.isascii() and word.isalpha()
        else squeeze(word) in plain
        for word in words
    )
