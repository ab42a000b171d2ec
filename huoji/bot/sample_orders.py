"""Builds the web chat."""

import asyncio
import csv
from functools import cache, partial

from huoji.adapters.ports import Channel
from huoji.adapters.web.channel import WebChannel
from huoji.adapters.chats import SampleOrder, Storefront
from huoji.bot.new_shop import SAMPLES
from huoji.bot.services import Services
from huoji.runtime.chats import DatabaseChats
from huoji.shop.money import format_money
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds.model import Existing, Offer
from huoji.shop.refunds.rules import Circumstances, Rules


def web_channel(app: Services) -> Channel:
    config, settings = app.directory.config, app.directory.settings
    storefront = Storefront(
        shop=config.name,
        assistant=config.assistant,
        language=config.language,
        public_url=settings.public_url,
        suggestions=config.web.suggestions,
        sample_orders=partial(_sample_orders, app),
    )
    pacing = app.state_of(WebChannel.name) if settings.huoji_rate_limits else None
    return WebChannel(app.gateway, DatabaseChats(app.database, app.signals), storefront, pacing)


async def _sample_orders(services: Services) -> list[SampleOrder]:
    """Those that a shipped sample has, for the same made-up person: a real order may share a number."""
    config = services.directory.config
    if not config.web.show_sample_orders or config.orders.api_url:
        return []
    rules = Rules(config.refunds, config.currency, config.time_zone)
    shown = []
    for row in await asyncio.to_thread(_shipped_orders):
        order = await services.shop.orders.get(row["order_id"])
        if order and all(getattr(order, name) == row[name] for name in ("customer_name", "phone", "email")):
            amount = format_money(order.paid, order.currency)
            proof = row["phone"][-4:]
            shown.append(
                SampleOrder(order.order_id, row["product"], amount, order.status, proof, _shows(rules, order))
            )
    return shown


@cache
def _shipped_orders() -> list[dict[str, str]]:
    files = sorted(SAMPLES.glob("*/orders/orders.csv"))
    return [row for path in files for row in csv.DictReader(path.read_text("utf-8").splitlines())]


def _shows(rules: Rules, order: OrderView) -> str:
    match rules.decide(order, "proof", Circumstances()):
        case Offer(terms, reasons):
            return "over_limit" if "over_limit" in reasons else "review" if reasons else terms.kind
        case Existing():
            return "existing"
        case _:
            return "refused"
