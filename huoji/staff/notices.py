"""Notices through Apprise: WeCom, DingTalk and Feishu group webhooks, e-mail and many more."""

import asyncio
import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from huoji.messages import RetryLater
from huoji.runtime.rate_limiter import RateLimiter
from huoji.staff.cards import Cards
from huoji.staff.notifier import News
from huoji.staff.posts import Post

if TYPE_CHECKING:
    from apprise import NotifyBase

SEND_SECONDS = 20
NOTICES_A_MINUTE = 18
"""WeCom and DingTalk take no more than 20."""

# Any @ but that of an e-mail address which no platform could read as a call,
# and the < of <at user_id="all">, <@all> and <!channel>.
_CALLS_PEOPLE = re.compile(r"(?<!\w)@|@(?![\w-]+\.\w)|@(?=(?:all|everyone|here))|<", re.ASCII | re.IGNORECASE)
_HARMLESS = {"@": "＠", "<": "＜"}

# Its warnings quote addresses and servers' answers, and an address is the secret.
logging.getLogger("apprise").propagate = False


class NoticeFailed(Exception):
    pass


@dataclass(frozen=True)
class NoticeSender:
    """The outbox handler for one notice address, so that each is retried by itself."""

    cards: Cards
    rate_limiter: RateLimiter | None
    """None sends without pacing."""
    destination: str
    url: str = field(repr=False)

    async def __call__(self, payload: Mapping[str, Any]) -> None:
        if self.rate_limiter and (
            wait := await self.rate_limiter.pace(self.destination, NOTICES_A_MINUTE, 60)
        ):
            raise RetryLater(wait)
        if post := await self.cards.compose(News.model_validate(payload), takes_replies=False):
            await _send(self.url, *as_notice(post))


def as_notice(post: Post) -> tuple[str, str]:
    """The title and the body."""
    title, *lines = post.title.splitlines()
    for block in post.blocks:
        lines += [f"│ {line}" for line in block.text.splitlines()] if block.quoted else [block.text]
    title, body = (_CALLS_PEOPLE.sub(lambda m: _HARMLESS[m[0]], each) for each in (title, "\n".join(lines)))
    return (title, body) if body else ("", title)


def service_at(url: str) -> "NotifyBase | None":
    """None if Apprise does not understand the address. The first call loads its plug-ins, which is slow."""
    from apprise import Apprise

    return Apprise.instantiate(url)


async def _send(url: str, title: str, body: str) -> None:
    if (service := await asyncio.to_thread(service_at, url)) is None:
        raise NoticeFailed("Apprise does not understand this address. Correct it in HUOJI_NOTIFY_URLS.")
    from apprise import Apprise, NotifyFormat

    from huoji.staff.group_webhooks import GROUP_WEBHOOKS, post_to_group

    # Apprise counts characters, but WeCom counts bytes. The title may go in front of the body.
    room = max(service.body_maxlen - len(f"{title}\r\n".encode()), 1)
    body = body.encode()[:room].decode(errors="ignore")
    if isinstance(service, GROUP_WEBHOOKS):
        if problem := await post_to_group(service, f"{title}\r\n{body}".lstrip(), SEND_SECONDS):
            raise NoticeFailed(f"{service.service_name} did not take the notice ({problem}).")
    elif not await asyncio.to_thread(
        Apprise(service).notify, body, title, body_format=NotifyFormat.TEXT, timeout=SEND_SECONDS
    ):
        raise NoticeFailed(f"{service.service_name} did not take the notice.")
