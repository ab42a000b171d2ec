"""The one-use link and code that bind a chat to a customer."""

import asyncio
from collections.abc import Iterable
from datetime import datetime

import structlog
from pydantic import BaseModel

from huoji.adapters.ports import Channel
from huoji.shop.identity.service import Identity

ANSWER_SECONDS = 5

log = structlog.get_logger()


class CustomerLink(BaseModel, extra="allow"):
    """Each channel that has links adds a field `<name>_url`."""

    code: str
    """For the customer to send on any channel."""
    telegram_url: str | None = None
    expires_at: datetime


async def mint_link(identity: Identity, channels: Iterable[Channel], customer_id: str) -> CustomerLink:
    link = await identity.mint_link(customer_id)
    urls = {f"{each.name}_url": url for each in channels if (url := await _start_url(each, link.code))}
    return CustomerLink(code=link.code, expires_at=link.expires_at, **urls)


async def _start_url(channel: Channel, code: str) -> str | None:
    try:
        async with asyncio.timeout(ANSWER_SECONDS):
            return await channel.start_url(code)
    except Exception as error:
        log.warning(
            "A channel gave no link, so there is only a code", channel=channel.name, error=repr(error)
        )
        return None
