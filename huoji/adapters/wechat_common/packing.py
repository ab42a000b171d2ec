"""Fits waiting replies into one WeChat text."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from huoji.adapters.wechat_common.limits import TEXT_BYTES
from huoji.adapters.wechat_common.text import head, render, size
from huoji.adapters.wechat_common.wording import WORDING
from huoji.messages import Outgoing, Packed

_GAP = "\n\n"
_SMALLEST_PART = 120


class _Unsent(NamedTuple):
    reply: Outgoing
    rest: str


def pack(
    replies: Sequence[Outgoing],
    *,
    answering: int | None = None,
    hint: bool,
    notice: str = "",
    trusted: Collection[str] = (),
) -> Packed:
    """Older replies come first, but never crowd out the reply to the receipt `answering`.

    With `hint`, a text that leaves something behind says how to get it. `notice` closes the text.
    """
    unsent = [_Unsent(each, render(each.reply, trusted)[each.progress :]) for each in replies]
    room = TEXT_BYTES - (size(_GAP + notice) if notice else 0)
    packed = _fill(unsent, room)
    if any(packed.progress.get(reply.id, 0) is not None for reply in replies):
        if hint and not notice:
            notice = WORDING.text(replies[-1].reply.language, "customer.more")
            room -= size(_GAP + notice)
        own = [each for each in unsent if answering is not None and each.reply.answers == answering]
        packed = _share([each for each in unsent if each not in own], own, room)
    return Packed(_join(packed.body, notice), packed.progress)


def _share(others: Sequence[_Unsent], own: Sequence[_Unsent], room: int) -> Packed:
    needed = size(_join(*(each.rest.strip() for each in own)))
    if needed > room:  # It is cut in any case, so the others may have half.
        needed = room // 2
    first = _fill(others, room - needed - size(_GAP) if needed else room)
    last = _fill(own, room - size(first.body + _GAP) if first.body else room)
    return Packed(_join(first.body, last.body), {**first.progress, **last.progress})


def _fill(unsent: Sequence[_Unsent], room: int) -> Packed:
    body = ""
    progress: dict[int, int | None] = {}
    for reply, rest in unsent:
        if size(whole := _join(body, rest.strip())) <= room:
            body, progress[reply.id] = whole, None
            continue
        left = room - size(body + _GAP)
        if left >= _SMALLEST_PART:
            blank = len(rest) - len(rest.lstrip())
            part = head(rest[blank:], left)
            body, progress[reply.id] = _join(body, part.rstrip()), reply.progress + blank + len(part)
        break
    return Packed(body, progress)


def _join(*texts: str) -> str:
    return _GAP.join(filter(None, texts))
