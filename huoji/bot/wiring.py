"""Hands each part of the program the services that it uses."""

from collections.abc import Mapping

from aiohttp import web

from huoji.adapters.ports import Channel
from huoji.adapters.registry import plugins
from huoji.agents.memory import HISTORY
from huoji.bot.app import App
from huoji.bot.maintenance import BackgroundMaintenance
from huoji.bot.wechat_menu import publish_menu
from huoji.console.services import ConsoleServices
from huoji.runtime.events import WEBHOOK, EventHandler
from huoji.runtime.http import api
from huoji.runtime.sender import OutboxHandler
from huoji.shop import events
from huoji.shop.webhooks import Webhook
from huoji.staff.integration import StaffIntegration


def build_channels(core: App, staff: StaffIntegration) -> dict[str, Channel]:
    """Those that the shop has turned on, by name."""
    factory = core.channel_factory
    built = (each.build(factory.context(each, staff.interceptors.get(each.name))) for each in plugins())
    return {channel.name: channel for channel in built if channel}


def build_staff(app: App) -> StaffIntegration:
    return StaffIntegration(
        app.config,
        app.settings,
        app.database,
        app.signals,
        app.rate_limiter,
        app.shop,
        app.models,
        app.staff_assistant,
    )


def build_console(app: App) -> ConsoleServices:
    return ConsoleServices(
        config=app.config,
        public_url=app.settings.public_url,
        database=app.database,
        signals=app.signals,
        shop=app.shop,
        knowledge=app.knowledge,
        assistant=app.assistant,
        models=app.models,
        order_importer=app.order_importer,
        product_importer=app.product_importer,
        staff_replies=app.staff_replies,
        staff_assistant=app.staff_assistant,
        follower=app.follower,
        maintenance=BackgroundMaintenance(),
        background_work=app.background_work,
        publish_wechat_menu=lambda: publish_menu(app.channel_factory),
    )


def build_api(app: App, channels: Mapping[str, Channel]) -> list[web.RouteDef]:
    sort_complaint = app.assistant.triage
    return api.routes(app.settings.huoji_api_token, app.shop, app.signals, channels.values(), sort_complaint)


def build_outbox_handlers(app: App, staff: StaffIntegration) -> dict[str, OutboxHandler]:
    """Those that every process with a worker runs, `huoji chat` too."""
    settings = app.directory.settings
    outbox_handlers: dict[str, OutboxHandler] = {
        events.DESTINATION: EventHandler(
            app.config,
            app.database,
            app.shop,
            app.staff_replies,
            staff.announce,
            bool(settings.huoji_webhook_url),
        ),
        HISTORY: app.assistant.dependencies.memory.clear_history,
        **app.shop.outbox_handlers,
    }
    if settings.huoji_webhook_url:
        outbox_handlers[WEBHOOK] = Webhook(settings.huoji_webhook_url, settings.huoji_webhook_secret or "")
    return outbox_handlers
