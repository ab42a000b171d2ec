"""The values in an order file's cells. Each function raises `ValueError` with the cause and the cure."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Literal

from babel.numbers import is_currency

from huoji.shop.orders.model import Parcel
from huoji.shop.orders.numbers import MAX_LENGTH
from huoji.shop.phones import real_phone

RefundState = Literal["done", "unclear", "closed"]

RUINED = "a spreadsheet has rounded it. Export again, and import the file without saving it in Excel"
_CURRENCY_WORDS = {
    **dict.fromkeys(("RMB", "人民币", "元"), "CNY"),
    **{"美元": "USD", "欧元": "EUR", "€": "EUR", "英镑": "GBP", "£": "GBP"},
    **{"日元": "JPY", "港币": "HKD", "港元": "HKD"},
}
_REFUND_STATES: dict[RefundState | None, re.Pattern[str]] = {
    "closed": re.compile("关闭|取消|撤销|拒绝|失败|驳回|declined|rejected|cancell?ed|failed"),
    None: re.compile("^[无未没否]|^no|换货|补寄|补发|维修|正常"),
    "unclear": re.compile("部分|中$|待|partial"),
    "done": re.compile("退款(成功|完成|完毕)|已退款|全额退款|refunded|^(是|yes)$"),
}
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+E\+?|E\+)\d+", re.IGNORECASE)
_WHOLE = re.compile(r"(\d+)(?:[.,]0{1,2})?")
_COUNTING_WORDS = re.compile(r"^[x×]\s?|\s?(?:[件个只份盒箱包袋瓶套双条台本张罐支]|pcs?)$")
_LIST_MARK = re.compile(r"\s*[,;，；、|\n]\s*")
_NUMBER_SIGN = re.compile(r"^No[:：]\s*", re.IGNORECASE)
_LISTED_PARCEL = re.compile(r"(?:^|[;；\n])\s*([A-Za-z0-9]{8,40})-([^,，;；\n-]{1,30})")


def identifier(field: str, text: str) -> str:
    """A number that names something, so that every digit counts."""
    text = unicodedata.normalize("NFKC", text)
    if _SCIENTIFIC.fullmatch(text):
        raise ValueError(f"{field} is {text}: {RUINED}")
    if len(text) > (MAX_LENGTH if field == "order_id" else 254):
        raise ValueError(f"{field} is too long ({len(text)} characters)")
    return whole_number(text)


def whole_number(text: str) -> str:
    """Without the `.0` that a spreadsheet may have added."""
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def phones(text: str) -> list[str]:
    """A cell may hold two numbers, a name beside one, or one that a spreadsheet shows with commas."""
    text = identifier("phone", text)
    if text.isdigit():
        return [text]
    if re.fullmatch(r"\d{1,3}(,\d{3})+", text):
        return [text.replace(",", "")]
    return (
        [text]
        if is_withheld(text)
        else [text, *re.findall(r"(?<![\w+(])[+(]?\d[\d ().-]+\d(?!\w)", text, re.ASCII)]
    )


def is_withheld(phone: str) -> bool:
    """Whether a platform has masked it, or has given a relay number in its place."""
    return bool(re.search(r"[*＊]|\d{11}\s*(?:[-转]|分机号?)\s*\d{3,6}|^\d{15}$", phone))


def is_usable(field: str, text: str) -> bool:
    """Many buyers share a masked value such as `t***a`, so it identifies nobody."""
    if field == "phone":
        return bool(real_phone(text))
    return "*" not in text and (field != "email" or "@" in text)


@lru_cache
def refund_state(text: str) -> RefundState | None:
    """What an after-sales column says. An unknown word may hide a refund, so it is unclear."""
    found = (state for state, words in _REFUND_STATES.items() if words.search(text.casefold()))
    return next(found, "unclear") if text else None


@lru_cache
def named_currency(text: str) -> str:
    """Its code, or "" if the text names no currency."""
    code = unicodedata.normalize("NFKC", text).upper()
    code = _CURRENCY_WORDS.get(code, code)
    return code if is_currency(code) else ""


def currency(text: str) -> str:
    if code := named_currency(text):
        return code
    raise ValueError(f"the currency {text[:40]!r} is not a code such as CNY or USD")


def quantity(text: str) -> int:
    if whole := _WHOLE.fullmatch(_COUNTING_WORDS.sub("", text[:12])):
        return int(whole[1])
    raise ValueError(f"the quantity {text[:40]!r} is not a whole number")


def parcels(cells: Mapping[str, str]) -> Iterator[Parcel]:
    """One cell may list several numbers, under one courier or one for each."""
    couriers, tracking_numbers = cells.get("courier", ""), cells.get("tracking_number", "")
    if not tracking_numbers and (listed := _LISTED_PARCEL.findall(cells.get("parcel_list", ""))):
        yield from (Parcel(courier=courier, tracking_number=number) for number, courier in listed)
        return
    identifier("tracking_number", tracking_numbers[:40])  # whole, since 7,8E+11 would split at its comma
    numbers = [_NUMBER_SIGN.sub("", number) for number in _LIST_MARK.split(tracking_numbers) if number]
    names = _LIST_MARK.split(couriers)
    if couriers and not numbers:
        yield Parcel(courier=couriers)
    for index, number in enumerate(numbers):
        courier = names[index] if len(names) == len(numbers) else couriers
        yield Parcel(courier=courier, tracking_number=identifier("tracking_number", number))
