"""Phone numbers, as shops store them and as people type them."""

import re
import unicodedata

_WRITTEN = re.compile(r"\+?[0-9 ().-]+")
_MAINLAND = re.compile(r"(?:\+86|0086|86)?(1[3-9]\d{9})")
# Marketplaces hand out a relay number with an extension: 17012345678-1234.
_RELAYED = re.compile(r"(?:\+?86[ -]?)?(?:1[3-9]\d{9}|95\d{3,12})[ -]\d{3,6}")


def real_phone(text: str) -> str:
    """One spelling for each number, or "" for a masked, virtual or partial one.

    A mainland mobile number is its eleven digits. Any other keeps its `+`, if it has one.
    """
    written = unicodedata.normalize("NFKC", text).strip().lstrip("'")
    if not _WRITTEN.fullmatch(written) or _RELAYED.fullmatch(written):
        return ""
    number = re.sub(r"[^0-9+]", "", written)
    if mainland := _MAINLAND.fullmatch(number):
        return mainland[1]
    number = re.sub(r"^00(?=[1-9])", "+", number)
    digits = number.lstrip("+")
    is_relay = len(number) == 15 and _MAINLAND.match(number)
    is_filler = len(set(digits)) == 1
    return number if 7 <= len(digits) <= 15 and not is_relay and not is_filler else ""


def international_phone(text: str) -> str:
    """`real_phone` for a number that begins with its country code, with or without the `+`.

    Telegram leaves the `+` out, and the American 13800000001 is not the Chinese 13800000001.
    """
    return real_phone("+" + text.strip().lstrip("+"))


def same_phone(one: str, other: str) -> bool:
    number = real_phone(one)
    return bool(number) and number == real_phone(other)
