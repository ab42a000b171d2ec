"""Checks of the platforms, and of the ways to reach staff. Nobody is sent anything."""

import asyncio
from typing import TYPE_CHECKING, Any, cast

from huoji.adapters.plugin import ChannelPlugin
from huoji.adapters.telegram.plugin import PLUGIN as TELEGRAM
from huoji.live import Live
from huoji.ops.doctor.findings import CheckContext, Finding, Findings
from huoji.staff.notices import service_at
from huoji.staff.notifier import StaffNotifier

if TYPE_CHECKING:
    from huoji.adapters.telegram.channel import TelegramChannel


async def channel(plugin: ChannelPlugin[Any, Any], context: CheckContext) -> Findings:
    if (built := context.channels.get(plugin.name)) is None:
        yield Finding("off", plugin.how_to_connect)
        return
    yield Finding("ok", await built.check())
    for warning in plugin.warnings(context.directory.settings.of(plugin.variables)):
        yield Finding("warning", warning)


async def staff(context: CheckContext) -> Findings:
    options, settings = context.directory.config.staff, context.directory.settings
    people = sorted({*options.telegram_ids, *options.telegram_admin_ids})
    group = options.telegram_group
    if not StaffNotifier(Live(context.directory.config), settings).reaches_anyone:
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
    if not (telegram := cast("TelegramChannel | None", context.channels.get(TELEGRAM.name))):
        yield Finding("failed", "[staff] names Telegram ids, but TELEGRAM_BOT_TOKEN is not set.")
        return
    from telegram.error import BadRequest, ChatMigrated, Forbidden, TelegramError

    for chat in ([group] if group else []) + [each for each in people if each > 0]:
        try:
            found = await telegram.bot.get_chat(chat)
        except ChatMigrated as moved:
            yield Finding("failed", f"The group has a new id. Set telegram_group = {moved.new_chat_id}.")
        except (BadRequest, Forbidden):
            if chat == group:
                yield Finding("failed", f"The bot is not in the group {chat}. Add it, or correct the id.")
            else:
                yield Finding("warning", f"The bot has not met {chat}. Check the id; have them send /start.")
        except TelegramError:
            yield Finding("warning", "The ids were not checked, since Telegram does not answer.")
            return
        else:
            yield Finding("ok", f"{chat} belongs to {found.effective_name}")


async def notices(context: CheckContext) -> Findings:
    for number, url in enumerate((context.directory.settings.huoji_notify_urls or "").split(), 1):
        if (service := await asyncio.to_thread(service_at, url)) is not None:
            yield Finding("ok", f"Address {number} is for {service.service_name}. Nothing was sent to it.")
        else:
            yield Finding(
                "failed", f"Address {number} of HUOJI_NOTIFY_URLS is not one that Apprise understands."
            )
