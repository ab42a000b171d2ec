"""Numbers and dates as a spreadsheet shows them under a number format such as `0%` or `m月d日`."""

import calendar
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

# A workbook names these by number alone. Those left out follow the reader's region, or change nothing.
BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 12: "# ?/?", 13: "# ??/??"},
    **{5: "#,##0", 6: "#,##0", 7: "#,##0.00", 8: "#,##0.00", 37: "#,##0", 38: "#,##0"},
    **{39: "#,##0.00", 40: "#,##0.00", 15: "d mmm yyyy", 16: "d mmm", 17: "mmm yyyy", 18: "h:mm AM/PM"},
    **{19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm", 45: "mm:ss"},
    **{27: "yyyy年m月", 28: "m月d日", 30: "yyyy-mm-dd", 31: "yyyy年m月d日", 32: "h时mm分"},
    **{33: "h时mm分ss秒", 57: "yyyy年m月", 58: "m月d日"},
}
_TOKEN = re.compile(
    r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|g/通用格式|am/pm|上午/下午'
    r"|(?:# +)?\?+/[?\d]+|y+|m+|d+|h+|s+|a{3,4}|.",
    re.IGNORECASE | re.DOTALL,
)
_GENERAL = ("general", "g/通用格式", "@")
_HALF_DAYS = ("am/pm", "上午/下午")
_DATE_PART = re.compile(r"y+|m+|d+|h+|s+", re.IGNORECASE)
_DIGITS = ("0", "#", "?")
_EXCEL_EPOCH = datetime.fromisoformat("1899-12-30")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def shown_value(value: object, number_format: str) -> str | None:
    """None where the format adds nothing to the stored value, or is one that is not understood."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    if not number_format or isinstance(value, bool | str | timedelta) or re.search(r"\[[<>=]", number_format):
        return None
    if isinstance(value, time):
        return _moment(datetime.combine(_EXCEL_EPOCH, value), sections[0])
    if isinstance(value, date):
        return _moment(value if isinstance(value, datetime) else datetime.combine(value, time()), sections[0])
    assert isinstance(value, int | float)
    if any(_DATE_PART.fullmatch(token) for token in sections[0]) and not set(_DIGITS) & set(sections[0]):
        # Calamine does not know the built-in Chinese date formats, and passes on the count of days.
        return _moment(_EXCEL_EPOCH + timedelta(days=value), sections[0]) if 0 <= value < 1e6 else None
    number = Decimal(format(value, ".15g"))
    if number == 0 and len(sections) > 2:
        return _number(number, sections[2])
    shown = _number(abs(number), sections[0])
    return f"-{shown}" if shown and number < 0 else shown


def _literal(token: str) -> str:
    if token.startswith("["):  # A colour, or a currency and its region: [$€-407].
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if len(token) > 1 and token[0] in "_*":  # Padding.
        return ""
    return token[1:-1] if token.startswith('"') else token.removeprefix("\\")


def _number(number: Decimal, tokens: list[str]) -> str | None:
    if not number.is_finite() or "E" in tokens or "e" in tokens:
        return None
    number *= 100 ** tokens.count("%")
    places = [n for n, token in enumerate(tokens) if token in _DIGITS]
    parts = [_literal(token) for token in tokens]
    for n, token in enumerate(tokens):
        if token.casefold() in _GENERAL:
            parts[n] = f"{number.normalize():f}"
        elif "?/" in token and not token.startswith('"'):
            parts[n] = _fraction(number, token.partition("/")[2])
    if places:
        first, end = places[0] - (tokens[places[0] - 1] == "."), places[-1] + 1
        if tokens[end : end + 1] == [","]:  # Shown in thousands.
            return None
        parts[first:end] = [_digits(number, tokens[first:end])]
    return "".join(parts).strip()


def _digits(number: Decimal, pattern: list[str]) -> str:
    point = pattern.index(".") if "." in pattern else len(pattern)
    whole_pattern, decimals = pattern[:point], [token for token in pattern[point:] if token in _DIGITS][:30]
    rounded = _EXACT.quantize(number, Decimal(1).scaleb(-len(decimals)))
    whole, _, fraction = format(rounded, ",f" if "," in whole_pattern else "f").partition(".")
    digits = list(whole.zfill(whole_pattern.count("0")) if number or set(pattern) != {"?"} else "")
    if "," not in whole_pattern:  # Text may stand between the digits, as in 000-0000-0000.
        filled = [
            ("".join(digits[-1:]) and digits.pop()) if token in _DIGITS else _literal(token)
            for token in reversed(whole_pattern)
        ]
        digits += reversed(filled)
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    return "".join(digits) + (f".{fraction}" if fraction else "")


def _fraction(number: Decimal, denominator: str) -> str:
    largest = int(denominator) if denominator.isdigit() else 10 ** len(denominator) - 1
    whole, rest = divmod(Fraction(number).limit_denominator(max(largest, 1)), 1)
    return " ".join(str(part) for part in (whole, rest) if part) or "0"


def _moment(moment: datetime, tokens: list[str]) -> str | None:
    codes = [token.casefold() for token in tokens]
    if "[$-f800]" in codes or "[$-x-sysdate]" in codes:  # The reader's own long date.
        return None
    moment = (moment + timedelta(milliseconds=500)).replace(microsecond=0)
    hour = (moment.hour % 12 or 12) if set(_HALF_DAYS) & set(codes) else moment.hour
    weekday = "一二三四五六日"[moment.weekday()]
    names = {
        **{"yy": f"{moment:%y}", "yyyy": str(moment.year), "aaa": weekday, "aaaa": f"星期{weekday}"},
        **{"mmm": calendar.month_abbr[moment.month], "mmmm": calendar.month_name[moment.month]},
        **{"ddd": calendar.day_abbr[moment.weekday()], "dddd": calendar.day_name[moment.weekday()]},
        **{code: code.upper().split("/")[moment.hour >= 12] for code in _HALF_DAYS},
    }
    numbers = {"y": moment.year, "m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    units = {n: code[0] for n, code in enumerate(codes) if _DATE_PART.fullmatch(code)}
    order = ["", *units.values(), ""]
    parts = [names.get(code) or _literal(token) for code, token in zip(codes, tokens, strict=True)]
    for place, (n, unit) in enumerate(units.items()):
        if codes[n] not in names:
            is_minute = unit == "m" and (order[place] == "h" or order[place + 2] == "s")
            parts[n] = str(moment.minute if is_minute else numbers[unit]).zfill(min(len(codes[n]), 2))
    return "".join(parts).strip() if units else None
