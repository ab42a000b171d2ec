"""Order numbers: one key for every spelling, and finding them in a message."""

import re
import unicodedata

MAX_LENGTH = 64

_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—―−", "-"))
_USUAL = r"""
    \#[A-Z]{0,6}-?\d{3,}(?:[-_][A-Z0-9]+)*                       # #1001, #W2378156
  | [A-Z]{1,8}(?:[-_][A-Z]{1,8})?[-_](?=(?:[-_]?\d){3})\d[A-Z0-9]*(?:[-_][A-Z0-9]+)*  # ORD-2024-001, A-1001
  | (?!(?:RMB|CNY|USD|EUR|GBP|TEL|QQ|VX|WX)\d)[A-Z]{1,6}\d{6,}[A-Z0-9]*       # W2378156
  | (?!(?:00)?861[3-9]\d{9}(?!\d))\d{14,}                        # Taobao
  | \d{6}-\d{12,} | \d{3}-\d{7}-\d{7}                            # Pinduoduo, Amazon
"""
# What is too plain to be an order number by its shape is one when the customer says so.
_NAMED = re.compile(
    r"(?:(?:订单|訂單)(?:编号|編號|号码|號碼|号|號)?|ORDER(?: (?:NUMBER|NO\.?|ID))?) ?(?:是|为|為|IS|:)? ?"
    r"(?!1[3-9]\d{9}(?!\d))([A-Z]{0,6}\d{4,13})(?![A-Z0-9年元块件个個]|[-/.,]\d| ?(?:YUAN|RMB|UNITS|PIECES))",
    re.ASCII,
)
_NOT_ORDERS = re.compile(r"HTTPS?://[!-~]+|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+", re.ASCII)


def order_key(order_id: str) -> str:
    """The same for any letter case or width, with or without a leading `#`."""
    return _plain(order_id).strip().lstrip("#").strip()


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_DASHES).upper()


class OrderNumbers:
    """Goes by shape alone, so that what it finds says nothing of which orders exist."""

    def __init__(self, pattern: str | None = None) -> None:
        self._own_format = pattern is not None
        body = f"(?x:{_USUAL})" if pattern is None else f"#?(?:{pattern})"
        self._shape = re.compile(rf"(?<![A-Z0-9+$¥£€])(?:{body})(?![A-Z0-9])", re.IGNORECASE | re.ASCII)

    def find(self, text: str) -> list[str]:
        """Each candidate once, in upper case, in the order written."""
        plain = _NOT_ORDERS.sub(" ", _plain(text))
        found = {match.start(): match[0] for match in self._shape.finditer(plain)}
        if not self._own_format:
            found = {match.start(1): match[1] for match in _NAMED.finditer(plain)} | found
        numbers = {order_key(found[start]): found[start] for start in sorted(found)}
        return [number for key, number in numbers.items() if 0 < len(key) <= MAX_LENGTH]

    def without(self, text: str) -> str:
        """The rest of the message, where a proof may be: the digits of an order number are not one."""
        rest = _plain(text)
        for number in self.find(text):
            rest = re.sub(rf"(?<![A-Z0-9]){re.escape(order_key(number))}(?![A-Z0-9@])", " ", rest)
        return rest
