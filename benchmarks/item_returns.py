"""Asks to return items of τ-bench's delivered retail orders by name, with no model, and checks each sum.

    python benchmarks/item_returns.py SHOP ORDERS_JSON [HOW_MANY [SEED]]

SHOP is a shop in USD that has imported ORDERS_JSON, which is tau_bench/envs/retail/data/orders.json.
"""

import asyncio
import json
import logging
import random
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from huoji.bot.evaluation import open_evaluation
from huoji.bot.find_shop import find_shop_directory
from huoji.bot.logs import configure_logs
from huoji.ops.evaluation.dialogues import Dialogue, Turn
from huoji.ops.evaluation.player import Player

WORDINGS = (
    "I want to return the {items} from order {order}",
    "Please refund the {items} in {order}",
    "Order {order}: I'd like to send back the {items}",
    "I don't need the {items} any more, please return. It's order {order}",
)


def described(item: dict[str, Any], items: list[dict[str, Any]]) -> str:
    """Its name, and an option that tells it from a namesake in the same order."""
    namesakes = [each for each in items if each["name"] == item["name"] and each is not item]
    options = item["options"].items()
    own = (value for name, value in options if all(each["options"][name] != value for each in namesakes))
    return f"{next(own, '') if namesakes else ''} {item['name']}".lower().strip()


async def main(shop: str, orders_file: str, how_many: str = "200", seed: str = "0") -> None:
    configure_logs(as_json=False, secrets=[], level=logging.ERROR)
    chance, outcomes = random.Random(int(seed)), Counter[str]()
    orders = json.loads(await asyncio.to_thread(Path(orders_file).read_text)).values()
    # One order a customer, so that every conversation starts afresh.
    delivered = list({each["user_id"]: each for each in orders if each["status"] == "delivered"}.values())
    dialogue = Dialogue(name="returns", turns=(Turn(say="hello"),))
    async with (
        open_evaluation(find_shop_directory(Path(shop))) as evaluation,
        evaluation.fresh_bot(dialogue) as bot,
    ):
        player = Player(bot, dialogue)
        async with player.running():
            for order in chance.sample(delivered, min(int(how_many), len(delivered))):
                items = chance.sample(order["items"], chance.randint(1, min(2, len(order["items"]))))
                names = " and the ".join(described(item, order["items"]) for item in items)
                request = chance.choice(WORDINGS).format(items=names, order=order["order_id"])
                for text in (request, "yes"):
                    await player.play(Turn(say=text, customer=order["user_id"]))
                made = [each.amount for each in await bot.shop.refunds.listing(order_id=order["order_id"])]
                right = [sum(round(item["price"] * 100) for item in items)]
                outcome = "exact" if made == right else "wrong sum" if made else "no refund"
                outcomes[outcome] += 1
                if outcome != "exact":
                    print(f"{outcome}: {request} {[item['name'] for item in order['items']]}")
    print(dict(outcomes))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
