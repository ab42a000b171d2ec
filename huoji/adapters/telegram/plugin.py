"""Telegram's settings."""

from typing import TYPE_CHECKING, ClassVar

from huoji.adapters.plugin import ChannelContext, ChannelPlugin, Options, Secret, Url, Variables
from huoji.adapters.ports import Capabilities

if TYPE_CHECKING:
    from huoji.adapters.telegram.channel import TelegramChannel


class TelegramVariables(Variables):
    needs: ClassVar = {"telegram_webhook_url": "telegram_bot_token"}

    telegram_bot_token: Secret = None
    telegram_api_url: Url = "https://api.telegram.org"
    telegram_webhook_url: Url | None = None
    telegram_proxy: Secret = None


def build(context: ChannelContext[TelegramVariables, Options]) -> "TelegramChannel | None":
    variables = context.variables
    if not variables.telegram_bot_token:
        return None
    from huoji.adapters.telegram.channel import TelegramChannel

    return TelegramChannel(
        context.gateway,
        context.state,
        token=variables.telegram_bot_token,
        api_url=variables.telegram_api_url,
        webhook_url=variables.telegram_webhook_url,
        proxy=variables.telegram_proxy,
        paced=context.rate_limits,
        intercept=context.intercept,
    )


PLUGIN = ChannelPlugin(
    name="telegram",
    variables=TelegramVariables,
    options=Options,
    build=build,
    capabilities=Capabilities(cards=True, max_photo_bytes=10_000_000, max_file_bytes=50_000_000),
    how_to_connect="TELEGRAM_BOT_TOKEN connects it.",
)
