"""The samples' made-up orders, which the web chat offers to visitors who try the bot."""

import asyncio
import csv
from functools import cache

from huoji.adapters.chats import SampleOrder
from huoji.bot.new_shop import SAMPLES
from huoji.config.shop import ShopConfig
from huoji.shop.money import format_money
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds.model import Existing, Offer
from huoji.shop.refunds.rules import Circumstances, Rules
from huoji.shop.shop import Shop


async def sample_orders(shop: Shop, config: ShopConfig) -> list[SampleOrder]:
    """Those that a shipped sample has, for the same made-up person: a real order may share a number."""
    if not shop.orders.takes_imports:
        return []
    rules = Rules(config.refunds, config.currency, config.time_zone)
    shown = []
    for row in await asyncio.to_thread(shipped_orders):
        order = await shop.orders.get(row["order_id"])
        if order and all(getattr(order, name) == row[name] for name in ("customer_name", "phone", "email")):
            amount = format_money(order.paid, order.currency)
            proof = row["phone"][-4:]
            shown.append(
                SampleOrder(order.order_id, row["product"], amount, order.status, proof, _shows(rules, order))
            )
    return shown


@cache
def shipped_orders() -> list[dict[str, str]]:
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
