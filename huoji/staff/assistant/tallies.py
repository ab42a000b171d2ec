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
# Each list has the console's own words for the state, in both languages.
_TICKET_STATES = {
    "overdue": r"等待超时|超时|\boverdue\b",
    "waiting": r"等待中|待认领|待接入|排队中?|\b(?:waiting|unclaimed)\b",
    "claimed": r"处理中|已认领|已接[入单]|\bclaimed\b",
    "handed_back": r"已交[还回]|\bhanded back\b",
    "withdrawn": r"(?:顾客)?已撤回|\bwithdrawn\b",
    "closed": r"已关闭|已结束|\bclosed\b",
    "open": r"[待未]处理|未关闭|未结束|\bopen\b",
}
_STATES: dict[Subject, dict[str, str]] = {
    "refunds": {
        "awaiting_approval": r"(?:等?待|需?要|未)(?:审[批核]|批准)"
        r"|\b(?:(?:awaiting|waiting for|pending|needs?) approval|(?:waiting )?to (?:approve|be approved))\b",
        "awaiting_payment": r"(?:等?待|需?要|未)打款"
        r"|\b(?:(?:awaiting|waiting for) payment|(?:waiting )?to (?:pay|be paid)|unpaid)\b",
        "awaiting_stop": r"待拦截|\b(?:stop the parcel|(?:parcels? )?to stop)\b",
        "awaiting_return": r"等?待退[货回]|\b(?:awaiting|waiting for) (?:the |a )?return\b",
        "sending": r"提交中|\bsending\b",
        "unknown": r"结果未知|\b(?:outcome )?unknown(?: outcome)?\b",
        "processing": r"处理中|\bprocessing\b",
        "paid": r"已打款|已退款|\bpaid\b",
        "rejected": r"被订单系统拒绝|\brejected(?: by the order system)?\b",
        "declined": r"[已被]?拒绝|\bdeclined\b",
        "open": r"进行中|\bopen\b",
    },
    "complaints": _TICKET_STATES,
    "tickets": _TICKET_STATES,
    "conversations": {},
    "orders": {
        "pending": r"[待未]发货|\b(?:pending|unshipped|not (?:yet )?shipped|to ship)\b",
        "shipped": r"已发货|\bshipped\b",
        "delivered": r"已签收|\bdelivered\b",
        "cancelled": r"已取消|\bcancell?ed\b",
        "refunded": r"已退款(?=的?订单)|\brefunded(?= orders)",
    },
}
# These say what is counted by themselves: "how many to approve?"
_ONLY_OF_REFUNDS = ("awaiting_approval", "awaiting_payment", "awaiting_stop", "awaiting_return", "declined")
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
    r"请问|请|帮我|哪些|顾客|客户|列出|查询|查|看看|看|一下|一共|总共|合计|累计|全部|所有|目前|现在|我们|店里|收到|新增|新"
    r"|[共有了的是呢吗啊呀还]|(?<![超不])过"
    r"|\b(?:what|is|are|was|were|there|the|of|in|on|for|do|did|we|have|has|had|get|got|our|all|so far|now"
    r"|any|anything|left|still|list|need|i|by|from|does|customer|show|me|please|new|made|placed|received|been|and|s)\b|[?!,.:'’。、]",
    re.ASCII,
)


@dataclass(frozen=True)
class Tally:
    subject: Subject
    period: Period | None = None
    state: str | None = None
    not_understood: str = ""
    customer: str | None = None
    """A name, as an order or a chat has it."""
    wants_a_figure: bool = True
    """False for 退款多少天到账 and 今天下单什么时候发货, which only have the words for one."""


def read_tally(question: str, today: date, *, is_about_someone: bool = False) -> Tally | None:
    """With `is_about_someone`, a name has been taken out, and naming the subject is enough: 张三的退款."""
    plain = unicodedata.normalize("NFKC", question).lower()
    period, rest = take_period(plain, today)
    subject, state, rest = _subject_and_state(rest)
    if subject is None:
        return None
    rest, asks_how_many = _HOW_MANY.subn(" ", rest)
    counts = _PLAINLY_COUNTS.search(plain)
    if not (asks_how_many or counts or period or state or is_about_someone):
        return None
    wants_a_figure = bool(counts or period) and not _ASKS_THE_RULES.search(plain)
    return Tally(
        subject, period, state, " ".join(_FILLER.sub(" ", rest).split()), wants_a_figure=wants_a_figure
    )


def _subject_and_state(text: str) -> tuple[Subject | None, str | None, str]:
    if re.search(_STATES["orders"]["refunded"], text):
        return "orders", "refunded", _take(_SUBJECTS, re.sub(_STATES["orders"]["refunded"], " ", text))[1]
    # 已退款 names both, and the 几单 of 待打款有几单 names no orders.
    state, rest = _take(_STATES["refunds"], text)
    subject = _take(_SUBJECTS, text)[0]
    only_counts = not _take(_SUBJECTS, _HOW_MANY.sub(" ", text))[0]
    if state and (subject == "refunds" or (state in _ONLY_OF_REFUNDS and only_counts)):
        return "refunds", state, re.sub(_SUBJECTS["refunds"], " ", rest, flags=re.ASCII)
    subject, rest = _take(_SUBJECTS, text)
    return (subject, *_take(_STATES[subject], rest)) if subject else (None, None, rest)


Name = TypeVar("Name", bound=str)


def _take(patterns: dict[Name, str], text: str) -> tuple[Name | None, str]:
    for name, pattern in patterns.items():
        rest, found = re.subn(pattern, " ", text, flags=re.ASCII)
        if found:
            return name, rest
    return None, text
