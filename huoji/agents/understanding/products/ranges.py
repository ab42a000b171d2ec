"""Whom each variant is for, where the shop says so in passing: "S 0-3 months, M 3-6 months"."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from huoji.agents.understanding.products.text import Text
from huoji.agents.understanding.products.tokens import ANY_UNIT, tokens_of
from huoji.shop.products.model import Product
from huoji.shop.products.sizes.chart import SizeChart
from huoji.text.normalizing import normalize

_NUMBER, _UNIT = r"\d+(?:\.\d+)?", rf" ?(?:{ANY_UNIT})(?![a-z])"
_RANGE = re.compile(
    rf"(?<![\d.])(?:(?P<low>{_NUMBER})(?P<low_unit>{_UNIT})? ?(?:[-~–到至]|to) ?|(?P<under>up to |under ))?"
    rf"(?P<high>{_NUMBER})(?P<unit>{_UNIT})(?:(?P<over>以上|起| ?\+| and (?:up|over))|(?P<below>以下|以?内))?"
)
_FEET_AND_INCHES = re.compile(r"""(?<![\d.])(\d) ?(?:'|ft) ?(\d\d?)(?: ?(?:"|in\b))?""")
_GAP = r"(?![a-z\d])[^\d,;.。]{0,12}?(?=\d|up to|under)"

Figure = tuple[str, float]
"""A unit, and how many of it."""


@dataclass(frozen=True)
class Range:
    option: str
    value: str
    unit: str
    low: float
    high: float
    written: str


def figures_in(text: Text) -> list[Figure]:
    tokens = tokens_of(_in_inches(text.plain))
    return [(token.unit, float(token.key.removesuffix(token.unit))) for token in tokens if token.unit]


def ranges_of(product: Product, chart: SizeChart | None = None, notes: Iterable[str] = ()) -> list[Range]:
    """From a value itself, the words after it in the description or `notes`, its columns or its chart row."""
    prose = _in_inches(normalize(" ; ".join((product.description, *product.attributes.values(), *notes))))
    found: list[Range] = []
    for option, values in product.options.items():
        rows = {value: chart.sizes[at].cells for at, value in chart.offered(values).items()} if chart else {}
        own: list[Range] = []
        for value in values:
            label = re.compile(rf"(?<![a-z\d.'-]){re.escape(normalize(value))}{_GAP}")
            variants = (each for each in product.variants if each.options.get(option) == value)
            cells = (value, *rows.get(value, {}).values(), *next(variants).attributes.values())
            matches = [each for cell in cells for each in _RANGE.finditer(normalize(cell))]
            matches += filter(None, (_RANGE.match(prose, each.end()) for each in label.finditer(prose)))
            own += _ranges(option, value, matches)
        found += own if len({each.value for each in own}) > 1 else []
    return found


def is_for(product: Product, figure: Figure) -> bool:
    """Whether the shop gives a range that has the figure: 适合2-3人, "for 15-40F"."""
    own = (value for each in product.variants for value in each.attributes.values())
    prose = normalize(" ; ".join((product.description, *product.attributes.values(), *own)))
    return fitting(_ranges("", "", _RANGE.finditer(prose)), [figure]) is not None


def fitting(ranges: Iterable[Range], figures: Iterable[Figure]) -> Range | None:
    """On a border, the larger. Of several that begin alike, the narrowest."""
    given = dict(figures)
    inside = [each for each in ranges if each.unit in given and each.low <= given[each.unit] <= each.high]
    return max(
        (each for each in inside if each.unit == inside[0].unit),
        key=lambda each: (each.low, -each.high),
        default=None,
    )


def _in_inches(plain: str) -> str:
    """6'3 is one figure."""
    return _FEET_AND_INCHES.sub(lambda found: f"{12 * int(found[1]) + int(found[2])}in", plain)


def _ranges(option: str, value: str, matches: Iterable[re.Match[str]]) -> Iterator[Range]:
    for found in matches:
        unit, end = _figure(found["high"], found["unit"])
        if found["over"]:
            yield Range(option, value, unit, end, math.inf, found[0])
        elif found["low"] or found["under"] or found["below"]:
            _, start = _figure(found["low"] or "0", found["low_unit"] or found["unit"])
            yield Range(option, value, unit, start, end, found[0])


def _figure(number: str, unit: str) -> Figure:
    token = tokens_of(number + unit.strip())[0]
    return token.unit, float(token.key.removesuffix(token.unit))
