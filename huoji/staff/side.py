"""The staff side as the rest of the program sees it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, cast

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.adapters.ports import Channel
from huoji.bot.core import Core
from huoji.runtime.sender import Courier
from huoji.shop.events import Event
from huoji.staff.alerts import Alerts
from huoji.staff.news import Newsroom
from huoji.staff.notices import NoticeCourier
from huoji.staff.watching import Watchman
from huoji.store.conversations import Conversation
from huoji.store.shared_values import SharedValues
from huoji.store.transcript import Line

if TYPE_CHECKING:  # a platform that is not used is not imported
    from telegram import Update

    from huoji.adapters.telegram.channel import TelegramChannel
    from huoji.staff.listening import Listener


class StaffSide:
    """Until `attach` it only queues, for a server to send."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._newsroom = Newsroom(core.home)
        self._listener: Listener | None = None
        self._watchman: Watchman | None = None
        self.couriers: dict[str, Courier] = {}

    def attach(self, channels: Mapping[str, Channel]) -> None:
        core, newsroom = self._core, self._newsroom
        alerts, notes = Alerts(core, newsroom), SharedValues(core.database, "staff")
        self._watchman = Watchman(core, channels, newsroom, alerts, notes)
        self.couriers |= {name: NoticeCourier(core, name, url) for name, url in newsroom.notice_urls.items()}
        if "telegram" in channels:
            from huoji.staff.on_telegram import build_telegram_side

            bot = cast("TelegramChannel", channels["telegram"]).bot
            self._listener, couriers = build_telegram_side(core, bot, newsroom, alerts, notes)
            self.couriers |= couriers

    async def intercept(self, update: "Update") -> bool:
        """Whether the update is staff's, and so no customer's."""
        return self._listener is not None and await self._listener.intercept(update)

    async def announce(self, connection: AsyncConnection, event: Event) -> None:
        await self._newsroom.announce(connection, event)

    async def relay(
        self, connection: AsyncConnection, conversation: Conversation, lines: Sequence[Line]
    ) -> None:
        """What a customer wrote while the bot is silent."""
        await self._newsroom.relay(connection, conversation, lines)

    async def watch(self) -> None:
        if self._watchman:
            await self._watchman.watch()
