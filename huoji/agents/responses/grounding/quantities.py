"""Figures in a text, in a form in which 两年, 24 months and 2-year are equal."""

import re
from dataclasses import dataclass
from decimal import Decimal

MONEY, PERIOD, RATE, TIME, COUNT = "money", "period", "rate", "time", "count"

# spellings: (dimension, how many of the dimension's base unit)
_UNITS: dict[str, tuple[str, str]] = {
    "seconds?|secs?|秒": ("seconds", "1"),
    "minutes?|mins?|分钟": (PERIOD, "1"),
    "hours?|hrs?|h|个?小时": (PERIOD, "60"),
    "(?:working |business |calendar )?days?|nights?|个?(?:工作日|自然日)|天|日(?=内)": (PERIOD, "1440"),
    "weeks?|个?(?:星期|礼拜)|周": (PERIOD, "10080"),
    "months?|个月|期": (PERIOD, "43200"),
    "years?|年": (PERIOD, "518400"),
    "%|percent|per cent": (RATE, "0.01"),
    "kg|kilos?|kilograms?|公斤|千克": ("weight", "1000"),
    "斤": ("weight", "500"),
    "g|grams?|克": ("weight", "1"),
    "ml|毫升": ("volume", "1"),
    "l|litres?|liters?|升(?![级为到])": ("volume", "1000"),
    "mm|毫米": ("length", "1"),
    "cm|厘米|公分": ("length", "10"),
    "metres?|meters?|米": ("length", "1000"),
    "inch(?:es)?|英?寸": ("inches", "1"),
    "w|watts?|瓦": ("power", "1"),
    "mah|毫安时?": ("charge", "1"),
    "°[cf]?|degrees?|度": ("temperature", "1"),
    "points?|积分": ("points", "1"),
    "[件个条双台只盒袋罐包瓶套份把张本次]|left|units?|pieces?|pairs?|in stock": (COUNT, "1"),
}
_CURRENCIES = {
    "¥|rmb|cny|yuan|元|块钱?|人民币": "CNY",
    r"\$|usd|dollars?|bucks|美元|美金": "USD",
    "£|gbp|pounds?|quid|英镑": "GBP",
    "€|eur|euros?|欧元": "EUR",
}
_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_SPELLED = {word: n for n, word in enumerate(_ONES.split())}
_SPELLED |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)} | {"eighteen": 18}
_DIGIT_OF = {numeral: value for value, numeral in enumerate("零一二三四五六七八九")} | {"两": 2}
_SCALE_OF = {"十": 10, "百": 100, "千": 1000}

_DIGITS = r"\d{1,12}(?:,\d{3}(?!\d))*(?:\.\d{1,6})?"
_WORD = rf"\b(?:{'|'.join(_SPELLED)})(?:[- ](?:{'|'.join(_SPELLED)}))?\b"
_HAN = "[零一二两三四五六七八九十][零一二两三四五六七八九十百千万]{0,8}"
_NUMBER = rf"(?:{_DIGITS}|{_HAN}|{_WORD}|半(?=年|个?小时|个月)|\ban?(?= (?:week|month|year)))"
_SIGN = r"[¥$£€]|\b(?:rmb|cny|usd|gbp|eur)"
_QUANTITY = re.compile(
    rf"(?<![a-z\d.#])(?<!周)(?<!星期)(?:(?P<sign>{_SIGN}) ?)?(?:(?P<low>{_NUMBER}) ?(?:-|–|~|到|至|to"
    rf"|and(?= \d)|or) ?[¥$£€]?)?"
    rf"(?P<value>{_NUMBER})(?![\d])(?:[ -]?(?P<unit>折|(?:{'|'.join([*_CURRENCIES, *_UNITS])})(?![a-z])))?"
)
_CLOCK = re.compile(
    rf"(?P<part>[上中下]午|早上|晚上|凌晨)? ?(?<![\d.:])(?P<hour>\d{{1,2}}|{_HAN})"
    r"(?:(?::(?P<minute>\d\d)|点(?P<half>半)?(?![点儿]))(?: ?(?P<m>[ap])\.?m\b)?"
    r"|(?:\.(?P<dot>\d\d))? ?(?P<m2>[ap])\.?m\b)"
    r"|\b(?:noon|midday)\b"
)
_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
)
DATE = re.compile(
    r"(?<![\w-])\d{4}[-/](?P<m1>\d\d?)[-/](?P<d1>\d\d?)"
    r"|(?:\d{4} ?年 ?)?(?P<m2>\d\d?) ?月 ?(?P<d2>\d\d?) ?[日号]?"
    rf"|\b(?P<d3>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<m3>{_MONTH})(?:,? \d{{4}})?"
    rf"|\b(?P<m4>{_MONTH})\.? (?P<d4>\d\d?)(?:st|nd|rd|th)?\b(?:,? \d{{4}})?",
    re.ASCII,
)
_CODE = re.compile(
    r"(?<![a-z\d])(?:[a-z]+-?\d|#\d|\d{7})[a-z\d-]*|\d+(?:-\d+){2,}|\b\d+(?:st|nd|rd|th)\b|第.", re.ASCII
)
_LIFETIME, EVER = re.compile("lifetime|终身|永久"), Decimal(10**9)
# Figures of speech: "have a nice day", 一块儿, 一个问题.
_IDIOM = re.compile(r"一(?:块|天|[件个条双台只盒袋罐包瓶套份把张本期次])|十分钟?$")


