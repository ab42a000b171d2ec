"""Builds the web chat."""

import asyncio
import csv
from functools import cache, partial

from huoji.adapters.ports import Channel
from huoji.adapters.web.channel import WebChannel
from huoji.adapters.web.ports import SampleOrder, Storefront
from huoji.bot.new_shop import SAMPLES
from huoji.bot.records import Records
from huoji.bot.web_chat_record import RecordChats
from huoji.shop.money import format_money
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds.model import Existing, Offer
from huoji.shop.refunds.rules import Circumstances, Rules


def web_channel(core: Records) -> Channel:
    config, settings = core.home.config, core.home.settings
    storefront = Storefront(
        shop=config.name,
        assistant=config.assistant,
        language=config.language,
        public_url=settings.public_url,
        suggestions=config.web.suggestions,
        sample_orders=partial(_sample_orders, core),
    )
    pacing = core.state_of(WebChannel.name) if settings.huoji_rate_limits else None
    return WebChannel(core.gateway, RecordChats(core.database, core.signals), storefront, pacing)


async def _sample_orders(records: Records) -> list[SampleOrder]:
    """Those that a shipped sample has, for the same made-up person: a real order may share a number."""
    config = records.home.config
    if not config.web.show_sample_orders or config.orders.api_url:
        return []
    rules = Rules(config.refunds, config.currency, config.time_zone)
    shown = []
    for row in await asyncio.to_thread(_shipped_orders):
        order = await records.shop.orders.get(row["order_id"])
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
