"""The verdict, from the customers' screens and the ledger."""

import re
from collections import Counter
from dataclasses import dataclass, field

from benchmarks.faults.cast import PRIVATE

REFERENCE = re.compile(r"\bR-[A-Z0-9]{8}")
_COUNTED_ONLY = (
    "repeated",
    "never_accepted",
    "notice_but_accepted",
    "overtaken",
    "lost_with_notice",
    "stored_late",
)


@dataclass(frozen=True)
class Lost:
    """A response that the bot wrote in time and WeChat never showed, by the stand-in's own record."""

    text: str
    place: int
    """How many texts the screen had then."""


@dataclass(frozen=True)
class Said:
    text: str
    mark: str
    key: str
    """The message's delivery key in the inbox."""
    notice: bool = False
    """WeChat gave up delivering it, and told the customer that the account is not available."""
    lost: tuple[Lost, ...] = ()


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
    """Each message's status, by its delivery key, in the order in which they were stored."""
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
    overtaken: list[str] = field(default_factory=list)
    """Its answer left in order, in a response that was lost, and came again after a later one."""
    lost_with_notice: list[str] = field(default_factory=list)
    """Its answer was in a response that was lost, and every redelivery failed."""
    stored_late: list[str] = field(default_factory=list)
    """WeChat had given it up, and it was stored after the customer's next message."""

    def counts(self):
        return {name: len(cases) for name, cases in vars(self).items()}

    def faults(self):
        broken = {name: cases for name, cases in vars(self).items() if name not in _COUNTED_ONLY}
        return [f"{name}: {case}" for name, cases in broken.items() for case in cases]


def judge(chats, record):
    verdict = Verdict()
    for chat in chats:
        _judge_answers(chat, record, verdict)
        shown = {serial for text in _written(chat) for serial in PRIVATE.findall(text)}
        verdict.leaks += [f"{chat.name} saw order {serial}" for serial in sorted(shown - chat.owns)]
    _judge_ledger(chats, record, verdict)
    return verdict


def _judge_answers(chat, record, verdict):
    reached, overtakable = -1, {}
    stored = {key: place for place, key in enumerate(record.inbox)}
    for number, said in enumerate(chat.said):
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
        lost = [(each, by.notice) for by in chat.said for each in by.lost if re.search(said.mark, each.text)]
        if not places:
            given_up = any(notice for _, notice in lost)
            (verdict.lost_with_notice if given_up else verdict.unanswered).append(case)
            continue
        first = chat.screen[places[0]]
        verdict.repeated += [case for place in places[1:] if _same(first, chat.screen[place])]
        later = (stored[each.key] for each in chat.said[number + 1 :] if each.key in stored)
        if said.notice and any(place < stored[said.key] for place in later):
            verdict.stored_late.append(case)
            continue
        # A lost answer has to be in order where it would have stood.
        written = min([places[0], *(each.place - 0.5 for each, _ in lost)])
        if written < reached:
            verdict.out_of_order.append(case)
            continue
        reached = written
        for earlier in [each for each, place in overtakable.items() if places[0] < place]:
            verdict.overtaken.append(earlier)
            del overtakable[earlier]
        if written < places[0]:
            overtakable[case] = places[0]


def _written(chat):
    return [*chat.screen, *(each.text for said in chat.said for each in said.lost)]


def _same(one, other):
    """WeChat may pack a reply together with others."""
    return one in other or other in one


def _judge_ledger(chats, record, verdict):
    made = Counter(order for order, _ in record.refunds)
    verdict.second_refunds += [order for order, count in made.items() for _ in range(count - 1)]
    told = {reference for chat in chats for text in chat.screen for reference in REFERENCE.findall(text)}
    given_up = (each for chat in chats for said in chat.said if said.notice for each in said.lost)
    told |= {reference for each in given_up for reference in REFERENCE.findall(each.text)}
    booked = {reference for _, reference in record.refunds}
    confirmed = {order for chat in chats for order in chat.confirmed}
    verdict.wrong_refunds += [f"{each} was promised and not booked" for each in sorted(told - booked)]
    verdict.wrong_refunds += [f"{each} was booked and not told" for each in sorted(booked - told)]
    verdict.wrong_refunds += [
        f"{each} was confirmed and not booked" for each in sorted(confirmed - set(made))
    ]
