"""What the bot tells Telegram, and the owner, at start."""

from functools import partial

from telegram import BotCommandScopeAllGroupChats, BotCommandScopeDefault, User

from huoji.adapters.telegram.api import ShopBot, persistently
from huoji.adapters.telegram.language import WORDING
from huoji.messages import COMMANDS, Language

_MENUS = (
    (BotCommandScopeDefault(), COMMANDS),
    (BotCommandScopeAllGroupChats(), ("ask", "help", "human", "reset", "forget")),
)
# An app in any other language shows the menu that has no language code.
_LANGUAGE_CODES: dict[Language, str | None] = {"en": None, "zh": "zh"}


async def register_commands(bot: ShopBot) -> None:
    for scope, names in _MENUS:
        for language, code in _LANGUAGE_CODES.items():
            menu = [(name, WORDING.text(language, f"command.{name}")) for name in names]
            await persistently(partial(bot.set_my_commands, menu, scope, code))


def privacy_warning(me: User) -> str | None:
    if me.can_read_all_group_messages or me.can_join_groups is False:
        return None
    return (
        f"Privacy mode is on: in groups the bot sees replies and /ask@{me.username}, but no mentions. "
        "Make it an admin, or send /setprivacy to @BotFather, choose Disable and add it to the group again."
    )
