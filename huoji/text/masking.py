"""Hides phone, ID-card and bank-card numbers, and leaves order and tracking numbers alone.

They are all long rows of digits, so a number is judged by its shape, its checksum and the word before it.
A word can make a number private. Only being known as an order's or a parcel's frees a card's shape.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, MutableMapping
from dataclasses import dataclass, replace
from typing import Any

PHONE, ID_CARD, BANK_CARD = "[phone]", "[ID card]", "[bank card]"


class _PlainForms(dict[int, str]):
    """For `translate`. One character for one, so that positions in the plain text hold for the original."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        kind, narrow = unicodedata.category(character), unicodedata.normalize("NFKC", character)
        if kind == "Nd":
            plain = str(unicodedata.decimal(character))
        elif kind in ("Zs", "Cf") or character == "\t":
            plain = " "
        elif kind == "Pd" or character in "−ー─":
            plain = "-"
        else:
            plain = narrow if len(narrow) == 1 else character
        if code <= 0xFFFF:
            self[code] = plain
        return plain


_PLAIN = _PlainForms()
_LOOSE_NUMBER = re.compile(r"[0-9]++(?:[\s._/·•・~|*-]++[0-9]++)*+(?:[ -]{0,3}[Xx](?![A-Za-z0-9]))?")
_LOOSE_GROUP = re.compile(r"[0-9]+|[Xx]")
_NUMBER = re.compile(r"\+?\(?\+?[0-9]+(?:(?:\) ?|[ -]?\(| - | {1,2}|[-.])[0-9]+)*(?:[Xx](?![A-Za-z0-9]))?")
_GROUP = re.compile(r"\+?\(?\+?[0-9]+[Xx]?")
_DIGITS_ONLY = str.maketrans("x", "X", " +-.()")
_MOST_GROUPS, _FEWEST_DIGITS, _LONGEST_PHONE, _MOST_DIGITS = 19, 7, 13, 19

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
_CARD_WORD = r"(?:(?<![显声网存])卡|身[份分][证證]|\b(?:card|visa|mastercard|amex))"
_ENDING = (
    r"(?:尾[号號数]|[后後末][四4]位|ending|ends|last (?:four|4)(?: digits)?)(?:[\s:是为為]|in|with|is|are)*+"
)
_CARD_ENDING = re.compile(
    rf"{_CARD_WORD}(?:[\s的号號]|'s|number)*+{_ENDING}([0-9]{{4}})(?![0-9])"
    rf"|{_ENDING}([0-9]{{4}})(?=的?(?:[银銀]行|信用|储蓄|借记|那张)?卡)",
    re.IGNORECASE,
)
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


@dataclass(frozen=True)
class PrivateNumber:
    """Where one stands in a text."""

    start: int
    end: int
    placeholder: str
    is_certain: bool = False
    """It has a card's or an ID's shape, and is also called one."""


def mask(text: str, keep: Collection[str] = ()) -> str:
    """`keep` names order and tracking numbers that are known to be such, whatever they look like."""
    return rewrite(text, {number: number.placeholder for number in find_private(text, keep)})


def find_private(text: str, keep: Collection[str] = ()) -> list[PrivateNumber]:
    """In the order written."""
    plain = plain_form(text)
    checked = _merged(_by_checksum(plain, keep))
    rest = rewrite(plain, {number: "\0" * (number.end - number.start) for number in checked})
    return _merged([*checked, *_as_written(rest, keep), *_card_endings(rest)])


def rewrite(text: str, replacements: Mapping[PrivateNumber, str]) -> str:
    """With each of these numbers of the text, given in the order written, replaced."""
    parts, done = [], 0
    for number, replacement in replacements.items():
        parts += [text[done : number.start], replacement]
        done = number.end
    return "".join([*parts, text[done:]])


def plain_form(text: str) -> str:
    """With ASCII digits, spaces and dashes, and of the same length."""
    return text.translate(_PLAIN)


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


def _by_checksum(plain: str, keep: Collection[str]) -> Iterator[PrivateNumber]:
    """A valid card number, or an ID's birth date, is evidence enough however the digits are set apart."""
    for number in _LOOSE_NUMBER.finditer(plain):
        groups = list(_LOOSE_GROUP.finditer(plain, *number.span()))
        for index, first in enumerate(groups):
            digits = ""
            for group in groups[index : index + _MOST_GROUPS]:
                digits += group[0].upper()
                if len(digits) > _MOST_DIGITS or _MOBILE.fullmatch(group[0]):
                    break
                if (placeholder := _card_or_id(digits)) and not _is_known(digits, keep):
                    is_named = _label_before(plain, first.start()) in ("id", "card")
                    yield PrivateNumber(first.start(), group.end(), placeholder, is_named)


