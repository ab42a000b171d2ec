"""Checks of the platforms, and of the ways to reach staff. Nobody is sent anything."""

import asyncio

from huoji.bot.platforms import telegram_channel, wechat_channel
from huoji.ops.doctor.findings import Finding, Findings, CheckContext
from huoji.staff.notices import service_at


async def telegram(context: CheckContext) -> Findings:
    if not (channel := telegram_channel(context.scratch)):
        yield Finding("off", "TELEGRAM_BOT_TOKEN connects it.")
        return
    try:
        yield Finding("ok", await channel.check())
    finally:
        await channel.close()


async def wechat(context: CheckContext) -> Findings:
    if not (channel := wechat_channel(context.scratch)):
        yield Finding("off", "WECHAT_APP_ID and WECHAT_TOKEN connect it.")
        return
    try:
        yield Finding("ok", await channel.check())
    finally:
        await channel.close()
    if not context.directory.settings.wechat_aes_key:
        from huoji.adapters.wechat.channel import PLAIN_MODE_WARNING

        yield Finding("warning", PLAIN_MODE_WARNING)


async def staff(context: CheckContext) -> Findings:
    options, settings = context.directory.config.staff, context.directory.settings
    people = sorted({*options.telegram_ids, *options.telegram_admin_ids})
    group = options.telegram_group
    if not settings.huoji_notify_urls and not (
        settings.telegram_bot_token and (group or options.telegram_admin_ids)
    ):
        yield Finding(
            "warning",
            "Nobody is told when a customer asks for a person or a refund needs approval. "
            "Set telegram_group or telegram_admin_ids under [staff], or HUOJI_NOTIFY_URLS.",
        )
    if group and not people:
        yield Finding(
            "warning", "Nobody in the group counts as staff. List their ids in [staff] telegram_ids."
        )
    if wrong := [each for each in people if each <= 0]:
        yield Finding("failed", f"{wrong[0]} is not a person's id. A group goes in [staff] telegram_group.")
    if not (people or group):
        return
    if not (channel := telegram_channel(context.scratch)):
        yield Finding("failed", "[staff] names Telegram ids, but TELEGRAM_BOT_TOKEN is not set.")
        return
    from telegram.error import BadRequest, ChatMigrated, Forbidden, TelegramError

    try:
        for chat in ([group] if group else []) + [each for each in people if each > 0]:
            try:
                found = await channel.bot.get_chat(chat)
            except ChatMigrated as moved:
                yield Finding("failed", f"The group has a new id. Set telegram_group = {moved.new_chat_id}.")
            except (BadRequest, Forbidden):
                if chat == group:
                    yield Finding("failed", f"The bot is not in the group {chat}. Add it, or correct the id.")
                else:
                    yield Finding(
                        "warning", f"The bot has not met {chat}. Check the id; have them send /start."
                    )
            except TelegramError:
                yield Finding("warning", "The ids were not checked, since Telegram does not answer.")
                return
            else:
                yield Finding("ok", f"{chat} is {found.effective_name}")
    finally:
        await channel.close()


async def notices(context: CheckContext) -> Findings:
    for number, url in enumerate((context.directory.settings.huoji_notify_urls or "").split(), 1):
        if (service := await asyncio.to_thread(service_at, url)) is not None:
            yield Finding("ok", f"Address {number} is for {service.service_name}. Nothing was sent to it.")
        else:
            yield Finding(
                "failed", f"Address {number} of HUOJI_NOTIFY_URLS is not one that Apprise understands."
            )
