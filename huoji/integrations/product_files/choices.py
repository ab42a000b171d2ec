"""Options as owners type them: 黑色/M in one cell, or a list of all the colours in another."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product

from huoji.integrations.product_files.entries import Entry
from huoji.shop.products.option_values import (
    LETTER_SIZES,
    is_colour,
    is_letter_size,
    is_size,
    names_colour,
    names_size,
    size_key,
)

MAX_CELL = 1000
MAX_COMBINATIONS = 2000
_OUTSIDE_BRACKETS = r"(?![^(（]*[)）])"
_LIST_MARK = re.compile(r"\s*(?:[、，;；|\n]|,(?!\d{3}\b(?!,))|(?<=\d{3}),)\s*" + _OUTSIDE_BRACKETS)
_SLASH = re.compile(r"\s*[/／]\s*" + _OUTSIDE_BRACKETS)
_PART_MARK = re.compile(r"\s*(?:(?<!\d)[/／]|[/／](?!\d+[A-Y]\b)|[,，;；|+＋_·-])\s*")
_NAMED_PART = re.compile(
    r"([^\d:：,，;；|/]+?)\s*[:：]\s*(.+?)\s*(?:[,，;；|/\s]+(?=[^\d:：,，;；|/\s]+\s*[:：])|[;；]?$)"
)
_HYPHENATED = re.compile(r"[\d.x×]+-(?:[a-z]{3,}|[\d.]+)", re.IGNORECASE)  # 8-inch, 20-30
_NUMBERED_NAME = re.compile(r"\d+ \w+")
_MEASURE = re.compile(r"\d+(\.\d+)?\s*[^\W\d]+")


def spell_out(entries: Sequence[Entry]) -> Iterator[Entry]:
    """One entry for each variant, from the entries of one product."""
    titles = {title for entry in entries for title in entry.options}
    fixed = {title for title in titles if len({entry.options.get(title) for entry in entries}) == 1}
    whole = {title for title in titles if _only_some_have_a_colour(title, entries)}
    for entry in entries:
        if any(len(text) > MAX_CELL for text in entry.options.values()):
            yield replace(entry, fault=f"an option's cell has over {MAX_CELL:,} characters")
            continue
        if not entry.is_typed:
            yield entry
            continue
        lists = {
            name: values
            for title, text in entry.options.items()
            for name, part in ({title: text} if title in whole else _parts(title, text)).items()
            if (values := _values(name, part, is_only=title in fixed))
        }
        count = math.prod(map(len, lists.values()))
        if count > MAX_COMBINATIONS:
            yield replace(entry, fault=f"its options make over {MAX_COMBINATIONS:,} variants")
            continue
        figures = {name: _parallel(entry.cells.get(name, ""), count) for name in ("price", "stock", "sku")}
        for index, chosen in enumerate(product(*lists.values())):
            yield replace(
                entry,
                options=dict(zip(lists, chosen, strict=True)),
                cells=entry.cells | {name: each[index] for name, each in figures.items() if each},
                shares_stock=entry.shares_stock or (count > 1 and not figures["stock"]),
            )


def _only_some_have_a_colour(title: str, entries: Sequence[Entry]) -> bool:
    """Beside "301 豆沙", "308 正红" is a shade's name, and not a size and a colour."""
    texts = {entry.options.get(title, "") for entry in entries}
    numbered = [text for text in texts if len(text) <= MAX_CELL and _NUMBERED_NAME.fullmatch(text)]
    return len({len(_parts(title, text)) for text in numbered}) > 1


@lru_cache(4096)
def _parts(title: str, text: str) -> Mapping[str, str]:
    """A cell that holds several options, as each option's name and value."""
    if named := _NAMED_PART.findall(text):
        return {name.strip(): value for name, value in named}
    if names_colour(title) != names_size(title):
        return {title: text}
    parts = _PART_MARK.split(text) if _PART_MARK.search(text) else text.rsplit(None, 1)
    if len(parts) != 2 or not all(parts):
        return {title: text}
    sizes, colours = [part for part in parts if is_size(part)], [part for part in parts if is_colour(part)]
    if _HYPHENATED.fullmatch(text) and not colours:
        return {title: text}
    colour, size = ("Colour", "Size") if title.isascii() else ("颜色", "尺码")
    if len(sizes) == 1 and (colours or _PART_MARK.search(text) or is_letter_size(sizes[0])):
        other = parts[parts[0] == sizes[0]]
        # The 54片 of "M码 54片" is no colour.
        return {title if other[0].isdigit() and not colours else colour: other, size: sizes[0]}
    if len(colours) == 1 and not sizes and _PART_MARK.search(text):
        return {colour: colours[0], title: parts[parts[0] == colours[0]]}
    return {title: text}


@lru_cache(4096)
def _values(name: str, text: str, *, is_only: bool) -> list[str]:
    """`is_only` if no other row of the product differs here. Beside L/XL, S/M is one size and not two."""
    values = _LIST_MARK.split(text)
    if len(values) == 1:
        slashed, spaced = _SLASH.split(text), text.split()
        is_alike = names_colour(name) or any(
            all(map(test, slashed)) for test in (is_size, is_colour, _MEASURE.fullmatch)
        )
        if not is_size(text) and (len(slashed) > 2 or (len(slashed) == 2 and is_only and is_alike)):
            values = slashed
        elif all(map(is_size, spaced)) or (not text.isascii() and all(map(is_colour, spaced))):
            values = spaced
    return list(dict.fromkeys(each for value in values if value for each in _size_range(value)))


def _size_range(text: str) -> Sequence[str]:
    ends = [size_key(end) for end in re.split(r"\s*(?:[-~～–—至到]|\bto\b)\s*", text)]
    if len(ends) == 2 and all(end in LETTER_SIZES for end in ends):
        return LETTER_SIZES[LETTER_SIZES.index(ends[0]) : LETTER_SIZES.index(ends[1]) + 1] or [text]
    return [text]


def _parallel(text: str, count: int) -> list[str]:
    """A cell such as 59/89 that has one figure for each listed value."""
    if count < 2 or len(text) > MAX_CELL:
        return []
    figures = re.split(r"\s*(?:[/／、;；|\n，]|, )\s*", text)
    is_parallel = len(figures) == count and all(re.search(r"\d", each) for each in figures)
    return figures if is_parallel else []
