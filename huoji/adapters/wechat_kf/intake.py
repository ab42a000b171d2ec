"""Reads one page of an account's messages, and stores it together with the cursor that follows it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import structlog

from huoji import clock
from huoji.adapters.wechat_common.allowance import Allowances
from huoji.adapters.wechat_common.errors import WeChatError
from huoji.adapters.wechat_kf.accounts import Account
from huoji.adapters.wechat_kf.items import Item
from huoji.adapters.wechat_kf.plugin import CHANNEL, KfContext
from huoji.adapters.wechat_kf.sending import allowance_name
from huoji.adapters.wechat_kf.service import CustomerService
from huoji.adapters.wechat_kf.wording import WORDING
from huoji.messages import FeedEntry, FeedPage

WELCOME_SECONDS = 20

log = structlog.get_logger()


@dataclass(frozen=True)
class PageOutcome:
    has_more: bool
    moved: bool
    """Whether the cursor did."""


@dataclass(frozen=True)
class Intake:
    context: KfContext
    service: CustomerService
    allowances: Allowances

    async def read_page(self, name: str, account: Account) -> PageOutcome:
        """If this fails anywhere, the cursor stays and the page is read again."""
        note = f"cursor:{name}"
        cursor = await self.context.state.get(note)
        answer = await self.service.read(name, cursor, account.live_token)
        items = [
            item for item in _readable(name, answer.get("msg_list") or ()) if item.send_time >= account.since
        ]
        following = answer.get("next_cursor") or cursor
        if items or following != cursor:
            page = FeedPage(CHANNEL, note, cursor, following, await self._entries(items))
            if not await self.context.gateway.submit_page(page):
                return PageOutcome(has_more=True, moved=True)
            await asyncio.gather(*(self._welcome(item) for item in items if item.details.welcome_code))
        return PageOutcome(bool(answer.get("has_more")), moved=following != cursor)

    async def _entries(self, items: Sequence[Item]) -> list[FeedEntry]:
        latest = {item.key: item for item in items if item.is_from_customer}
        sessions = await asyncio.gather(*map(self._open, latest.values()))
        paging = {key for key, (cut_short, _) in zip(latest, sessions, strict=True) if cut_short}
        with_agent = {key for key, (_, is_ours) in zip(latest, sessions, strict=True) if not is_ours}
        entries: list[FeedEntry] = []
        # Backwards, since what an agent has already reacted to needs no answer, though the session has ended.
        for item in reversed(items):
            key = item.key
            if item.is_from_customer:
                entries.append(item.as_incoming(paging=key in paging, outside_agent=key in with_agent))
            elif report := item.as_report(self.context.shop.current.language):
                entries.append(report)
            if item.shows_an_agent:
                with_agent.add(key)
        return entries[::-1]

    async def _open(self, message: Item) -> tuple[bool, bool]:
        """Whether the customer was asked to send 继续, and whether the session is the bot's."""
        allowance = await self.allowances.renew(allowance_name(message.key), message.action)
        return allowance.cut_short, await self.service.take_session(message.key)

    async def _welcome(self, entry: Item) -> None:
        """It does not go through the outbox: its code is good for one try, within seconds."""
        if clock.now().timestamp() - entry.send_time > WELCOME_SECONDS:
            return
        shop = self.context.shop.current
        text = (
            self.context.options.current.welcome
            or shop.welcomes.get(shop.language)
            or WORDING.text(shop.language, "customer.welcome", shop=shop.name, assistant=shop.assistant)
        )
        try:
            await self.service.welcome(entry.details.welcome_code, text)
        except WeChatError as error:
            log.warning("A WeChat welcome was not sent", reason=str(error))


def _readable(account: str, listed: Sequence[Any]) -> list[Item]:
    items = []
    for raw in listed:
        try:
            items.append(Item.read(account, raw))
        except (ValueError, TypeError) as error:
            # Only the error's type: its text may quote the customer.
            log.error("WeChat item unreadable, skipped", account=account, error=type(error).__name__)
    return items
