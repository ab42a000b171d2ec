"""What is measured, and in which units. Lengths are kept in centimetres and weights in kilograms."""

import re
from typing import Literal

Measure = Literal[
    "height",
    "weight",
    "chest",
    "waist",
    "hip",
    "foot",
    "neck",
    "back",
    "head",
    "wrist",
    "hand",
    "finger",
    "length",
]
"""`back` is a pet's. `length` is one that the buyer gave without saying of what."""

MEASURE_WORDS: dict[Measure, str] = {
    "foot": r"脚长|足长|脚掌长?|内长|脚|(?<![\d.])(?<!\d )(?:foot|feet)(?: length)?|insole|heel to toe",
    "back": r"背长|身长|back length|back",
    "height": r"身高|个子|个头|高(?![腰领帮跟])|height|tall",
    "weight": r"体重|重|weigh(?:t|s|ing)?",
    "chest": r"胸围|胸宽|胸|chest|bust|girth|pit to pit",
    "waist": r"腰围|(?<![高低中])腰|waist",
    "hip": r"臀围|臀|hips?",
    "neck": r"颈围|脖围|脖子|领围|neck",
    "head": r"头围|帽围|head",
    "wrist": r"腕围|手围|手腕|wrist",
    "finger": r"指围|手指|fingers?",
    "hand": r"掌围|掌宽|手掌|palms?|hands?(?! ?(?:wash|made))",
}
ANY_MEASURE = "|".join(f"(?P<{name}>(?<![a-z])(?:{words})(?![a-z]))" for name, words in MEASURE_WORDS.items())

INCH, JIN, POUND = 2.54, 0.5, 0.45359237
LENGTHS = {
    **dict.fromkeys(("cm", "cms", "厘米", "公分", "centimeters", "centimetres"), 1.0),
    **dict.fromkeys(("mm", "毫米", "millimeters", "millimetres"), 0.1),
    **dict.fromkeys(("m", "米", "meters", "metres"), 100.0),
    **dict.fromkeys(("in", "ins", "inch", "inches", "英寸", '"'), INCH),
    **dict.fromkeys(("ft", "foot", "feet", "英尺", "'"), 12 * INCH),
    "尺": 100 / 3,
}
WEIGHTS = {
    **dict.fromkeys(("kg", "kgs", "kilo", "kilos", "kilograms", "公斤", "千克"), 1.0),
    **dict.fromkeys(("lb", "lbs", "pound", "pounds", "磅"), POUND),
    **dict.fromkeys(("st", "stone"), 14 * POUND),
    "斤": JIN,
}
UNITS = LENGTHS | WEIGHTS
ANY_UNIT = f"(?:{'|'.join(sorted(UNITS, key=len, reverse=True))})(?![a-z])"
NUMBER = r"\d{1,4}(?:\.\d+)?"

_DIGITS = dict(zip("零一二三四五六七八九两幺〇", (*range(10), 2, 1, 0), strict=True))
_NUMERAL = re.compile(f"[{''.join(_DIGITS)}十百]+(?:点[{''.join(_DIGITS)}]+)?")
_COUNTED = re.compile(r"(?:([一二两])百(零)?)?(?:(.)?(十))?(.)?")
_FEET = re.compile(
    r"(?<![\d.])([1-7]) ?(?:'|ft\.?|foot|feet|英尺) ?(1[01]|\d)(\.\d)?(?!\d)"
    r"(?: ?(?:\"|inch(?:es)?|in\b|英寸))?"
)
_METRES = re.compile(r"(?<![\d.])([12])(?: ?米 ?|m)(\d\d?)(?!\d)(?:cm|厘米)?")
_CHI = re.compile(r"(?<![\d.])([1-4])尺(\d)(?!\d)寸?")
_STONES = re.compile(r"(?<![\d.])(\d\d?) ?(?:stone|st) ?(1[0-3]|\d)(?!\d)(?: ?(?:lbs?|pounds))?")
_FRACTION = re.compile(r"(\d+) ([1357])[/⁄]([248])(?!\d)|(\d+)([1357])⁄([248])")


def with_plain_figures(text: str) -> str:
    """Each figure of a normalized text as one number and one unit: 一米六三 is 163cm, and 5'4 is 162.56cm."""
    text = re.sub("''|′′|[”“]", '"', text).replace("′", "'").replace("‘", "'")
    text = _NUMERAL.sub(lambda it: _arabic(it) + " " * it.string[it.end() :][:1].isdigit(), text)
    text = re.sub(r"(?<![\d.])(\d+)(斤|公斤|尺)半", r"\1.5\2", text)
    text = re.sub(r"(?<=\d),(?=\d(?!\d))|(?<=\b[12]),(?=\d\d ?m\b)", ".", text)
    text = _FRACTION.sub(_decimal, text)
    text = _FEET.sub(lambda it: f"{(int(it[1]) * 12 + float(it[2] + (it[3] or ''))) * INCH:g}cm", text)
    text = _METRES.sub(lambda it: f"{it[1]}{it[2]:0<2}cm", text)
    text = _CHI.sub(r"\1.\2尺", text)
    return _STONES.sub(lambda it: f"{int(it[1]) * 14 + int(it[2])}lb", text)


def _decimal(match: re.Match[str]) -> str:
    whole, above, below = map(int, filter(None, match.groups()))
    return f"{whole + above / below:g}"


def _arabic(match: re.Match[str]) -> str:
    whole, _, fraction = match[0].partition("点")
    before, after = match.string[max(match.start() - 1, 0) : match.start()], match.string[match.end() :][:2]
    if len(match[0]) == 1 and before not in ("米", "尺") and not re.match("[米尺斤磅]|公斤|千克", after):
        return match[0]  # as in 一下 or 两件
    if not {"十", "百"} & set(whole):
        number = _spelt(whole)
    elif (parts := _COUNTED.fullmatch(whole)) and all(parts[n] in (None, *_DIGITS) for n in (3, 5)):
        hundreds, ones = _DIGITS.get(parts[1], 0), _DIGITS.get(parts[5], 0)
        tens = _DIGITS.get(parts[3], 1) if parts[4] else 0
        # 一百二 is 120.
        number = str(
            hundreds * 100 + tens * 10 + ones * (10 if hundreds and not (parts[2] or parts[4]) else 1)
        )
    else:
        return match[0]
    return f"{number}.{_spelt(fraction)}" if fraction else number


def _spelt(digits: str) -> str:
    return "".join(str(_DIGITS[digit]) for digit in digits)
