"""Which of a customer's own orders their words point at: 键盘那个, 尾号029, "the other one"."""

import re
from collections.abc import Sequence
from functools import cache

from huoji.knowledge_base.lexicon import SUBJECT, Lexicon
from huoji.shop.orders.numbers import order_key
from huoji.shop.orders.view import OrderView
from huoji.text.normalizing import content_words, is_chinese, normalize, runs, words

_NUMBER = re.compile(r"(?<![a-z\d¥$£€])[a-z]*\d{3,}[a-z\d]*+(?![元块号室个件]|\.\d)")
_AWAY = re.compile(
    r"另外?[一那][个笔单]|(?:其他|其它|别)的?订?单|不是[这那]|全部|所有|都(?:退|取消|不要)|[第上前].[个笔单]"
    r"|(?<!刚才)(?<!刚刚)(?<![说查问])的那[个笔单]|[没未]发货的(?!话)"
    r"|\b(?:other|another|wrong|first|second|third|previous) (?:one|order)|\bnot (?:this|that) (?:one|order)"
    r"|\bboth\b|\ball (?:of )?(?:my|them)\b|\b(?:one|order) that\b"
)
_RULED_OUT = re.compile(
    r"(?:(?<!是)不是|除了)[^\W是退换都]+|\w{1,20}?(?<!退)(?:不退|不用退|留着|留下)[了吧]?\b"
    r"|\b(?:not|except|keep(?:ing)?) (?:the|my) \w+"
)
_BACK = re.compile(r"[这那][个笔单]|[这那]订单|刚才|它|\b(?:it|that|this)\b")
_PART = re.compile(r"\d ?(?:元|块|yuan|dollars?)|[¥$£€] ?\d|一半|部分|\b(?:half|part|partial)\b")
_AROUND_A_NAME = re.compile(
    r"不对|不是[这那][个笔单]?|错了|我?说的|尾号|[这那][个笔单件]?|订?单|(?<!不)是|[的呢啊吧就哦]"
    r"|\b(?:no|sorry|i|meant?|what about|and|it'?s|it is|the|my|one|order|please)\b"
)


def pointed_at(text: str, own: Sequence[OrderView]) -> list[OrderView]:
    """Those mentioned, other than to rule them out: 不是键盘 points at none."""
    return mentioned(_RULED_OUT.sub(" ", normalize(text)), own)


def rules_out(text: str, own: Sequence[OrderView]) -> bool:
    """Whether it names an order only to say that it is not the one."""
    return any(mentioned(part, own) for part in _RULED_OUT.findall(normalize(text)))


def mentioned(text: str, own: Sequence[OrderView]) -> list[OrderView]:
    """By a number or its end, else those whose goods are named most fully."""
    numbers = tuple(_numbers_in(text))
    by_end = [order for order in own if order_key(order.order_id).endswith(numbers)]
    if by_number := numbered(text, own) or by_end:
        return by_number
    shares = [max((_shared(text, item.name) for item in order.items), default=0) for order in own]
    return [order for order, share in zip(own, shares, strict=True) if share and share == max(shares)]


def numbered(text: str, own: Sequence[OrderView]) -> list[OrderView]:
    """By a whole order or tracking number, however plain its shape."""
    said = set(_numbers_in(text))
    return [
        order
        for order in own
        if said & {order_key(order.order_id), *(parcel.tracking_number.upper() for parcel in order.parcels)}
    ]


def has_number(text: str) -> bool:
    return bool(_numbers_in(text))


def only_names(text: str, order: OrderView) -> bool:
    """Whether the text says which order and nothing more."""
    goods = " ".join(normalize(item.name) for item in order.items)
    rest = words(_AROUND_A_NAME.sub(" ", _RULED_OUT.sub(" ", normalize(text))))
    return bool(rest) and all(word in goods or pointed_at(word, [order]) for word in rest)


def points_away(text: str) -> bool:
    """From the order in focus: at another, at several, or at one that it describes."""
    return bool(_AWAY.search(normalize(text)))


def points_back(text: str) -> bool:
    return bool(_BACK.search(normalize(text)))


def may_mean_a_part(text: str, order: OrderView) -> bool:
    return sum(item.quantity for item in order.items) > 1 or bool(_PART.search(normalize(text)))


def is_about(text: str, subject: str) -> bool:
    """In any of the shopping vocabulary's words for it, in either language."""
    return bool(_ideas(text) & _ideas(subject))


def _numbers_in(text: str) -> list[str]:
    return [number.upper() for number in _NUMBER.findall(normalize(text))]


def _shared(text: str, name: str) -> int:
    """Across languages only ideas can match. Within one they would match a title's sales talk too."""
    in_chinese = {any(map(is_chinese, runs(each))) for each in (text, name)}
    ideas = _ideas(text) & _ideas(name) if len(in_chinese) == 2 else ()
    return len(content_words(text) & content_words(name)) + len(ideas)


def _ideas(text: str) -> set[str]:
    return {term for term, weight in _lexicon().terms(text).items() if term[0] == SUBJECT and weight >= 1}


@cache
def _lexicon() -> Lexicon:
    return Lexicon()
