"""Telling sizes and colours by their look, whatever a shop calls the option."""

import re

from huoji.text.normalizing import normalize

LETTER_SIZES = ("XXXS", "XXS", "XS", "S", "M", "L", "XL", "XXL", "XXXL", "XXXXL", "XXXXXL", "XXXXXXL")
_SIZE_WORDS = {
    "small": "S", "medium": "M", "med": "M", "large": "L",
    "小": "S", "中": "M", "大": "L", "加大": "XL", "特大": "XL", "加小": "XS", "特小": "XS",
}  # fmt: skip
_SIZE_NAME = re.compile("尺码|码数|鞋码|尺寸|大小|号型|size")
_COLOUR_NAME = re.compile("颜色|色号|花色|配色|colou?r|shade")
_COLOUR = re.compile(
    r"[色黑白灰红橙黄绿青蓝紫粉棕褐金银杏]$|^(卡其|咖啡|香槟|燕麦|透明|迷彩)$|\b(black|white|gr[ae]y|red"
    r"|orange|yellow|green|blue|purple|pink|brown|gold|silver|navy|beige|cream|ivory|khaki|olive|tan|teal"
    r"|charcoal|burgundy)$"
)


def size_key(value: str) -> str:
    """One spelling for a size: `2xl`, `XXL码` and `XX-Large` are all XXL, and `38码` is 38."""
    text = re.sub(r"^size\s*|\s*[码号]$", "", normalize(value))
    if parts := re.fullmatch(
        r"(?:(\d)x|(x*)|(extra))[- ]?(s|m|l|small|medium|med|large|[加特]?[小中大])", text
    ):
        extras = int(parts[1]) if parts[1] else len(parts[2] or "") + bool(parts[3])
        return "X" * extras + _SIZE_WORDS.get(parts[4], parts[4].upper())
    return text.upper()


def is_letter_size(value: str) -> bool:
    return size_key(value) in LETTER_SIZES


def is_size(value: str) -> bool:
    key = size_key(value)
    return key in LETTER_SIZES or bool(re.fullmatch(r"\d{1,3}(\.5)?|均|F|ONE ?SIZE|\d{3}/\d{2,3}[A-Y]", key))


def is_colour(value: str) -> bool:
    return bool(_COLOUR.search(normalize(value)))


def names_size(option: str) -> bool:
    return bool(_SIZE_NAME.search(normalize(option)))


def names_colour(option: str) -> bool:
    return bool(_COLOUR_NAME.search(normalize(option)))
