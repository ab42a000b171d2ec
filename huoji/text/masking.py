"""Hides phone, ID-card and bank-card numbers, and leaves order and tracking numbers alone.

They are all long rows of digits, so a number is judged by the word before it, its shape and its checksum.
"""

import re
from collections.abc import Collection, Mapping, MutableMapping
from typing import Any

PHONE, ID_CARD, BANK_CARD = "[phone]", "[ID card]", "[bank card]"

# One character for one, so that positions in the plain text hold for the original too.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "\u3000\xa0\u2009\u202f\u200b\t‐‑–—−", "      -----"
)
_NUMBER = re.compile(r"\+?\(?\+?[0-9]+(?:(?:\) ?|[ -]?\(| - | {1,2}|[-.])[0-9]+)*(?:[Xx](?![A-Za-z0-9]))?")
_GROUP = re.compile(r"\+?\(?\+?[0-9]+[Xx]?")
_DIGITS_ONLY = str.maketrans("x", "X", " +-.()")
_MOST_GROUPS, _FEWEST_DIGITS, _MOST_DIGITS = 19, 7, 19

_LABEL = re.compile(
    r"(?:(?P<kept>订单|訂單|[单單][号號]|[运運][单單]|快[递遞]|物流|流水号|交易号|编号|序列号"
    r"|\b(?:orders?|tracking|waybill|parcel|invoice|serial|imei|sku))"
    r"|(?P<phone>手[机機][号號]|[电電][话話]|座机|联系方式|致电"
    r"|\b(?:phone (?:number|no|is)|phone ?:|telephone|tel|mobile|cell|whatsapp|call))"
    r"|(?P<id>身[份分][证證]|[证證]件|\b(?:id card|id number|identity card|ssn))"
    r"|(?P<card>[银銀]行卡|信用卡|储蓄卡|借记卡|卡[号號]|\b(?:card|visa|mastercard|amex|bank account)))"
    r"(?:[\s:#=_\"'*.是为為号號码碼]|改[成为]|换成|number|no|id|is|me|on|at)*$",
    re.IGNORECASE,
)
_LABELLED = {"phone": (PHONE, 7, 15), "id": (ID_CARD, 9, 18), "card": (BANK_CARD, 13, 19)}
_CODE_PREFIX = re.compile(r"(?<![A-Za-z])(?!(?:VX|WX|TEL|ID|V)[-_]?$)[A-Z]{1,6}[-_]?$")

_MOBILE = re.compile(r"(?:(?:00)?86)?1[3-9][0-9]{9}")
_SIZES_OR_PRICES = re.compile(r"^(?:[0-9]{2} ){3}|\.[0-9]{2}(?: |$)")
_SHOP_HOTLINE = re.compile(r"[48]00[0-9]{7}")
_WRITTEN_PHONE = re.compile(
    r"\(?0[1-9][0-9]{1,3}[) -]{1,2}[0-9]{3,4}[ -]?[0-9]{3,4}"  # 010-12345678, 020 7946 0958
    r"|(?:1[ .-])?(?:\([2-9][0-9]{2}\) ?|[2-9][0-9]{2}[ .-])[0-9]{3}[ .-][0-9]{4}"  # (415) 555-0132
    r"|0(?:10|2[0-9]|[3-9][0-9]{2})[2-8][0-9]{7}"  # 01062345678
    r"|0[1-9](?:[ .][0-9]{2}){4}"  # 06 12 34 56 78
)
_DIALLED_ABROAD = re.compile(r"00[1-9][0-9]{0,2}[ -](?!1[3-9][0-9]{9})")
_ID = re.compile(r"[1-8][0-9]{5}(?:19|20)[0-9]{2}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01])[0-9]{3}[0-9X]")
_CARD = re.compile(r"(?:62|60|9[05])[0-9]{14,17}|(?:4[0-9]|5[1-5]|2[2-7]|35|65)[0-9]{14}|3[47][0-9]{13}")
# In fours, or UnionPay's: a card even with a digit mistyped.
_WRITTEN_CARD = re.compile(r"[3-6][0-9]{3}(?:[ -][0-9]{4}){3}(?:[ -]?[0-9]{3})?|62[0-9]{14}(?:[0-9]{3})?")


