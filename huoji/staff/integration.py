"""Puts staff's notices, alerts and Telegram group together, for the program to run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.adapters.ports import Channel
from huoji.adapters.telegram.plugin import PLUGIN as TELEGRAM
from huoji.agents.models import Models
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from huoji.live import Live
from huoji.runtime.gateway import ChannelState
from huoji.runtime.rate_limiter import RateLimiter
from huoji.runtime.sender import OutboxHandler
from huoji.runtime.signals import Signals
from huoji.shop.events import Event
from huoji.shop.shop import Shop
from huoji.staff.alerts import Alerts
from huoji.staff.assistant.assistant import StaffAssistant
from huoji.staff.cards import Cards
from huoji.staff.disk_alert import DiskAlert
from huoji.staff.health_monitor import HealthMonitor
from huoji.staff.notices import NoticeSender
from huoji.staff.notifier import TO_TELEGRAM, StaffNotifier
from huoji.store.conversations import Conversation
from huoji.store.database import Database
from huoji.store.shared_values import SharedValues
from huoji.store.transcript import Line

if TYPE_CHECKING:  # a platform that is not used is not imported
    from telegram import Update

    from huoji.adapters.telegram.channel import TelegramChannel
    from huoji.staff.telegram.listener import Listener


class StaffIntegration:
    """Tells staff of events and takes their commands. Until `attach` it only queues, for a server to send."""

    def __init__(
        self,
        config: Live[ShopConfig],
        settings: Settings,
        database: Database,
        signals: Signals,
        rate_limiter: RateLimiter,
        shop: Shop,
        models: Models | None,
        assistant: StaffAssistant,
    ) -> None:
        self._config = config
        self._settings = settings
        self._database = database
        self._signals = signals
        self._rate_limiter = rate_limiter
        self._shop = shop
        self._models = models
        self._assistant = assistant
        self._notifier = StaffNotifier(config, settings)
        self._cards = Cards(config, database, shop, settings.public_url)
        self._alerts = Alerts(config, settings, database, signals, shop.pause_switches)
        self._notes = SharedValues(database, "staff")
        self._listener: Listener | None = None
        self._monitor: HealthMonitor | None = None
        self.outbox_handlers: dict[str, OutboxHandler] = {}
        self.interceptors = {TELEGRAM.name: self.intercept}
        """For each channel that staff use too, by its name."""

    def attach(self, channels: Mapping[str, Channel]) -> None:
        self._monitor = HealthMonitor(
            self._config,
            self._settings,
            self._database,
            self._shop.orders,
            self._models,
            channels,
            self._notifier,
            self._alerts,
            self._notes,
        )
        limiter = self._rate_limiter if self._settings.huoji_rate_limits else None
        for name, url in self._notifier.notice_urls.items():
            self.outbox_handlers[name] = NoticeSender(self._cards, limiter, name, url)
        if telegram := channels.get(TELEGRAM.name):
            self._attach_telegram(cast("TelegramChannel", telegram))

    def _attach_telegram(self, channel: "TelegramChannel") -> None:
        from huoji.staff.telegram.command_handler import CommandHandler
        from huoji.staff.telegram.commands import COMMANDS, QUESTIONS, outbox_handler_for
        from huoji.staff.telegram.group import StaffGroup
        from huoji.staff.telegram.listener import Listener
        from huoji.staff.telegram.poster import Poster
        from huoji.staff.telegram.questions import QuestionHandler
        from huoji.staff.telegram.receipts import RECEIPTS, ReceiptHandler

        config, database, signals, bot = self._config, self._database, self._signals, channel.bot
        notifier, notes = self._notifier, self._notes
        group = StaffGroup(config.view(lambda each: each.staff.telegram_group), notes)
        slots = ChannelState(database, self._rate_limiter, channel.name)
        pacing = slots if self._settings.huoji_rate_limits else None
        poster = Poster(config, bot, self._cards, notifier, group, notes, pacing)
        commands = CommandHandler(
            config, database, signals, self._shop, channel, notifier, self._alerts, notes
        )
        self.outbox_handlers |= {
            TO_TELEGRAM: poster,
            COMMANDS: outbox_handler_for(database, commands.handle),
            QUESTIONS: outbox_handler_for(database, QuestionHandler(config, self._assistant, poster).handle),
            RECEIPTS: ReceiptHandler(config, database, signals, bot, notifier),
        }
        self._listener = Listener(config, database, signals, self._rate_limiter, bot, group)

    async def intercept(self, update: "Update") -> bool:
        """Whether the update is staff's, and so no customer's."""
        return self._listener is not None and await self._listener.intercept(update)

    async def announce(self, connection: AsyncConnection, event: Event) -> None:
        await self._notifier.announce(connection, event)

    async def relay(
        self, connection: AsyncConnection, conversation: Conversation, lines: Sequence[Line]
    ) -> None:
        """What a customer wrote while the bot is silent, and any message with a file."""
        await self._notifier.relay(connection, conversation, lines)

    def disk_alert(self, folder: Path) -> DiskAlert:
        return DiskAlert(folder, self._database, self._alerts, self._notifier, self.outbox_handlers)

    async def watch(self) -> None:
        if self._monitor:
            await self._monitor.watch()
