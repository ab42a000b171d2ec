"""Reading a question as a standard statistic. Every word must be accounted for, or it is reported."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from typing import Literal, TypeVar

from huoji.staff.assistant.periods import Period, take_period

Subject = Literal["refunds", "complaints", "tickets", "conversations", "orders"]

# The first that is named wins: 退款订单 are refunds.
_SUBJECTS: dict[Subject, str] = {
    "refunds": r"退款(?:申请|订单)?|退了(?=多少|几)|\brefund(?:s|ed| requests?)?\b",
    "complaints": r"投诉(?:工单)?|\bcomplaints?\b",
    "tickets": r"工单|\btickets?\b",
    "conversations": r"[会对]话|咨询|\b(?:conversation|chat)s?\b",
    "orders": r"订单|下单|销售|营业|卖了|(?:多少|几)单|\b(?:orders?|sales|revenue)\b",
}
_TICKET_STATES = {
    "waiting": r"待处理|未处理|待认领|排队中?|\b(?:waiting|unclaimed)\b",
    "claimed": r"处理中|已认领|\bclaimed\b",
    "closed": r"已关闭|\bclosed\b",
    "open": r"未关闭|\bopen\b",
}
_STATES: dict[Subject, dict[str, str]] = {
    "refunds": {
        "awaiting_approval": r"等?待审[批核]|\b(?:awaiting|waiting for|pending) approval\b",
        "awaiting_payment": r"等?待打款|\b(?:awaiting|waiting for) payment\b",
        "paid": r"已打款|\bpaid\b",
    },
    "complaints": _TICKET_STATES,
    "tickets": _TICKET_STATES,
    "conversations": {},
    "orders": {
        "pending": r"[待未]发货|\b(?:pending|unshipped)\b",
        "shipped": r"已发货|\bshipped\b",
        "delivered": r"已签收|\bdelivered\b",
        "cancelled": r"已取消|\bcancell?ed\b",
    },
}
_HOW_MANY = re.compile(
    r"(?:多少|几)[单笔个条张次起钱]?|统计|数量|总?金?额|总数|[单笔]?[数量]|情况"
    r"|\b(?:how many|how much|number|count|total|sum|amount|value|statistics|stats)\b",
    re.ASCII,
)
_PLAINLY_COUNTS = re.compile(
    r"(?:多少|几)[单笔]|有(?:多少|几)|统计|总额|销售额|\bhow many (?!(?:\w+ )?(?:days|hours|weeks))", re.ASCII
)
_ASKS_THE_RULES = re.compile(
    r"怎[么样]|如何|什么时候|多久|可以|能不能|\b(?:when|can|how (?:do|to|long))\b", re.ASCII
)
_FILLER = re.compile(
    r"请问|请|帮我|查询|查|看看|看|一下|一共|总共|合计|累计|全部|所有|目前|现在|我们|店里|收到|新增|新"
    r"|[共有了的是呢吗啊呀还]"
    r"|\b(?:what|is|are|was|were|there|the|of|in|on|for|do|did|we|have|has|had|get|got|our|all|so far|now"
    r"|show|me|please|new|made|placed|received|been|and|s)\b|[?!,.:'’。、]",
    re.ASCII,
)


@dataclass(frozen=True)
class Tally:
    subject: Subject
    period: Period | None = None
    state: str | None = None
    not_understood: str = ""
    wants_a_figure: bool = True
    """False for 退款多少天到账 and 今天下单什么时候发货, which only have the words for one."""


def read_tally(question: str, today: date) -> Tally | None:
    plain = unicodedata.normalize("NFKC", question).lower()
    period, rest = take_period(plain, today)
    subject, rest = _take(_SUBJECTS, rest)
    if subject is None:
        return None
    state, rest = _take(_STATES[subject], rest)
    rest, asks_how_many = _HOW_MANY.subn(" ", rest)
    counts = _PLAINLY_COUNTS.search(plain)
    if not (asks_how_many or counts or period or state):
        return None
    wants_a_figure = bool(counts or period) and not _ASKS_THE_RULES.search(plain)
    return Tally(subject, period, state, " ".join(_FILLER.sub(" ", rest).split()), wants_a_figure)


Name = TypeVar("Name", bound=str)


def _take(patterns: dict[Name, str], text: str) -> tuple[Name | None, str]:
    for name, pattern in patterns.items():
        rest, found = re.subn(pattern, " ", text, flags=re.ASCII)
        if found:
            return name, rest
    return None, text
