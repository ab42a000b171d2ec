"""Builds the Telegram and WeChat channels, where the settings name them."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from huoji.bot.services import Services

if TYPE_CHECKING:  # a platform that is not used is not imported
    from telegram import Update

    from huoji.adapters.telegram.channel import TelegramChannel
    from huoji.adapters.wechat.channel import WeChatChannel


def telegram_channel(
    services: Services, intercept: "Callable[[Update], Awaitable[bool]] | None" = None
) -> "TelegramChannel | None":
    settings = services.directory.settings
    if not settings.telegram_bot_token:
        return None
    from huoji.adapters.telegram.channel import TelegramChannel

    return TelegramChannel(
        services.gateway,
        services.state_of("telegram"),
        token=settings.telegram_bot_token,
        api_url=settings.telegram_api_url,
        webhook_url=settings.telegram_webhook_url,
        proxy=settings.telegram_proxy,
        paced=settings.huoji_rate_limits,
        intercept=intercept,
    )


def wechat_channel(services: Services) -> "WeChatChannel | None":
    settings = services.directory.settings
    if not (settings.wechat_app_id and settings.wechat_token):
        return None
    from huoji.adapters.wechat.channel import WeChatChannel

    return WeChatChannel(
        services.gateway,
        services.state_of("wechat"),
        services.directory.config.wechat,
        app_id=settings.wechat_app_id,
        app_secret=settings.wechat_app_secret,
        token=settings.wechat_token,
        aes_key=settings.wechat_aes_key,
        api_url=settings.wechat_api_url,
        language=services.directory.config.language,
    )
