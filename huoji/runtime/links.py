"""The one-use link and code that bind a chat to a customer."""

import asyncio
from datetime import datetime

import structlog
from pydantic import BaseModel

from huoji.bot.platforms import telegram_channel
from huoji.bot.services import Services

TELEGRAM_SECONDS = 5

log = structlog.get_logger()


class CustomerLink(BaseModel):
    code: str
    """For the customer to send on WeChat, or on any channel."""
    telegram_url: str | None
    expires_at: datetime


async def mint_link(services: Services, customer_id: str) -> CustomerLink:
    link = await services.shop.identity.mint_link(customer_id)
    username = await _bot_username(services)
    url = f"https://t.me/{username}?start={link.code}" if username else None
    return CustomerLink(code=link.code, telegram_url=url, expires_at=link.expires_at)


async def _bot_username(services: Services) -> str | None:
    if not (channel := telegram_channel(services)):
        return None
    try:
        async with asyncio.timeout(TELEGRAM_SECONDS):
            return await channel.username()
    except Exception as error:
        log.warning("Telegram did not give the bot's name, so there is only a code", error=repr(error))
        return None
    finally:
        await channel.close()