@dataclass(frozen=True)
class Quantity:
    value: Decimal
    dimension: str | None
    """None for a bare number."""
    written: Decimal
    """The value before its unit was applied."""
    text: str
    start: int
    currency: str = ""

    def equals(self, other: "Quantity") -> bool:
        if self.currency and other.currency and self.currency != other.currency:
            return False
        if self.dimension == other.dimension == RATE:
            return other.value in (self.value, 1 - self.value)  # 95折 is 5% off
        if self.dimension == other.dimension:
            return self.value == other.value
        loose = {self.dimension, other.dimension} & {None, COUNT}
        same = self.written == other.written or (
            RATE in (self.dimension, other.dimension) and self.value == other.value
        )
        return (
            same
            and bool(loose)
            and (None in loose or not {self.dimension, other.dimension} & {MONEY, PERIOD, RATE})
        )


def find_quantities(plain: str) -> list[Quantity]:
    """Both ends of a range count. Dates and codes such as K87 do not."""

    def blank(found: re.Match[str]) -> str:
        return " " * len(found[0])

    plain = _CODE.sub(blank, DATE.sub(blank, re.sub(r"(?<=\d)x(?=\d)", "×", plain)))
    times = [found for found in _CLOCK.finditer(plain) if found["part"] or found["hour"] != "一"]
    quantities = [_time(found) for found in times]
    quantities += [
        Quantity(EVER, PERIOD, EVER, found[0], found.start()) for found in _LIFETIME.finditer(plain)
    ]
    for found in _QUANTITY.finditer(_CLOCK.sub(blank, plain)):
        marked = found["unit"] or found["sign"]
        if (marked or found["value"][0].isdigit()) and not _IDIOM.fullmatch(found[0]):
            quantities += [_quantity(found, number) for number in (found["low"], found["value"]) if number]
    return quantities


def money(amount: Decimal, currency: str) -> Quantity:
    known = currency if currency in _CURRENCIES.values() else ""
    return Quantity(amount, MONEY, amount, str(amount), 0, known)


def _quantity(found: re.Match[str], number: str) -> Quantity:
    value, unit = _value(number), found["sign"] or found["unit"] or ""
    if unit == "折":
        if not number[0].isdigit() and all(numeral in _DIGIT_OF for numeral in number):
            value = Decimal("".join(str(_DIGIT_OF[numeral]) for numeral in number))
        return Quantity(value / (10 if value < 10 else 100), RATE, value, found[0], found.start())
    for spellings, currency in _CURRENCIES.items():
        if re.fullmatch(spellings, unit):
            return Quantity(value, MONEY, value, found[0], found.start(), currency)
    for spellings, (dimension, scale) in _UNITS.items():
        if re.fullmatch(spellings, "天" if unit == "日" else unit):
            return Quantity(value * Decimal(scale), dimension, value, found[0], found.start())
    return Quantity(value, None, value, found[0], found.start())


def _time(found: re.Match[str]) -> Quantity:
    hour = _value(found["hour"] or "12")
    minute = int(found["minute"] or found["dot"] or (30 if found["half"] else 0))
    # On a twelve-hour dial, since "from 9 to 6" leaves the rest to the reader.
    return Quantity(hour % 12 * 60 + minute, TIME, hour, found[0].strip(), found.start())


def _value(number: str) -> Decimal:
    if number[0].isdigit():
        return Decimal(number.replace(",", ""))
    if number in ("半", "a", "an"):
        return Decimal("0.5" if number == "半" else 1)
    if number.isascii():
        first, *rest = (_SPELLED[word] for word in re.split("[- ]", number))
        return Decimal(first * 100 if rest == [100] else first + sum(rest))
    total = section = digit = 0
    for numeral in number:
        if numeral == "万":
            total, section, digit = (total + section + digit or 1) * 10_000, 0, 0
        elif numeral in _SCALE_OF:
            section, digit = section + (digit or 1) * _SCALE_OF[numeral], 0
        else:
            digit = _DIGIT_OF[numeral]
    return Decimal(total + section + digit)
