"""The measurements in a buyer's message, with or without their names and units."""

import math
import re
from dataclasses import dataclass
from typing import cast

from huoji.shop.products.sizes.units import (
    ANY_MEASURE,
    ANY_UNIT,
    INCH,
    JIN,
    NUMBER,
    POUND,
    UNITS,
    WEIGHTS,
    Measure,
    with_plain_figures,
)
from huoji.text.normalizing import normalize

Measurements = dict[Measure, list[float]]
"""In centimetres or kilograms. A figure without a unit has every possible reading, likeliest first."""

MAX_LENGTH = 1000
USUAL_BMI = 21
_NOT_A_BODY = (
    r"[元块件个条双码号岁天折克套包盒只年月日点%:](?<!个(?=[子头]))"
    r"|(?:g|ml|years?|yrs?|yo|months?|days?|dollars?|bucks|usd)\b"
)
_FIGURE = re.compile(
    rf"(?<![\d.$£€¥#])(?<![a-z]-)(?P<number>{NUMBER})(?:\s?[-~到至]\s?(?P<to>{NUMBER}))?(?![\d]|\.\d)"
    rf"(?! ?(?:{_NOT_A_BODY}))(?:[多来]|ish)?[ -]?(?P<unit>(?!in (?:the|a|my|size)\b){ANY_UNIT})?"
)
_FILLER = (
    r"(?:[\s:=~是有为在约围度长量了的]|大[概约]|差不多|应该|可能|现在|目前|才|都|\([a-z]*\)|'s|\b(?:is|are"
    r"|of|at|about|around|approx|roughly|only|just|size|measures?|measurement|length|circumference)\b)*"
)
_NAMED_BEFORE = re.compile(f"(?:{ANY_MEASURE}){_FILLER}$")
_NAMED_AFTER = re.compile(
    rf"(?:\s|的|\b(?:around|round|in|at|across|the|his|her|its|my)\b)*(?:{ANY_MEASURE})"
)
_NOT_A_BODY_BEFORE = re.compile(r"(?:size|eu|us|uk|order|budget|under|[穿码号]|预算|订单|[a-z]{2}\d*-)\s?$")
_SPEAKS_OF_SELF = re.compile(
    r"(?:我|本人|他|她|孩子|宝宝|i'?m|i am|he's|she's|\bis|^)\W*(?:about |around |大概)?$"
)
_THREE_GIRTHS = re.compile(r"(?<![\d-])([2-9]\d|1[0-3]\d)-([2-9]\d)-([2-9]\d|1[0-3]\d)(?![\d-])")
_BODY: dict[Measure, tuple[float, float]] = {
    "height": (40, 230),
    "weight": (0.3, 250),
    "foot": (7, 35),
    "finger": (3.5, 9),
}


@dataclass
class _Figure:
    number: float
    unit: str
    measure: Measure | None
    is_of_self: bool


def parse_measurements(text: str, expected: Measure | None = None) -> Measurements:
    """`expected` is what the buyer was just asked for, which a lone figure then is."""
    written = normalize(text[:MAX_LENGTH])
    plain = _THREE_GIRTHS.sub(r"三围 \1 \2 \3", with_plain_figures(written))
    figures = _figures(plain)
    if "三围" in plain:
        unnamed = (
            each
            for each in figures
            if each.measure is None and each.unit not in WEIGHTS and each.number < 140
        )
        for figure, measure in zip(unnamed, ("chest", "waist", "hip"), strict=False):
            figure.measure = cast(Measure, measure)
    _name_the_rest(figures, expected)
    found: Measurements = {}
    for figure in figures:
        if figure.measure and (
            readings := _readings(figure, figure.measure, is_chinese=_is_chinese(written))
        ):
            found.setdefault(figure.measure, readings)
    if "height" in found and "weight" in found:
        found["weight"] = [likeliest_weight(found["weight"], found["height"][0])]
    return found


def likeliest_weight(kilograms: list[float], height: float) -> float:
    return min(kilograms, key=lambda weight: abs(math.log(weight / (height / 100) ** 2 / USUAL_BMI)))


