"""Mainland couriers, by their codes at Kuaidi100."""

import re
from collections.abc import Mapping

CODES = {
    name: code
    for code, names in {
        "shunfeng": ("顺丰", "順豐", "sf"),
        "zhongtong": ("中通", "zto"),
        "yuantong": ("圆通", "圓通", "yto"),
        "shentong": ("申通", "sto"),
        "yunda": ("韵达", "韻達", "yunda"),
        "jtexpress": ("极兔", "極兔", "j&t"),
        "jd": ("京东", "京東", "jd"),
        "debangkuaidi": ("德邦", "deppon"),
        "ems": ("ems",),
        "youzhengguonei": ("邮政", "郵政", "china post"),
    }.items()
    for name in names
}
NEED_A_PHONE = ("shunfeng", "zhongtong")
_PREFIXES = {"SF": "shunfeng", "YT": "yuantong", "JT": "jtexpress", "JD": "jd"}


def names(courier: str, name: str) -> bool:
    """Whether what an order calls its courier has that name in it, and not as part of another word."""
    return bool(re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", courier, re.IGNORECASE))


def code_of(courier: str, number: str, own: Mapping[str, str]) -> str:
    """Empty for an unknown courier. Where an order names none, the number's prefix may tell."""
    if not courier.strip():
        return _PREFIXES.get(number[:2], "")
    return next((code for name, code in (*own.items(), *CODES.items()) if names(courier, name)), "")
