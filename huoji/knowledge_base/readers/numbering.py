"""The numbers of a list's items, which HTML and Word do not store as text."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

_ROMAN = {100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}
_CHINESE = ["", *"一二三四五六七八九"]


def numeral(number: int, style: str) -> str:
    """`style` is one of Word's number formats."""
    if style.endswith("Letter") and 0 < number <= 26:
        text = chr(ord("a") + number - 1)
    elif style.endswith("Roman") and 0 < number < 400:
        text = ""
        for value, letters in _ROMAN.items():
            count, number = divmod(number, value)
            text += letters * count
    elif re.match("chinese|japanese|taiwanese|ideograph", style) and 0 < number < 100:
        tens, ones = divmod(number, 10)
        text = (_CHINESE[tens] if tens > 1 else "") + ("十" if tens else "") + _CHINESE[ones]
    elif style.startswith("decimalEnclosedCircle") and 0 < number <= 20:
        text = chr(ord("①") + number - 1)
    else:
        text = str(number)
    return text.upper() if style.startswith("upper") else text


class _Level(NamedTuple):
    start: int
    style: str
    template: str


def word_value(parent: Element | None, path: str, name: str = "val") -> str:
    """An attribute of the element at a path, both without their namespaces."""
    steps = "/".join(step if step == "." else f"{{*}}{step}" for step in path.split("/"))
    element = None if parent is None else parent.find(steps)
    attributes = {} if element is None else element.attrib
    return next((value for key, value in attributes.items() if key.endswith(f"}}{name}")), "")


class WordNumbering:
    """Counts a Word document's numbered paragraphs as Word does: on across whatever stands between them."""

    def __init__(self, numbering: Element, styles: Element) -> None:
        self._definitions = {
            word_value(each, ".", "abstractNumId"): each for each in numbering.iterfind("{*}abstractNum")
        }
        self._lists = {word_value(each, ".", "numId"): each for each in numbering.iterfind("{*}num")}
        self._styles = {word_value(each, ".", "styleId"): each for each in styles.iterfind("{*}style")}
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def next_label(self, paragraph: Element) -> str:
        """Such as `2.` or `（三）`. Empty for a bullet or a plain paragraph."""
        style = self._styles.get(word_value(paragraph, "pPr/pStyle"))
        list_id = word_value(paragraph, "pPr/numPr/numId") or word_value(style, "pPr/numPr/numId")
        depth = int(word_value(paragraph, "pPr/numPr/ilvl") or word_value(style, "pPr/numPr/ilvl") or 0)
        if list_id not in self._lists:
            return ""
        definition = word_value(self._lists[list_id], "abstractNumId")
        levels, restarts = self._levels(self._lists[list_id], definition)
        if depth not in levels:
            return ""
        counts = {n: count for n, count in self._counts.get(definition, {}).items() if n <= depth}
        if depth in restarts and (list_id, depth) not in self._begun:
            counts[depth] = restarts[depth]
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else levels[depth].start
        self._counts[definition] = counts
        self._begun.add((list_id, depth))
        label = levels[depth].template
        for n, level in levels.items():
            label = label.replace(f"%{n + 1}", numeral(counts.get(n, level.start), level.style))
        return "" if levels[depth].style in ("bullet", "none") else label

    def _levels(self, numbered_list: Element, definition: str) -> tuple[dict[int, _Level], dict[int, int]]:
        """The list's levels, and the number from which it starts any of them again."""
        shared = self._definitions.get(definition, Element("")).iterfind("{*}lvl")
        levels = {
            depth: _Level(
                int(word_value(level, "start") or 1),
                word_value(level, "numFmt"),
                word_value(level, "lvlText") or f"%{depth + 1}.",
            )
            for level in (*shared, *numbered_list.iterfind("{*}lvlOverride/{*}lvl"))
            for depth in [int(word_value(level, ".", "ilvl") or 0)]
        }
        restarts = {
            int(word_value(override, ".", "ilvl") or 0): int(start)
            for override in numbered_list.iterfind("{*}lvlOverride")
            if (start := word_value(override, "startOverride"))
        }
        return levels, restarts