def _is_chinese(text: str) -> bool:
    return not re.search(r"[a-z]{3}|i'm|\d ?(?:'|ft)|^\d\d-\d\d-[2-5]\d$", text) or bool(
        re.search("[\u3400-\u9fff]", text)
    )


def _figures(text: str) -> list[_Figure]:
    figures, start = [], 0
    matches = list(_FIGURE.finditer(text))
    # As in "170高 130重".
    names_follow = bool(matches and _NAMED_AFTER.match(text, matches[-1].end()))
    for match in matches:
        before, start = text[start : match.start()], match.end()
        unit = match["unit"] or ""
        name = _NAMED_BEFORE.search(before)
        if not name and (after := _NAMED_AFTER.match(text, start)):
            # In "170 体重140" the name is the next figure's, and in "24 inch chest 30 lb" it is this one's.
            is_free = not re.match(rf"{_FILLER}\d", text[after.end() :])
            if names_follow or is_free or (unit and after[0].isascii() and unit not in WEIGHTS):
                name, start = after, after.end()
        measure = cast(Measure, name.lastgroup) if name else None
        if unit in WEIGHTS:
            measure = "weight"
        elif unit and measure == "weight":
            measure = None
        is_code = match[0][-1].isdigit() and re.match("[a-z]", text[start:])
        if not (measure or unit) and (is_code or _NOT_A_BODY_BEFORE.search(before)):
            continue
        low, high = float(match["number"]), float(match["to"] or match["number"])
        if not low <= high <= low * 1.25:  # 163-108 is two figures
            figures.append(_Figure(low, "", None, is_of_self=True))
            low = high
        figures.append(_Figure((low + high) / 2, unit, measure, bool(_SPEAKS_OF_SELF.search(before))))
    return figures


def _name_the_rest(figures: list[_Figure], expected: Measure | None) -> None:
    def lacks(measure: Measure) -> bool:
        return all(figure.measure != measure for figure in figures)

    rest = [figure for figure in figures if figure.measure is None]
    if expected and len(rest) == 1 and lacks(expected) and not (expected == "weight" and rest[0].unit):
        rest[0].measure = expected
        return
    for figure in rest:
        is_in_context = len(figures) > 1 or figure.is_of_self
        centimetres = figure.number * UNITS.get(figure.unit, 100 if figure.number < 2.3 else 1)
        is_metric = figure.unit in ("cm", "厘米", "公分")
        shortest = 100 if is_metric else 80 if not (lacks("weight") or figure.unit) else 140
        if lacks("height") and shortest <= centimetres <= 215 and (is_metric or is_in_context):
            is_whole_metres = not figure.unit and figure.number in (1, 2)
            figure.measure = None if is_whole_metres else "height"
    for figure in rest:
        if figure.measure is None and figure.unit and lacks("length"):
            figure.measure = "length" if UNITS[figure.unit] <= INCH else None
        elif figure.measure is None and lacks("weight") and not lacks("height") and figure.number >= 10:
            figure.measure = "weight"


def _readings(figure: _Figure, measure: Measure, *, is_chinese: bool) -> list[float]:
    if figure.unit:
        factors = [UNITS[figure.unit]]
    elif measure == "weight":
        factors = [JIN if is_chinese else POUND, 1]
    elif measure == "height":
        factors = [100] if figure.number < 3 else [12 * INCH] if figure.number < 8 else [1]
        factors = [INCH, 1] if not is_chinese and 48 <= figure.number <= 84 else factors
    elif measure == "foot":
        factors = [0.1] if figure.number > 60 else [1] if is_chinese or figure.number > 13 else [INCH, 1]
    elif measure == "finger":
        factors = [0.1, 1, INCH]
    elif measure == "waist" and figure.number < 4:
        factors = [UNITS["尺"]]
    else:
        factors = [1, INCH] if is_chinese or figure.number > 60 else [INCH, 1]
    low, high = _BODY.get(measure, (5, 250))
    return [value for factor in factors if low <= (value := round(figure.number * factor, 4)) <= high]
