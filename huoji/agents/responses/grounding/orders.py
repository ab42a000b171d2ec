"""What a reply says of an order's state must be true of the order that it names."""

import re
from collections.abc import Iterator, Sequence

from huoji.agents.responses.grounding.clauses import Clause, denies, plain, supposes
from huoji.agents.responses.grounding.evidence import Evidence, Fault, OrderFact
from huoji.agents.responses.grounding.terms import terms
from huoji.shop.orders.model import OrderStatus

_BEEN = r"(?:was|were|been|is|are|got|'s|has|have)(?: (?:already|now|just|successfully))*"
_STATES: dict[OrderStatus, re.Pattern[str]] = {
    "pending": re.compile(
        r"待发货|[没未]有?(?:发货|发出|寄出)|备货中|(?:正在|还在)(?:备货|打包|仓库)"
        r"|not (?:yet )?(?:been )?(?:shipped|dispatched|sent|left)|\bis (?:still )?(?:pending"
        r"|being (?:prepared|packed))"
    ),
    "shipped": re.compile(
        r"已.{0,14}(?:发货|发出|寄出|揽收)|(?:发货|发出|寄出)[了啦]|运输中|在路上|运输途中|派送|配送中"
        rf"|\b(?:{_BEEN}|it|order|parcel) (?:shipped|dispatched|sent out)|in transit|on (?:its|the) way"
        rf"|out for delivery|left (?:our|the) warehouse"
    ),
    "delivered": re.compile(
        rf"已.{{0,14}}(?:签收|送达|送到)|(?:签收|送达|送到)了|{_BEEN} (?:delivered|signed for)|\barrived\b"
    ),
    "cancelled": re.compile(rf"取消了|[被已]经?取消|{_BEEN} cancell?ed"),
    "refunded": re.compile(rf"已经?(?:全额)?退款|{_BEEN} (?:fully )?refunded"),
}
_THEIRS = re.compile(
    r"(?:[您你他她该]|这[个笔]).{0,9}(?:订单|包裹|快递)|的(?:订单|包裹|快递).{0,8}已|[您你]买的|这单"
    r"|^(?:订单|包裹|快递|货)已"
    r"|(?:\b(?:your|his|her|that|this|the)|'s) (?:order|parcel|package)\b|(?:order|订单) ?#?[a-z-]*\d"
    r"|^it(?:'s| has| was)"
)
_ATTRIBUTIVE = re.compile(r".{0,2}的")
_WHEREABOUTS = re.compile(
    r"派送|派件|转运中心|分拨|驿站|快递柜|out for delivery|depot|sorting|customs|locker"
)


def false_states(said: list[Clause], evidence: Evidence) -> Iterator[Fault]:
    for clause, orders in _with_their_orders(said, evidence):
        named = len(orders) < len(evidence.orders) or any(_names(clause.sentence, each) for each in orders)
        about_one = named or _THEIRS.search(clause.sentence) or (orders and not clause.quantities)
        if not about_one or clause.asks or clause.is_hearsay or supposes(f"{clause.before} {clause.text}"):
            continue
        for status in _claimed(clause):
            if not any(_holds(status, order) for order in orders):
                yield Fault("status", clause.text, "the order's record does not say so. Look the order up.")
        place = (
            _WHEREABOUTS.search(clause.text) if clause.affirms and _THEIRS.search(clause.sentence) else None
        )
        if place and not any(_WHEREABOUTS.search(plain(order.text)) for order in orders):
            yield Fault("status", clause.text, "no record says where the parcel is.")


def is_true_of_an_order(clause: Clause, evidence: Evidence) -> bool:
    """Whether the clause tells a state that an order really is in, and no deed of the speaker's."""
    claimed = _claimed(clause)
    if not claimed or "@exchange" in clause.terms or re.search(r"\bi\b|[为帮给替][您你]|我", clause.text):
        return False
    if "@refund" in clause.terms and "refunded" not in claimed:
        return False
    return all(any(_holds(status, order) for order in evidence.orders) for status in claimed)


def orders_meant(text: str, orders: Sequence[OrderFact]) -> list[OrderFact]:
    """Those that the text names by number, or else by goods that no other order has."""
    if numbered := [order for order in orders if _names(text, order)]:
        return numbered
    own = [terms(plain(order.text)) for order in orders]
    wanted = {term for term in terms(text) if sum(term in each for each in own) == 1 and len(term) > 1}
    wanted -= terms("shipped delivered pending cancelled refunded 签收 发货 tracking paid order")
    return [order for order, its in zip(orders, own, strict=True) if its & wanted]


def _with_their_orders(
    said: list[Clause], evidence: Evidence
) -> Iterator[tuple[Clause, Sequence[OrderFact]]]:
    in_focus = [order for order in evidence.orders if order.order_id in evidence.focus]
    orders = in_focus or orders_meant(plain(evidence.message), evidence.orders) or evidence.orders
    for clause in said:
        number = re.search(r"(?:order|订单) ?(#?[a-z-]*\d[a-z\d-]{2,})", clause.text)
        stranger = number and not any(_names(number[1], order) for order in evidence.orders)
        orders = [] if stranger else orders_meant(clause.text, evidence.orders) or orders
        yield clause, orders


def _names(text: str, order: OrderFact) -> bool:
    return bool(re.search(rf"(?<![a-z\d]){re.escape(plain(order.order_id).lstrip('#'))}(?![a-z\d])", text))


def _claimed(clause: Clause) -> list[OrderStatus]:
    return [
        status
        for status, pattern in _STATES.items()
        if (found := pattern.search(clause.text))
        and not _ATTRIBUTIVE.match(clause.text, found.end())
        and not denies(clause.text[: found.start() if status == "pending" else found.end()])
    ]


def _holds(status: OrderStatus, order: OrderFact) -> bool:
    return order.status == status or (status, order.status) == ("shipped", "delivered")
