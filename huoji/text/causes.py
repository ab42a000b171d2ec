"""Translates the English sentences with which the program says what is wrong.

They are raised in every package, stored with documents and alerts, and passed between processes as plain
text. So, as with gettext, the English sentence is the key, and blanks mark the parts of it that vary.
"""

import re
import tomllib
from pathlib import Path

LONGEST = 2000
"""A longer line is no sentence of ours, and would be slow to match."""
DEEPEST = 8
_BLANK = re.compile(r"\{\w*\}")
_BREAK = re.compile(r"[:;.] |(?<=\?) ")
_FIELD_AND_VALUE = re.compile(r"([a-z_]+)(,? )(.+)")
_MARKS = {": ": "：", "; ": "；", ". ": "。", ", ": "、", " ": " "}


class Causes:
    """Every `.toml` file in a folder, of English sentences without their full stops, and their Chinese.

    A blank `{}` is data, which stays as it is. `{cause}` is another such sentence, and is translated too.
    A translation names the blanks by position: `{0}`, `{1}`.
    """

    def __init__(self, folder: Path) -> None:
        self.entries: dict[str, str] = {
            english: translated
            for file in sorted(folder.glob("*.toml"))
            for english, translated in tomllib.loads(file.read_text("utf-8")).items()
        }
        # A blank at the start would swallow another sentence's opening. Then the most exact goes first.
        ordered = sorted(self.entries, key=lambda each: (each.startswith("{"), -len(_BLANK.sub("", each))))
        self._templates = [(_BLANK.split(english), english) for english in ordered]

    def translate(self, text: str) -> str:
        """What is not known, such as another service's own words, stays in English."""
        return "\n".join(self._translate(line.strip(), DEEPEST) for line in text.splitlines())

    def _translate(self, text: str, depth: int) -> str:
        if not depth or len(text) > LONGEST:
            return text
        return self._as_sentence(text, depth - 1) or self._in_parts(text, depth - 1) or text

    def _as_sentence(self, text: str, depth: int) -> str | None:
        for literals, english in self._templates:
            if (values := _values(literals, text.rstrip(".:"))) is None:
                continue
            blanks = list(zip(_BLANK.findall(english), values, strict=True))
            if all(blank != "{}" or _is_data(value) for blank, value in blanks):
                filled = [
                    value if blank == "{}" else self._translate(value, depth) for blank, value in blanks
                ]
                return self.entries[english].format(*filled)
        return None

    def _in_parts(self, text: str, depth: int) -> str | None:
        """A place before its cause, two sentences, or a field before its value or the next field."""
        if (named := _FIELD_AND_VALUE.fullmatch(text)) and named[1] in self.entries:
            before, mark, after = named.groups()
        elif cut := _BREAK.search(text):
            before, mark, after = text[: cut.start()], cut[0], text[cut.end() :]
        else:
            return None
        first, rest = self._translate(before, depth), self._translate(after, depth)
        return None if (first, rest) == (before, after) else first + _MARKS[mark] + rest


def _is_data(value: str) -> bool:
    """Not a clause that merely stands beside the sentence, nor a field's name before a quoted value."""
    return value.startswith(("'", '"', "{")) or not (_BREAK.search(value) or re.match("[a-z_]+ ['\"]", value))


def _values(literals: list[str], text: str) -> list[str] | None:
    """What stands between the literal parts, each as short as it can be. None if the text does not fit."""
    if len(literals) == 1:
        return [] if text == literals[0] else None
    first, *middle, last = literals
    if not (text.startswith(first) and text[len(first) :].endswith(last)):
        return None
    rest, values = text[len(first) : len(text) - len(last)], []
    for literal in middle:
        value, found, rest = rest.partition(literal)
        if not found:
            return None
        values.append(value)
    return [*values, rest]
