"""Which channels and couriers a deployment has. A new channel is one line here."""

from huoji.adapters.ports import Channel
from huoji.agents.memory import HISTORY
from huoji.bot.core import Core
from huoji.bot.events import WEBHOOK, EventCourier
from huoji.bot.platforms import telegram_channel, wechat_channel
from huoji.bot.web_chat import web_channel
from huoji.runtime.sender import Courier
from huoji.shop import events
from huoji.shop.webhooks import Webhook
from huoji.staff.side import StaffSide


def build_channels(core: Core, staff: StaffSide) -> dict[str, Channel]:
    channels = (
        telegram_channel(core, staff.intercept),
        wechat_channel(core),
        web_channel(core) if core.home.config.web.enabled else None,
    )
    return {channel.name: channel for channel in channels if channel}


def build_couriers(core: Core, staff: StaffSide) -> dict[str, Courier]:
    """Those that every process with a worker runs, `huoji chat` too."""
    settings = core.home.settings
    couriers: dict[str, Courier] = {
        events.DESTINATION: EventCourier(core, staff.announce),
        HISTORY: core.assistant.kit.memory.clear_history,
        **core.shop.couriers,
    }
    if settings.huoji_webhook_url:
        couriers[WEBHOOK] = Webhook(settings.huoji_webhook_url, settings.huoji_webhook_secret or "")
    return couriers
