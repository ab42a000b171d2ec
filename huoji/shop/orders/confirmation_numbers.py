"""Finds Shopify's confirmation numbers, such as XPAV284CT: nine random letters and digits.

A model (RTX4090TI) and a discount code (WELCOME10) may look the same, so the words around one count too.
"""

import re

_CANDIDATE = re.compile(
    r"(?<![A-Z0-9_/.-])(?!\d{9}|\d+(?:X\d+)*[A-Z]{0,3}\b)[A-Z0-9]{9}(?![A-Z0-9_-])", re.ASCII
)
_CALLED_ONE = re.compile(
    r"(?:#|(?:\b(?:ORDER|CONFIRMATION)(?: (?:NUMBER|CODE|NO\.?|ID))?"
    r"|(?:订单|訂單|确认|確認)(?:编号|編號|[号號]?[码碼]?))"
    r" ?(?:IS|是|为|為)?[ :]*)$",
    re.ASCII,
)
_CALLED_ELSE = re.compile(r"(?:CODE|COUPON|SKU|MODEL|型号|型號|货号|[惠扣][码碼])(?: IS|是)?[ :]*$")
_ABOUT_AN_ORDER = re.compile(
    r"\b(?:ORDER|CONFIRM|REFUND|RETURN|CANCEL|EXCHANG|TRACK|WHERE(?: IS|.?S)|STATUS"
    r"|PARCEL|PACKAGE|SHIPPED|ARRIVE)"
    r"|[订訂][单單]|退|取消|[换換][货貨]|快[递遞]|物流|到哪|[发發][货貨]|查",
    re.ASCII,
)
_FILLER = re.compile(
    r"\b(?:HI|HELLO|OK|YES|SURE|IT|ITS|S|IS|MY|THE|HERE|NUMBER|AND|E|EMAIL|MAIL|PHONE|THANKS|PLEASE)\b"
    r"|你好|[我的是号號码碼邮箱手机尾]|[\d_]",
    re.ASCII,
)
_NO_WORD = re.compile(r"\d|[B-DF-HJ-NP-TV-XZ]{5}|[JQVX][B-DF-HJ-NQ-SV-XZ]")
_MIXED = re.compile(r"\d[A-Z]")
_WELL_MIXED = re.compile(r"[A-Z]\d+[A-Z]+\d+[A-Z]")


def confirmation_spans(text: str) -> list[tuple[int, int]]:
    """`text` is in upper case, without links and e-mail addresses."""
    return [found.span() for found in _CANDIDATE.finditer(text) if _is_one(found[0], text, *found.span())]


def _is_one(candidate: str, text: str, start: int, end: int) -> bool:
    before = text[max(0, start - 40) : start]
    if not _NO_WORD.search(candidate):
        return False
    if _CALLED_ONE.search(before):
        return True
    if _CALLED_ELSE.search(before):
        return False
    if _WELL_MIXED.search(candidate) or (_MIXED.search(candidate) and _ABOUT_AN_ORDER.search(text)):
        return True
    return not re.search(r"\w", _FILLER.sub("", f"{text[:start]} {text[end:]}"))
