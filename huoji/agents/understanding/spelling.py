"""Mends swapped letters in the few words that say what is wanted."""

import re

_KEY_WORDS = "return returns refund cancel exchange order address invoice delivery tracking received"
_BY_LETTERS = {(word[0], *sorted(word)): word for word in _KEY_WORDS.split()}
_WORD = re.compile(r"\b[a-z]{5,8}\b", re.ASCII | re.IGNORECASE)


def respelled(text: str) -> str:
    """ "Retrun" and "cancle" become what was meant."""

    def mended(found: re.Match[str]) -> str:
        word = found[0].lower()
        return _BY_LETTERS.get((word[0], *sorted(word)), found[0])

    return _WORD.sub(mended, text)
