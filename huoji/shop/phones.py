"""Phone numbers, as shops store them and as people type them."""

import re
import unicodedata
from datetime import tzinfo
from functools import cache, lru_cache

import phonenumbers
from babel import Locale
from babel.core import get_global
from babel.numbers import get_territory_currencies

_WRITTEN = re.compile(r"\(?\+?[0-9 ().-]{1,40}")
_MAINLAND = re.compile(r"(?:\+86|0086|86)?(1[3-9]\d{9})")
# Mainland marketplaces hand out a relay number with an extension: 17012345678-1234.
_RELAYED = re.compile(r"(?:\+?86[ -]?)?(?:1[3-9]\d{9}|95\d{3,12})[ -]\d{3,6}|1[3-9]\d{13}")
_OTHER_NAMES = {"usa": "US", "united states of america": "US", "uk": "GB", "中国大陆": "CN"}


@lru_cache(4096)
def real_phone(text: str, countries: tuple[str, ...] = (), likely: tuple[str, ...] = ()) -> str:
    """One spelling for each number, or "" for a masked, virtual or partial one.

    A mainland mobile number is its eleven digits, and any other is `+` and its digits. Without a country
    code, a number belongs to one of the order's `countries`, or to a `likely` one where it is valid there.
    If none fits, it stays as its digits.
    """
    written = unicodedata.normalize("NFKC", text).strip().lstrip("'")
    if not _WRITTEN.fullmatch(written):
        return ""
    places = countries or likely
    if _RELAYED.fullmatch(written) and (not places or "CN" in places or not written.startswith("95")):
        return ""
    number = re.sub(r"^00(?=[1-9])", "+", re.sub(r"[^0-9+]", "", written))
    digits = number.lstrip("+")
    if not 7 <= len(digits) <= 15 or len(set(digits)) == 1:
        return ""
    if not (_MAINLAND.fullmatch(number) and places[:1] in ((), ("CN",))):
        number = _with_country_code(number, countries, likely) or number
    return mainland[1] if (mainland := _MAINLAND.fullmatch(number)) else number


def _with_country_code(number: str, countries: tuple[str, ...], likely: tuple[str, ...]) -> str | None:
    is_international = number.startswith("+")
    readings = {}
    for country in (None,) if is_international else (*countries, *likely):
        try:
            readings[country] = phonenumbers.parse(number, country)
        except phonenumbers.NumberParseException:
            continue
    named = [readings[country] for country in (None, *countries) if country in readings]
    whole = phonenumbers.ValidationResult.IS_POSSIBLE
    found = (
        next(filter(phonenumbers.is_valid_number, named), None)
        or next((each for each in named if phonenumbers.is_possible_number_with_reason(each) == whole), None)
        or next(filter(phonenumbers.is_valid_number, readings.values()), None)
    )
    return phonenumbers.format_number(found, phonenumbers.PhoneNumberFormat.E164) if found else None


def international_phone(text: str) -> str:
    """`real_phone` for a number that begins with its country code, with or without the `+`.

    Telegram leaves the `+` out, and the American 13800000001 is not the Chinese 13800000001.
    """
    return real_phone("+" + text.strip().lstrip("+"))


def is_mainland(number: str) -> bool:
    return bool(_MAINLAND.fullmatch(number))


def same_phone(one: str, other: str) -> bool:
    number = real_phone(one)
    return bool(number) and number == real_phone(other)


def country_code(name: str) -> str:
    """The two letters of a country that is given by them, or by its English or Chinese name. Else ""."""
    return _countries().get(name.strip().casefold(), "") if name else ""


@cache
def _countries() -> dict[str, str]:
    codes = phonenumbers.SUPPORTED_REGIONS
    names = {
        name.casefold(): code
        for language in ("en", "zh")
        for code, name in Locale(language).territories.items()
        if code in codes
    }
    return names | _OTHER_NAMES | {code.casefold(): code for code in codes}


@lru_cache
def likely_countries(zone: tzinfo | None, currency: str) -> tuple[str, ...]:
    """Where the buyer is, going by the shop's time zone and the order's currency."""
    name = get_global("zone_aliases").get(str(zone), str(zone))
    home = country_code(get_global("zone_territories").get(name, ""))
    if home and currency in get_territory_currencies(home):
        return (home,)
    return tuple(filter(None, (country_code(currency[:2]), home)))
