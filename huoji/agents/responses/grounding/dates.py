"""A day on which something will ship, arrive or be paid is a promise, unless the shop's rules give it."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import product

from huoji.agents.responses.grounding.clauses import Clause, denies, plain
from huoji.agents.responses.grounding.evidence import Evidence, Fault, OrderFact
from huoji.agents.responses.grounding.quantities import DATE, PERIOD
from huoji.agents.responses.grounding.statements import FactIndex

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")
_WEEKDAY = re.compile(rf"\b({'|'.join(_WEEKDAYS)})day\b|(?<!每)(?:周|星期|礼拜)([一二三四五六日天])")
_RELATIVE = {
    0: r"今[天晚日]|\btoday|\btonight|this (?:afternoon|evening)",
    1: r"明[天早晚日]|\btomorrow",
    2: "后天",
}
_VAGUE = re.compile(
    r"[本这下]个?(?:周|星期|月)(?![一二三四五六日天])|[月年]底|[年节]前|(?:元旦|春节|圣诞节?|生日|过年)之?前"
    r"|\b(?:this|next|end of the) (?:week|weekend|month)|\b(?:by|before|in time for) (?:christmas|new year"
    r"|the weekend|your|then|the \d+)"
)
_EVENTS = frozenset({"@dispatch", "@delivery", "@refund", "@restock", "@receive"})
_EVENT = re.compile(
    r"[到发]|\b(?:be (?:there|with you|back|in your)|(?:get|have) (?:it|them)|get (?:there|to))"
)
_HYPOTHESIS = re.compile(
    r"如果|要是|的话|下单|付款|拍|买|\bif\b|\b(?:order|pay|buy|ordering|placed"
    r"|paid)\b(?<!my order)(?<!your order)"
)
_HEDGE = re.compile(
    r"预计|大概|大约|一般|通常|应该|左右|可能|估计|正常|\b(?:should|would|usually|likely|expect|estimate"
    r"|around|about|typically|probably|may|might)"
)
_GUARANTEE = re.compile(
    r"保证|一定|肯定|绝对|确保|准时|\b(?:guarantee|promise|definitely|certainly|for sure|make sure)"
)
_SAME_DAY = re.compile(
    r"当[天日]|次日|第二天|same[- ](?:working |business )?day|next[- ](?:working |business )?day"
)
_ROUTINE = re.compile(
    r"[至到~-] ?(?:周|星期)|\b(?:to|through|every|on) \w+days\b|day ?(?:to|through|[-–]) ?\w+day|每"
)


def promised_dates(said: list[Clause], evidence: Evidence, index: FactIndex) -> Iterator[Fault]:
    asked = _days(plain(evidence.message), evidence.today)
    for clause in said:
        if clause.asks or clause.is_hearsay or index.quotes(clause):
            continue
        is_event = bool(clause.terms & _EVENTS or _EVENT.search(clause.text))
        if is_event and _GUARANTEE.search(clause.text) and not denies(clause.sentence):
            yield Fault("date", clause.text, "you cannot guarantee this.")
        written = _calendar_days(clause.text, evidence.today)
        recorded = _calendar_days(index.text, evidence.today) if written else set()
        days = _days(clause.text, evidence.today) - (written & recorded)
        if written and written <= recorded:
            continue
        if (
            not is_event
            and written - asked - {evidence.today}
            and not _follows(written, evidence, index, evidence.orders)
        ):
            yield Fault("date", clause.text, "this date is in no record or document.")
        if not is_event or clause.negated or clause.is_condition or _is_routine(clause, index):
            continue
        vague = _VAGUE.search(clause.text)
        if (days or vague) and (vague or not _is_estimate(clause, days, evidence, index)):
            yield Fault("date", clause.text, "you cannot promise a day. Give the shop's usual times instead.")


def _is_routine(clause: Clause, index: FactIndex) -> bool:
    """ "We ship Monday to Friday" names days, and promises none."""
    if any(re.search(pattern, clause.text) for pattern in _RELATIVE.values()) or not _WEEKDAY.search(
        clause.text
    ):
        return False
    if "@restock" in clause.terms or re.search(r"[本这下](?:周|星期)|\b(?:this|next) \w+day", clause.text):
        return False
    personal = re.search(r"[您你]|\b(?:your?|it)\b|\b(?:will|should|would)\b|预计|会", clause.text)
    return bool(_ROUTINE.search(clause.text) or _WEEKDAY.search(index.text)) and not personal


def _is_estimate(clause: Clause, days: set[date], evidence: Evidence, index: FactIndex) -> bool:
    """The shop's usual times, applied to an order that has not been placed."""
    if not _HYPOTHESIS.search(f"{plain(evidence.message)} {clause.sentence}"):
        return False
    if clause.terms & {"@refund", "@restock"}:
        return False
    arrives = "@delivery" in clause.terms or "@dispatch" not in clause.terms
    if arrives and not _HEDGE.search(clause.sentence):
        return False
    new = days - _days(plain(evidence.message), evidence.today) or days
    return _follows(new, evidence, index, arrives=arrives, by_weekday=bool(_WEEKDAY.search(clause.text)))


def _follows(
    days: set[date],
    evidence: Evidence,
    index: FactIndex,
    orders: Sequence[OrderFact] = (),
    *,
    arrives: bool = True,
    by_weekday: bool = False,
) -> bool:
    """Whether each is a stated period after today, or after a day that the customer or an order gives."""
    about = [each for each in index.statements if arrives or "@dispatch" in each.weights]
    periods = {int(q.value / 1440) for each in about for q in each.clause.quantities if q.dimension == PERIOD}
    if not arrives and _SAME_DAY.search(index.text):
        periods |= {0}
    starts = {evidence.today} | _days(plain(evidence.message), evidence.today)
    starts |= _calendar_days(plain(" ".join(order.text for order in orders)), evidence.today)
    possible = {
        day
        for start, period, wait in product(starts, periods, (0, 1) if arrives or 0 in periods else (0,))
        if period < 400
        for day in (start + timedelta(period + wait), _working_days_after(start, period + wait))
    }
    # A weekday's name stands for its next two dates.
    return all(day in possible or (by_weekday and day + timedelta(7) in possible) for day in days)


def _working_days_after(day: date, count: int) -> date:
    while count:
        day += timedelta(1)
        count -= day.weekday() < 5
    return day


def _days(text: str, today: date) -> set[date]:
    days = {today + timedelta(ahead) for ahead, pattern in _RELATIVE.items() if re.search(pattern, text)}
    for english, chinese in _WEEKDAY.findall(text):
        weekday = _WEEKDAYS.index(english) if english else min("一二三四五六日天".index(chinese), 6)
        days.add(today + timedelta((weekday - today.weekday()) % 7))
    return days | _calendar_days(text, today)


def _calendar_days(text: str, today: date) -> set[date]:
    """Each in the year that puts it nearest to today."""
    days = set()
    for found in DATE.finditer(text):
        month, day = (next(filter(None, (found[f"{part}{n}"] for n in "1234"))) for part in "md")
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
        if 1 <= number <= 12:
            firsts = (date(today.year + shift, number, 1) for shift in (-1, 0, 1))
            days.add(min(firsts, key=lambda first: abs(first - today)) + timedelta(int(day) - 1))
    return days
