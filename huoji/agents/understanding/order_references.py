"""Which of a customer's own orders their words point at: 键盘那个, 尾号029, "the other one"."""

import re
from collections.abc import Sequence
from datetime import timedelta

from huoji import clock
from huoji.agents.understanding import cues, goods
from huoji.agents.understanding.order_lines import without_replacement
from huoji.shop.orders.model import Item, OrderStatus
from huoji.shop.orders.numbers import answers_to, order_key
from huoji.shop.orders.view import OrderView
from huoji.text.normalizing import normalize

RECENT = timedelta(days=2)

_AWAY = re.compile(
    r"另外?[一那][个笔单]|(?:其他|其它|别)的?订?单|不是[这那]|(?:全部|所有)的?订单|(?:其[他它]|(?<![整这那])[个单笔])都(?:退|取消|不要)|[第上前].[个笔单]"
    r"|(?<!刚才)(?<!刚刚)(?<![说查问])的那[笔单]|[没未]发货的(?!话)"
    r"|\b(?:other|another|wrong|first|second|third|previous) order|\bnot (?:this|that) (?:one|order)"
    r"|^(?:no,? )?(?:the )?other one|\b(?:both|all) (?:of )?(?:my )?orders\b|\border that\b"
)
_RULED_OUT = re.compile(
    r"(?:(?<!是)不是|除了)[^\W是退换都]+|\w{1,20}?(?<!退)(?:不退|不用退|留着|留下)[了吧]?\b"
    r"|\b(?:not|except|keep(?:ing)?) (?:the|my) \w+"
)
_BACK = re.compile(r"[这那][个笔单]|[这那]订单|刚才|它|\b(?:it|that|this|they|them|these|those)\b")
_AROUND_A_NAME = re.compile(r"不对|错了|说的|\b(?:sorry|meant?|about|actually|it's)\b")
_DESCRIPTIONS: dict[str, Sequence[OrderStatus]] = {
    "the_cancelled": ("cancelled", "refunded"),
    "the_unshipped": ("pending",),
    "the_undelivered": ("pending", "shipped"),
    "the_delivered": ("delivered",),
}
_HINTS: dict[str, Sequence[OrderStatus]] = {
    "has_parcel": ("delivered",),
    "cancels": ("pending",),
    "sends_back": ("delivered",),
    "damaged": ("delivered",),
}


def pointed_at(text: str, own: Sequence[OrderView]) -> list[OrderView]:
    """Those mentioned, other than to rule them out: 不是键盘 points at none."""
    plain = _RULED_OUT.sub(" ", normalize(text))
    return mentioned(without_replacement(plain), own) or mentioned(plain, own)


def rules_out(text: str, own: Sequence[OrderView]) -> bool:
    """Whether it names an order only to say that it is not the one."""
    return any(mentioned(part, own) for part in _RULED_OUT.findall(normalize(text)))


def mentioned(text: str, own: Sequence[OrderView]) -> list[OrderView]:
    """Those whose goods are named most fully."""
    shares = [max((_likeness(text, item) for item in order.items), default=0) for order in own]
    best = max(shares, default=0)
    return [order for order, share in zip(own, shares, strict=True) if share and share == best]


def _likeness(text: str, item: Item) -> float:
    """A variant tells namesakes apart, but a colour alone names nothing."""
    by_name = goods.likeness(text, item.name) or goods.category_likeness(text, item.name, item.category)
    return by_name and by_name + goods.likeness(text, item.variant) / 2


def clearly_named(text: str, own: Sequence[OrderView]) -> list[OrderView]:
    return [
        order
        for order in pointed_at(text, own)
        if any(goods.is_clearly(text, item.name) for item in order.items)
    ]


def described(text: str, own: Sequence[OrderView]) -> list[OrderView]:
    """By when they were placed or how far they have got: 早上拍的, "the one that is still coming"."""
    for cue, stages in _DESCRIPTIONS.items():
        if cues.has(cue, text):
            return [order for order in own if order.status in stages]
    if cues.has("the_recent", text):
        since = clock.now() - RECENT
        return [order for order in own if order.ordered_at and order.ordered_at > since] or [*own[:1]]
    return [*own[:1]] if cues.has("the_newest", text) else []


def likely(text: str, orders: Sequence[OrderView], stages: Sequence[OrderStatus] = ()) -> Sequence[OrderView]:
    """Those that such words, and a request for orders at these `stages`, are likely to be about."""
    hinted = next((each for cue, each in _HINTS.items() if cues.has(cue, text)), ())
    # Some exports never say that an order was delivered.
    for wanted in (stages, hinted, ("shipped", "delivered") if "delivered" in hinted else ()):
        orders = [order for order in orders if order.status in wanted] or orders
    return orders


def numbered(numbers: Sequence[str], own: Sequence[OrderView]) -> list[OrderView]:
    """By a whole order or tracking number, else by the end of an order's."""
    whole = [order for order in own if any(answers_to(order, number) for number in numbers)]
    return whole or [order for order in own if order_key(order.order_id).endswith(tuple(numbers))]


def only_names(text: str, order: OrderView) -> bool:
    """Whether the text says which goods and little more."""
    rest = _AROUND_A_NAME.sub(" ", _RULED_OUT.sub(" ", normalize(text)))
    return not goods.beside_name(rest, titles(order))


def titles(order: OrderView) -> str:
    return " ".join(item.title for item in order.items)


def points_away(text: str) -> bool:
    """From the order in focus: at another, at several, or at one that it describes."""
    return bool(_AWAY.search(normalize(text)))


def points_back(text: str) -> bool:
    return bool(_BACK.search(normalize(text)))