def _as_written(plain: str, keep: Collection[str]) -> Iterator[PrivateNumber]:
    """Those that are known by how they are usually written, or by the word before them."""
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
                is_named = (
                    _WRITTEN_CARD.fullmatch(plain, start, end) and _label_before(plain, start) == "card"
                )
                yield PrivateNumber(start, end, placeholder, bool(is_named))
            del groups[:used]


def _card_endings(plain: str) -> Iterator[PrivateNumber]:
    """They would be taken for the end of a phone number."""
    for ending in _CARD_ENDING.finditer(plain):
        placeholder = ID_CARD if ending[0].startswith("身") else BANK_CARD
        yield PrivateNumber(*ending.span(ending.lastindex or 0), placeholder, is_certain=True)


def _merged(numbers: Iterable[PrivateNumber]) -> list[PrivateNumber]:
    """Where digits can be read in two ways, both readings are hidden."""
    merged: list[PrivateNumber] = []
    for number in sorted(numbers, key=lambda each: (each.start, -each.end)):
        if merged and number.start < merged[-1].end:
            merged[-1] = replace(merged[-1], end=max(merged[-1].end, number.end))
        else:
            merged.append(number)
    return merged


def _label_before(plain: str, start: int) -> str | None:
    before = plain[max(0, start - 30) : start]
    follows_a_number = before[-2:-1].isdigit()
    found = None if follows_a_number else _LABEL.search(before)
    return found.lastgroup if found else None


def _next_number(plain: str, groups: list[tuple[int, int]], keep: Collection[str]) -> tuple[int, str]:
    """How many of these groups of digits make the first number, and its placeholder if it is private."""
    start = groups[0][0]
    label = _label_before(plain, start)

    readings: list[tuple[int, str, str]] = []
    for used, (_, end) in enumerate(groups, 1):
        written = plain[start:end]
        digits = written.translate(_DIGITS_ONLY)
        if len(digits) > _MOST_DIGITS:
            break
        if len(digits) >= _FEWEST_DIGITS:
            if _SHOP_HOTLINE.fullmatch(digits) or _is_known(digits, keep):
                return used, ""
            readings.insert(0, (used, written, digits))
    is_code = label in (None, "kept") and _CODE_PREFIX.search(plain[max(0, start - 30) : start])
    for used, written, digits in readings:
        if _WRITTEN_CARD.fullmatch(written):
            return used, BANK_CARD
        if is_code:  # SF1234567890, ORD-2024-001
            continue
        # "订单 13800138000" is far more often a customer's phone, given to find the order, than an order.
        if _MOBILE.fullmatch(digits) and not _SIZES_OR_PRICES.search(written):
            return used, PHONE
        if label != "kept" and _is_written_as_phone(written, digits):
            return used, PHONE
    if label in _LABELLED:
        placeholder, fewest, most = _LABELLED[label]
        for used, written, digits in readings:
            if fewest <= len(digits) <= most and not re.match(r"20[0-9]{2}[-.][0-9]{1,2}[-.]", written):
                return used, placeholder
    return 1, ""


def _is_known(digits: str, keep: Collection[str]) -> bool:
    """A phone number may stand inside an order's by chance, so only a longer row counts there."""
    known = (each.translate(_DIGITS_ONLY) for each in keep)
    return any(digits in each if len(digits) > _LONGEST_PHONE else each.endswith(digits) for each in known)


def _card_or_id(digits: str) -> str:
    if _ID.fullmatch(digits):  # A mistyped one still gives away the birthday, so no checksum is asked for.
        return ID_CARD
    return BANK_CARD if _CARD.fullmatch(digits) and _passes_luhn(digits) else ""


def _is_written_as_phone(written: str, digits: str) -> bool:
    international = "+" in written[:2] or _DIALLED_ABROAD.match(written)
    return bool((international and 8 <= len(digits) <= 15) or _WRITTEN_PHONE.fullmatch(written))


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * 2, 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0
