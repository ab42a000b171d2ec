"""Which channels and couriers a deployment has. A new channel is one line here."""

from huoji.adapters.ports import Channel
from huoji.agents.memory import HISTORY
from huoji.bot.app import App
from huoji.runtime.events import WEBHOOK, EventHandler
from huoji.bot.platforms import telegram_channel, wechat_channel
from huoji.bot.sample_orders import web_channel
from huoji.runtime.sender import OutboxHandler
from huoji.shop import events
from huoji.shop.webhooks import Webhook
from huoji.staff.integration import StaffIntegration


def build_channels(app: App, staff: StaffIntegration) -> dict[str, Channel]:
    channels = (
        telegram_channel(app, staff.intercept),
        wechat_channel(app),
        web_channel(app) if app.directory.config.web.enabled else None,
    )
    return {channel.name: channel for channel in channels if channel}


def build_outbox_handlers(app: App, staff: StaffIntegration) -> dict[str, OutboxHandler]:
    """Those that every process with a worker runs, `huoji chat` too."""
    settings = app.directory.settings
    outbox_handlers: dict[str, OutboxHandler] = {
        events.DESTINATION: EventHandler(app, staff.announce),
        HISTORY: app.assistant.kit.memory.clear_history,
        **app.shop.outbox_handlers,
    }
    if settings.huoji_webhook_url:
        outbox_handlers[WEBHOOK] = Webhook(settings.huoji_webhook_url, settings.huoji_webhook_secret or "")
    return outbox_handlers
