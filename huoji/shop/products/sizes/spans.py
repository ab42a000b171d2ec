"""A size chart's cells as spans of centimetres or kilograms."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from huoji.shop.products.sizes.chart import Span
from huoji.shop.products.sizes.measurements import likeliest_weight
from huoji.shop.products.sizes.units import (
    ANY_UNIT,
    INCH,
    JIN,
    LENGTHS,
    NUMBER,
    POUND,
    UNITS,
    WEIGHTS,
    Measure,
)

# How much larger than the body a garment must be, in centimetres.
EASE: dict[Measure, float] = {"chest": 4, "hip": 2, "foot": 0.5}
FIGURE = re.compile(f"({NUMBER}) ?({ANY_UNIT})?")
_UP_TO = re.compile("以下|以内|内$|不超过|小于|[<≤]|under|up to|below|less|max")
_FROM = re.compile(r"以上|大于|[>≥+]|over|above|more|and up|& up|\bmin")


def stated_unit(measure: Measure, *texts: str) -> float | None:
    units = WEIGHTS if measure == "weight" else LENGTHS
    for text in texts:
        # In a sentence, "in" is a preposition, and 尺 begins 尺码.
        for unit in re.findall(rf"(?<![a-z])(?!in [a-z]|尺[码寸]|'s){ANY_UNIT}", text):
            if unit in units and (unit not in ("foot", "feet") or measure == "height"):
                return units[unit]
    return None


def likely_unit(
    measure: Measure, name: str, cells: Sequence[str], heights: Sequence[Span | None] | None
) -> float | None:
    """None where the figures leave it open."""
    numbers = [float(number) for cell in cells for number, _ in FIGURE.findall(cell)]
    if not (typical := numbers and median(numbers)):
        return None
    if measure == "weight":
        usual = POUND if name.isascii() else JIN
        if ends := [end for span in heights or () if span for end in (span.low, span.high) if end]:
            return likeliest_weight([typical * usual, typical], median(ends)) / typical
        return None if name.isascii() else usual
    if measure == "height" and typical < 3:
        return 100
    if measure == "foot":
        return 0.1 if typical > 60 else INCH if typical < 13 and name.isascii() else 1
    if measure == "waist" and typical < 4:
        return UNITS["尺"]
    return INCH if name.isascii() and max(numbers) < (84 if measure == "height" else 60) else 1


def span_of(cell: str, unit: float, measure: Measure) -> Span | None:
    # A cell may repeat itself in another unit: 56-61 cm (22-24 in).
    text = re.split(r"(?<=\S)\s*[(/]", cell)[0]
    figures = FIGURE.findall(text)[:2]
    units = WEIGHTS if measure == "weight" else LENGTHS
    if not figures or any(own and own not in units for _, own in figures):
        return None
    unit = units.get(figures[-1][1], unit)
    ends = sorted(round(float(number) * units.get(own, unit), 4) for number, own in figures)
    if len(ends) == 1 and _UP_TO.search(text):
        return Span(None, ends[0])
    if len(ends) == 1 and _FROM.search(text):
        return Span(ends[0], None)
    return Span(ends[0], ends[-1])


def worn(span: Span, measure: Measure, *, is_half: bool) -> Span:
    low, high = (end and end * (2 if is_half else 1) - EASE.get(measure, 0) for end in (span.low, span.high))
    return Span(low, high)


def around_points(spans: list[Span | None], measure: Measure, header: str = "") -> list[Span | None]:
    """A size with one figure fits up to it from the size below.

    A height or a weight goes to the nearest, unless the header or the cells say "up to".
    """
    points = sorted({span.high for span in spans if span and span.high})
    if not points:
        return spans
    first, last = (
        (points[1] - points[0], points[-1] - points[-2]) if len(points) > 1 else (points[0] / 20,) * 2
    )
    edges = [points[0] - first, *points]
    if _UP_TO.search(header) or all(span.low is None for span in spans if span):
        edges[0] = 0
    elif measure in ("height", "weight"):
        edges = [(low + high) / 2 for low, high in pairwise([*edges, points[-1] + last])]
    # The small step keeps a figure that is in the chart from fitting two sizes.
    around = {
        point: Span(low + 0.01, high) for point, (low, high) in zip(points, pairwise(edges), strict=True)
    }
    return [around.get(span.high or 0) if span else None for span in spans]
