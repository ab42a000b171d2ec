"""Order numbers: one key for every spelling, and finding them in a message."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from huoji.shop.orders.confirmation_numbers import confirmation_spans
from huoji.shop.orders.model import Order

MAX_LENGTH = 64
MIN_TRACKING_LENGTH = 6

_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—―−", "-"))
_SEPARATORS = re.compile(r"[\s#_\0-]")
_MONEY_OR_CONTACT = r"(?:RMB|CNY|USD|EUR|GBP|TEL|QQ|VX|WX)\d"
_PARCEL = r"(?:SF|YTO?|ZTO?|STO|YD|JT|JD[A-Z]{0,2})\d{10}"
_USUAL = "|".join(
    (
        r"#[A-Z]{0,6}-?\d{3,}(?:[-_][A-Z0-9]+)*",  # #1001, #W2378156
        r"[A-Z]{1,8}(?:[-_][A-Z]{1,8})?[-_](?=(?:[-_]?\d){3})\d+(?:[-_][A-Z0-9]+)*",  # ORD-2024-001, A-1001
        rf"(?!{_MONEY_OR_CONTACT}|{_PARCEL})[A-Z]{{1,6}}\d{{6,}}[A-Z0-9]*",  # W2378156
        r"(?!(?:00)?861[3-9]\d{9}(?!\d))\d{14,}",  # Taobao
        r"\d{6}-\d{12,}|\d{3}-\d{7}-\d{7}",  # Pinduoduo, Amazon
    )
)
# What is too plain to be an order number by its shape is one when the customer says so.
_NAMED = re.compile(
    r"(?:(?:订单|訂單)(?:编号|編號|号码|號碼|号|號)?|\bORDER(?: (?:NUMBER|NO\.?|ID))?) ?(?:是|为|為|IS|:)? ?"
    r"(?!1[3-9]\d{9}(?!\d))([A-Z]{0,6}\d{4,13})(?![A-Z0-9年元块件个個]|[-/.,]\d| ?(?:YUAN|RMB|UNITS|PIECES))",
    re.ASCII,
)
_NOT_ORDERS = re.compile(r"HTTPS?://[!-~]+|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+", re.ASCII)


def order_key(order_id: str) -> str:
    """The same for any letter case or width, with or without a leading `#`."""
    return _plain(order_id).strip().lstrip("#").strip()


def loose_key(number: str) -> str:
    """The same with or without dashes, underscores and spaces too. Two orders may share one."""
    return _SEPARATORS.sub("", _plain(number))


def series_of(key: str) -> tuple[int, str]:
    """Its length, and its leading letters or else its first digit."""
    return len(key), re.split(r"\d", key)[0] or key[0]


def with_prefix(number: str, series: Collection[tuple[int, str]]) -> str:
    """Digits alone get the letters of the one series that they complete, unless they are a whole number."""
    key = order_key(number)
    leads = [lead for length, lead in series if not lead.isdigit() and length == len(lead) + len(key)]
    is_whole = any(lead.isdigit() and length == len(key) for length, lead in series)
    return leads[0] + key if len(leads) == 1 and not is_whole else number


def loose_keys(order: Order) -> set[str]:
    """Of its numbers and its tracking numbers. A note such as 自提 in a number's place is left out."""
    parcels = (loose_key(parcel.tracking_number) for parcel in order.parcels)
    tracked = {
        key for key in parcels if MIN_TRACKING_LENGTH <= len(key) <= MAX_LENGTH and re.search(r"\d", key)
    }
    return {loose_key(order.order_id), loose_key(order.confirmation_number), *tracked} - {""}


def answers_to(order: Order, number: str) -> bool:
    """Whether the number is a spelling of the order's own, or of one of its tracking numbers."""
    return order_key(number) == order_key(order.order_id) or loose_key(number) in loose_keys(order)


def with_number(orders: Iterable[Order], order_id: str) -> Order | None:
    """The one whose own number it is."""
    return next((order for order in orders if order_key(order.order_id) == order_key(order_id)), None)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_DASHES).upper()


class OrderNumbers:
    """Goes by shape alone, so that what it finds says nothing of which orders exist."""

    def __init__(self, pattern: str | None = None, *, confirmation_numbers: bool = False) -> None:
        self._confirmation_numbers = confirmation_numbers
        self._own_format = pattern is not None
        body = _USUAL if pattern is None else f"#?(?:{pattern})"
        self._shape = re.compile(rf"(?<![A-Z0-9+$¥£€])(?:{body})(?![A-Z0-9])", re.IGNORECASE | re.ASCII)

    def find(self, text: str) -> list[str]:
        """Each candidate once, in upper case, in the order written."""
        plain = _plain(text)
        numbers = {order_key(plain[start:end]): plain[start:end] for start, end in self._spans(plain)}
        # In "order 4106, I mean SB-4106" the first is only short for the second.
        short = {found[1] for key in numbers if (found := re.fullmatch(r"[A-Z]+[-_]?(\d+)", key))}
        return [number for key, number in numbers.items() if 0 < len(key) <= MAX_LENGTH and key not in short]

    def without(self, text: str) -> str:
        """The rest of the message, where a proof may be: the digits of an order number are not one."""
        rest = _plain(text)
        for start, end in self._spans(rest):
            rest = rest[:start] + " " * (end - start) + rest[end:]
        return rest

    def _spans(self, plain: str) -> list[tuple[int, int]]:
        searched = _NOT_ORDERS.sub(lambda match: " " * len(match[0]), plain)
        named = {} if self._own_format else dict(match.span(1) for match in _NAMED.finditer(searched))
        spans = named | dict(match.span() for match in self._shape.finditer(searched))
        if self._confirmation_numbers:
            ends = set(spans.values())
            spans |= {start: end for start, end in confirmation_spans(searched) if end not in ends}
        return sorted(spans.items())
