"""Amounts of money: whole minor units inside, and what people write outside."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from babel.numbers import get_currency_precision, get_currency_symbol

MAX_MINOR_UNITS = 10**15

# Signs that several currencies share. A currency's code and its international sign always count.
_LOCAL_SIGNS = {
    "CNY": ("¥", "元", "块", "RMB", "人民币"),
    "JPY": ("JP¥", "円", "日元"),
    "USD": ("US$", "美元"),
    **dict.fromkeys(("AUD", "CAD", "HKD", "MXN", "NZD", "SGD", "TWD"), ("$",)),
}
_SIGNED = re.compile(r"(?P<before>[^\d\s.,()+−-]*) ?(?P<number>\d[\d.,' ]*?) ?(?P<after>[^\d\s.,()+−-]*)")
_NUMBER = re.compile(
    r"(?P<whole>\d+|[1-9]\d{0,2}(?P<group>[.,' ])(?:\d{2,3}(?P=group))*\d{3})"
    r"(?:(?P<point>[.,])(?P<fraction>\d+))?"
)
_THOUSANDS_OR_FRACTION = re.compile(r"[1-9]\d{0,2}(?P<mark>[.,])\d{3}")


class BadAmount(ValueError):
    pass


def parse_amount(text: str, currency: str) -> int:
    """Minor units of `¥1,299.00`, `1.299,50 €` or `399元`. Nothing is rounded or guessed."""
    written = unicodedata.normalize("NFKC", text).strip()
    signed = _SIGNED.fullmatch(written) if len(written) <= 40 else None
    if not signed:
        raise BadAmount(f"{text[:40]!r} is not an amount of money, such as 1299.50")
    if not {signed["before"].upper(), signed["after"].upper()} <= _signs(currency):
        raise BadAmount(f"{text!r} is not an amount in {currency}")
    return to_minor_units(_decimal(signed["number"], currency), currency)


@lru_cache
def _signs(currency: str) -> frozenset[str]:
    return frozenset({"", currency, get_currency_symbol(currency, "en"), *_LOCAL_SIGNS.get(currency, ())})


def _decimal(number: str, currency: str) -> Decimal:
    if doubtful := _THOUSANDS_OR_FRACTION.fullmatch(number):
        has_thousandths = get_currency_precision(currency) >= 3
        if doubtful["mark"] == "," and not has_thousandths:
            return Decimal(number.replace(",", ""))
        if doubtful["mark"] == "," or not has_thousandths:
            raise BadAmount(f"{number!r} could be thousands or a fraction; write it as 1299 or 1.29")
    parts = _NUMBER.fullmatch(number)
    if not parts or (parts["point"] and parts["point"] == parts["group"]):
        raise BadAmount(f"{number!r} is not an amount of money, such as 1299.50")
    return Decimal(re.sub(r"\D", "", parts["whole"]) + "." + (parts["fraction"] or "0"))


def to_minor_units(amount: Decimal, currency: str) -> int:
    places = get_currency_precision(currency)
    numerator, denominator = amount.as_integer_ratio()
    minor, rest = divmod(numerator * 10**places, denominator)
    if rest:
        raise BadAmount(f"{amount} has more than the {places} decimal places of {currency}")
    if minor > MAX_MINOR_UNITS:
        raise BadAmount(f"{amount} is too large to be an amount of money")
    return int(minor)


def to_major_units(minor: int, currency: str) -> Decimal:
    return Decimal(minor).scaleb(-get_currency_precision(currency))


def format_money(minor: int, currency: str) -> str:
    """`¥399`, `¥1,299.50`, `$70`. The bare ¥ is the yuan's, so yen are `JP¥`."""
    amount = to_major_units(minor, currency)
    sign = {"CNY": "¥", "JPY": "JP¥"}.get(currency) or get_currency_symbol(currency, "en")
    figure = f"{amount:,.0f}" if amount == int(amount) else f"{amount:,f}"
    return f"{sign} {figure}" if sign[-1].isalpha() else sign + figure
