"""A text as tokens: Chinese characters, English stems, and figures with their units."""

import re
from dataclasses import dataclass

from py_rust_stemmers import SnowballStemmer

_stem = SnowballStemmer("english").stem_word
# Spellings, by the unit that they are compared in and how many of it they are. Buyers write G for GB.
_UNITS = {
    ("g", 1): "g gb gram grams gig gigs 克",
    ("g", 1000): "kg kgs kilo kilos tb t 千克 公斤",
    ("g", 500): "斤",
    ("ml", 1): "ml 毫升",
    ("ml", 1000): "l liter liters litre litres 升",
    ("mm", 1): "mm 毫米",
    ("mm", 10): "cm 厘米 公分",
    ("mm", 1000): "m meter meters metre metres 米",
    ("in", 1): 'in inch inches " 英寸 寸',
    ("ft", 1): "ft foot feet ' 英尺",
    ("lb", 1): "lb lbs pound pounds 磅",
    ("oz", 1): "oz ounce ounces",
    ("mah", 1): "mah 毫安",
    ("w", 1): "w watt watts 瓦",
    ("v", 1): "v volt volts 伏",
    ("h", 1): "h hr hrs hour hours 小时",
    ("month", 1): "month months mo mths 个月 月龄 月",
    ("month", 12): "yo year_old years_old year-old yr_old 岁 周岁",
    ("degree", 1): "degree degrees ° °c °f f 度 摄氏度",
    ("db", 1): "db decibels 分贝",
    ("lm", 1): "lm lumen lumens 流明",
    ("stage", 1): "段",
    ("person", 1): "人 个人 口人 人份 people person persons adults",
    ("cup", 1): "cup cups",
    ("k", 1): "k",
    ("mp", 1): "mp megapixel megapixels",
}
_UNIT_OF = {
    spelling.replace("_", " "): unit for unit, spellings in _UNITS.items() for spelling in spellings.split()
}
ANY_UNIT = "|".join(sorted(_UNIT_OF, key=len, reverse=True))
_NUMERALS = dict(zip("零一二三四五六七八九两俩仨", (*range(10), 2, 2, 3), strict=True))
NUMBER_WORDS = {
    word: count
    for count, word in enumerate(
        ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), 1
    )
}
_PLACES = {"十": 10, "百": 100, "千": 1000, "万": 10000}
NUMERAL = "[一二两三四五六七八九十][零一二两三四五六七八九十百千万]{0,8}"
_TOKEN = re.compile(
    r"\dx[sl](?![a-z])"
    # After a space, m and l are sizes and "in" is a word.
    rf"|(?P<number>\d{{1,9}}(?:\.\d+)?"
    rf"|(?:{NUMERAL}|半)(?=[米斤升寸克瓦岁度]|段(?!时间)|个月|[个口]?人|周岁|公斤|毫[升安])"
    rf"|(?:a|one)(?= (?:kilo|litre|liter|metre|meter)\b)"
    rf"|(?:{'|'.join(NUMBER_WORDS)})(?= (?:people|person|adults|cup)))"
    rf"(?:(?:[ -](?!(?:[mlt]|in)\b|[ml]码))?(?P<unit>{ANY_UNIT})(?!(?<=[a-z'])[a-z]))?"
    r"|[a-z]{1,2}\d+[a-z]?(?![a-z\d])|[a-zà-ÿ]+(?:'[a-z]+)?|[^\W\d_]"
)


@dataclass(frozen=True, slots=True)
class Token:
    key: str
    """The same for `1.5L` and `1500毫升`, and for `boot` and `boots`."""
    start: int
    end: int
    number: float | None = None
    """As written, whatever the unit."""
    unit: str = ""


def tokens_of(plain: str) -> list[Token]:
    """Of a normalized text."""
    return [
        _token(found) for found in _TOKEN.finditer(re.sub(r"(?<=[\d\u4e00-\u9fff])[x×*](?=\d)", " ", plain))
    ]


def number_of(written: str) -> float:
    """Of digits, or of Chinese numerals such as 两百五."""
    if written[0].isdigit():
        return float(written)
    total, digit, place = 0, 0, 10
    for character in written:
        if character in _PLACES:
            place = _PLACES[character]
            total = (total + digit) * place if place > total > 0 else total + (digit or 1) * place
            digit = 0
        else:
            digit, place = _NUMERALS.get(character, 0), 10 if character == "零" else place
    return total + digit * place // 10 or 0.5


def _token(found: re.Match[str]) -> Token:
    if not found["number"]:
        word = found[0].removesuffix("'s")
        if word == "kilo":
            return Token("1000g", *found.span(), 1, "g")
        return Token(_stem(word) if word.isascii() else word, *found.span())
    number = {"a": 1, **NUMBER_WORDS}.get(found["number"]) or number_of(found["number"])
    unit, factor = _UNIT_OF.get(found["unit"], ("", 1))
    return Token(f"{number * factor:.10g}{unit}", *found.span(), number, unit)
