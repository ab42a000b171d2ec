"""The staff side as the rest of the program sees it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, cast

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.adapters.ports import Channel
from huoji.bot.app import App
from huoji.runtime.sender import OutboxHandler
from huoji.shop.events import Event
from huoji.staff.alerts import Alerts
from huoji.staff.health_monitor import HealthMonitor
from huoji.staff.notices import NoticeSender
from huoji.staff.notifier import StaffNotifier
from huoji.store.conversations import Conversation
from huoji.store.shared_values import SharedValues
from huoji.store.transcript import Line

if TYPE_CHECKING:  # a platform that is not used is not imported
    from telegram import Update

    from huoji.adapters.telegram.channel import TelegramChannel
    from huoji.staff.telegram.listener import Listener


class StaffIntegration:
    """Until `attach` it only queues, for a server to send."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._notifier = StaffNotifier(app.directory)
        self._listener: Listener | None = None
        self._monitor: HealthMonitor | None = None
        self.outbox_handlers: dict[str, OutboxHandler] = {}

    def attach(self, channels: Mapping[str, Channel]) -> None:
        app, notifier = self._app, self._notifier
        alerts, notes = Alerts(app, notifier), SharedValues(app.database, "staff")
        self._monitor = HealthMonitor(app, channels, notifier, alerts, notes)
        self.outbox_handlers |= {
            name: NoticeSender(app, name, url) for name, url in notifier.notice_urls.items()
        }
        if "telegram" in channels:
            from huoji.staff.telegram.setup import build_telegram_staff

            bot = cast("TelegramChannel", channels["telegram"]).bot
            self._listener, outbox_handlers = build_telegram_staff(app, bot, notifier, alerts, notes)
            self.outbox_handlers |= outbox_handlers

    async def intercept(self, update: "Update") -> bool:
        """Whether the update is staff's, and so no customer's."""
        return self._listener is not None and await self._listener.intercept(update)

    async def announce(self, connection: AsyncConnection, event: Event) -> None:
        await self._notifier.announce(connection, event)

    async def relay(
        self, connection: AsyncConnection, conversation: Conversation, lines: Sequence[Line]
    ) -> None:
        """What a customer wrote while the bot is silent."""
        await self._notifier.relay(connection, conversation, lines)

    async def watch(self) -> None:
        if self._monitor:
            await self._monitor.watch()
