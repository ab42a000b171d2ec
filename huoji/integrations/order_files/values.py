"""The values in an order file's cells. Each function raises `ValueError` with the cause and the cure."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache

from babel.numbers import is_currency

from huoji.files.tables import label
from huoji.integrations.order_files.options import FileStatus
from huoji.shop.orders.model import Parcel
from huoji.shop.orders.numbers import MAX_LENGTH

RUINED = "a spreadsheet has rounded it. Export again, and import the file without saving it in Excel"
_STATUS_WORDS: dict[FileStatus, str] = {
    "unpaid": "awaitingpayment pendingpayment 待付款 未付款 待支付 等待买家付款",
    "pending": "paid processing unfulfilled onhold scheduled pendingitemmodified 待发货 未发货 已付款 "
    "买家已付款 等待卖家发货 买家已付款等待卖家发货",
    "shipped": "fulfilled dispatched intransit processed 已发货 运输中 待收货 部分发货 "
    "卖家已发货 卖家部分发货 卖家已发货等待买家确认",
    "delivered": "completed returnrequested exchangerequested 已签收 已收货 已送达 已完成 交易成功",
    "cancelled": "canceled 已取消 已关闭 交易关闭",
    "refunded": "已退款 退款成功",
}
_STATUSES = {word: status for status, words in _STATUS_WORDS.items() for word in (status, *words.split())}
_CURRENCY_WORDS = {"RMB": "CNY", "人民币": "CNY", "元": "CNY", "美元": "USD", "€": "EUR", "£": "GBP"}
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+E\+?|E\+)\d+", re.IGNORECASE)
_WHOLE = re.compile(r"(\d+)(?:[.,]0{1,2})?")
_LIST_MARK = re.compile(r"\s*[,;，；、|\n]\s*")
_NUMBER_SIGN = re.compile(r"^No[:：]\s*", re.IGNORECASE)
_label = lru_cache(label)


def identifier(field: str, text: str) -> str:
    """A number that names something, so that every digit counts."""
    text = unicodedata.normalize("NFKC", text)
    if _SCIENTIFIC.fullmatch(text):
        raise ValueError(f"{field} is {text}: {RUINED}")
    if len(text) > (MAX_LENGTH if field == "order_id" else 254):
        raise ValueError(f"{field} is too long ({len(text)} characters)")
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def unmasked(text: str) -> str:
    """Many buyers share `t***a`, so it identifies nobody."""
    return "" if "*" in text else text


def status(text: str, own_words: Mapping[str, FileStatus]) -> FileStatus:
    if meaning := own_words.get(_label(text)) or _STATUSES.get(_label(text)):
        return meaning
    raise ValueError(
        f"the status {text[:40]!r} is unknown: say what it means under [import.statuses] in huoji.toml"
    )


@lru_cache
def currency(text: str) -> str:
    code = unicodedata.normalize("NFKC", text).upper()
    code = _CURRENCY_WORDS.get(code, code)
    if not is_currency(code):
        raise ValueError(f"the currency {text[:40]!r} is not a code such as CNY or USD")
    return code


def quantity(text: str) -> int:
    if whole := _WHOLE.fullmatch(text[:12]):
        return int(whole[1])
    raise ValueError(f"the quantity {text[:40]!r} is not a whole number")


def parcels(couriers: str, tracking_numbers: str) -> Iterator[Parcel]:
    """One cell may list several numbers, under one courier or one for each."""
    identifier("tracking_number", tracking_numbers[:40])  # whole, since 7,8E+11 would split at its comma
    numbers = [_NUMBER_SIGN.sub("", number) for number in _LIST_MARK.split(tracking_numbers) if number]
    names = _LIST_MARK.split(couriers)
    if couriers and not numbers:
        yield Parcel(courier=couriers)
    for index, number in enumerate(numbers):
        courier = names[index] if len(names) == len(numbers) else couriers
        yield Parcel(courier=courier, tracking_number=identifier("tracking_number", number))
