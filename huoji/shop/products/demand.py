"""Which sold-out and unsold goods customers ask for most."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.messages import ConversationKey
from huoji.shop.products.model import Product, Variant
from huoji.shop.products.repository import asks, wishes
from huoji.shop.products.repository.asks import Ask
from huoji.shop.products.service import Products
from huoji.store.database import Database
from huoji.store.effects import Effect
from huoji.text.masking import mask
from huoji.text.normalizing import normalize

MAX_WORDS_LENGTH = 60


@dataclass(frozen=True)
class Wanted:
    title: str
    asked: int
    """By this many conversations."""
    waiting: int = 0
    """Restock wishes."""


class Demand:
    def __init__(self, database: Database, products: Products) -> None:
        self._database = database
        self._products = products

    def sold_out(
        self, conversation: ConversationKey | str, product: Product, variant: Variant | None = None
    ) -> Effect:
        return Ask(str(conversation), clock.now().date(), "sold_out", (variant or product).id)

    def not_sold(self, conversation: ConversationKey | str, words: str) -> Effect:
        """`words` are the customer's for the goods, and not their whole message."""
        return Ask(
            str(conversation), clock.now().date(), "not_sold", normalize(mask(words))[:MAX_WORDS_LENGTH]
        )

    async def most_wanted(self, days: int, limit: int = 50) -> tuple[list[Wanted], list[Wanted]]:
        """What is still sold out, and what is not sold."""
        since = clock.now().date() - timedelta(days=days)
        catalogue = await self._products.refresh()
        async with self._database.read() as connection:
            asked = await asks.most_asked(connection, "sold_out", since, limit * 20)
            not_sold = await asks.most_asked(connection, "not_sold", since, limit)
            waiting = Counter(
                each
                for wish in await wishes.waiting(connection)
                for each in wish.variant_ids or [wish.product_id]
            )
        sold_out = []
        for subject in asked | waiting:
            product, variant = catalogue.variant(subject) or (catalogue.product(subject), None)
            if product and not any(each.in_stock for each in ([variant] if variant else product.variants)):
                sold_out.append(Wanted(product.title(variant), asked.get(subject, 0), waiting[subject]))
        sold_out.sort(key=lambda each: -max(each.asked, each.waiting))
        return sold_out[:limit], [Wanted(words, count) for words, count in not_sold.items()]


async def erase_interest(connection: AsyncConnection, conversations: Sequence[str]) -> None:
    """For /forget: these conversations' restock wishes, and what they asked for."""
    await wishes.erase(connection, conversations)
    await asks.erase(connection, conversations)


async def expire_interest(connection: AsyncConnection, before: datetime) -> None:
    await wishes.expire(connection, before)
    await asks.expire(connection, before.date() + timedelta(days=1))