def mask(text: str, keep: Collection[str] = ()) -> str:
    """`keep` names order and tracking numbers that are known to be such, whatever they look like."""
    plain = text.translate(_PLAIN)
    parts, done = [], 0
    for number in _NUMBER.finditer(plain):
        if len(number[0]) < _FEWEST_DIGITS:
            continue
        groups = [group.span() for group in _GROUP.finditer(plain, *number.span())]
        while groups:
            used, placeholder = _next_number(plain, groups[:_MOST_GROUPS], keep)
            if placeholder:
                start, end = groups[0][0], groups[used - 1][1]
                if plain[start] == "(" and ")" not in plain[start:end]:
                    start += 1
                parts += [text[done:start], placeholder]
                done = end
            del groups[:used]
    return "".join([*parts, text[done:]])


def mask_all(value: Any) -> Any:
    """`mask` for every text in nested mappings and lists."""
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, Mapping):
        return {name: mask_all(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask_all(item) for item in value]
    return value


def mask_log(_logger: object, _method: str, event: MutableMapping[str, Any]) -> MutableMapping[str, Any]:
    """A structlog processor. Put it just before the renderer, after exceptions have become text."""
    for name, value in event.items():
        if name != "exc_info" and not name.startswith("_"):
            event[name] = mask_all(repr(value) if isinstance(value, BaseException) else value)
    return event


def _next_number(plain: str, groups: list[tuple[int, int]], keep: Collection[str]) -> tuple[int, str]:
    """How many of these groups of digits make the first number, and its placeholder if it is private."""
    start = groups[0][0]
    before = plain[max(0, start - 30) : start]
    follows_a_number = before[-2:-1].isdigit()
    found = None if follows_a_number else _LABEL.search(before)
    label = found.lastgroup if found else None
    prefix = _CODE_PREFIX.search(before) if label in (None, "kept") else None

    readings: list[tuple[int, str, str]] = []
    for used, (_, end) in enumerate(groups, 1):
        written = plain[start:end]
        digits = written.translate(_DIGITS_ONLY)
        if len(digits) > _MOST_DIGITS:
            break
        if len(digits) >= _FEWEST_DIGITS:
            if _SHOP_HOTLINE.fullmatch(digits) or (keep and _is_known(written, digits, keep)):
                return used, ""
            readings.insert(0, (used, written, digits))
    if prefix:  # SF1234567890, ORD-2024-001
        return 1, ""
    for used, written, digits in readings:
        # "订单 13800138000" is far more often a customer's phone, given to find the order, than an order.
        if _MOBILE.fullmatch(digits) and not _SIZES_OR_PRICES.search(written):
            return used, PHONE
        if label != "kept" and (placeholder := _by_shape(written, digits)):
            return used, placeholder
    if label in _LABELLED:
        placeholder, fewest, most = _LABELLED[label]
        for used, written, digits in readings:
            if fewest <= len(digits) <= most and not re.match(r"20[0-9]{2}[-.][0-9]{1,2}[-.]", written):
                return used, placeholder
    return 1, ""


def _is_known(written: str, digits: str, keep: Collection[str]) -> bool:
    return any(known.endswith((written, digits)) for known in keep)


def _by_shape(written: str, digits: str) -> str:
    if _ID.fullmatch(digits):  # A mistyped one still gives away the birthday, so no checksum is asked for.
        return ID_CARD
    if (_CARD.fullmatch(digits) and _passes_luhn(digits)) or _WRITTEN_CARD.fullmatch(written):
        return BANK_CARD
    international = "+" in written[:2] or _DIALLED_ABROAD.match(written)
    if (international and 8 <= len(digits) <= 15) or _WRITTEN_PHONE.fullmatch(written):
        return PHONE
    return ""


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * 2, 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0
