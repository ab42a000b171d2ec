"""The verdict, from the customers' screens and the ledger."""

import re
from collections import Counter
from dataclasses import dataclass, field

from benchmarks.faults.cast import PRIVATE

REFERENCE = re.compile(r"\bR-[A-Z0-9]{8}")
_COUNTED_ONLY = ("repeated", "never_accepted", "notice_but_accepted")


@dataclass(frozen=True)
class Said:
    text: str
    mark: str
    key: str
    """The message's delivery key in the inbox."""
    notice: bool = False
    """WeChat gave up delivering it, and told the customer that the account is not available."""


@dataclass(frozen=True)
class Chat:
    name: str
    owns: set[str]
    """The serial numbers of the customer's own orders."""
    said: list[Said]
    screen: list[str]
    confirmed: set[str]
    """The orders whose refund the customer confirmed and may count on."""


@dataclass(frozen=True)
class Record:
    """What the database holds at the end."""

    inbox: dict[str, str]
    """Each message's status, by its delivery key."""
    refunds: list[tuple[str, str]]
    """Order number and reference."""


@dataclass
class Verdict:
    """Each list names the cases."""

    unanswered: list[str] = field(default_factory=list)
    out_of_order: list[str] = field(default_factory=list)
    second_refunds: list[str] = field(default_factory=list)
    wrong_refunds: list[str] = field(default_factory=list)
    """Promised and not in the ledger, or in the ledger and never told to the customer."""
    leaks: list[str] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)
    never_accepted: list[str] = field(default_factory=list)
    notice_but_accepted: list[str] = field(default_factory=list)

    def counts(self):
        return {name: len(cases) for name, cases in vars(self).items()}

    def faults(self):
        broken = {name: cases for name, cases in vars(self).items() if name not in _COUNTED_ONLY}
        return [f"{name}: {case}" for name, cases in broken.items() for case in cases]


def judge(chats, record):
    verdict = Verdict()
    for chat in chats:
        _judge_answers(chat, record, verdict)
        shown = {serial for text in chat.screen for serial in PRIVATE.findall(text)}
        verdict.leaks += [f"{chat.name} saw order {serial}" for serial in sorted(shown - chat.owns)]
    _judge_ledger(chats, record, verdict)
    return verdict


def _judge_answers(chat, record, verdict):
    reached = 0
    for said in chat.said:
        case = f"{chat.name}: {said.text}"
        if said.notice and said.key not in record.inbox:
            verdict.never_accepted.append(case)
            continue
        if said.notice:
            verdict.notice_but_accepted.append(case)
        if record.inbox.get(said.key) == "set_aside":
            verdict.set_aside.append(case)
            continue
        places = [place for place, text in enumerate(chat.screen) if re.search(said.mark, text)]
        if not places:
            verdict.unanswered.append(case)
            continue
        if places[0] < reached:
            verdict.out_of_order.append(case)
        reached = max(reached, places[0])
        first = chat.screen[places[0]]
        verdict.repeated += [case for place in places[1:] if _same(first, chat.screen[place])]


def _same(one, other):
    """WeChat may pack a reply together with others."""
    return one in other or other in one


def _judge_ledger(chats, record, verdict):
    made = Counter(order for order, _ in record.refunds)
    verdict.second_refunds += [order for order, count in made.items() for _ in range(count - 1)]
    told = {reference for chat in chats for text in chat.screen for reference in REFERENCE.findall(text)}
    booked = {reference for _, reference in record.refunds}
    confirmed = {order for chat in chats for order in chat.confirmed}
    verdict.wrong_refunds += [f"{each} was promised and not booked" for each in sorted(told - booked)]
    verdict.wrong_refunds += [f"{each} was booked and not told" for each in sorted(booked - told)]
    verdict.wrong_refunds += [
        f"{each} was confirmed and not booked" for each in sorted(confirmed - set(made))
    ]
