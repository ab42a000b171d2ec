"""Tells customers, once, when what they wished for is back in stock."""

from collections.abc import Iterable
from functools import partial

from huoji.messages import ConversationKey, Language
from huoji.shop.deferred import Deferred
from huoji.shop.products.cards import restock_notice
from huoji.shop.products.catalogue import Catalogue
from huoji.shop.products.model import Product, Variant
from huoji.shop.products.repository import wishes
from huoji.shop.products.repository.wishes import Wish
from huoji.shop.products.service import Products
from huoji.store.conversations import find_conversation
from huoji.store.database import Database
from huoji.store.effects import Effect
from huoji.store.transcript import say


class Restock:
    def __init__(self, database: Database, products: Products) -> None:
        self._database = database
        self._products = products

    def wish(
        self,
        conversation: ConversationKey | str,
        language: Language,
        product: Product,
        variants: Iterable[Variant] = (),
    ) -> Effect:
        """For any one of `variants`, or for any variant at all."""
        return Wish(str(conversation), language, product.id, tuple(variant.id for variant in variants))

    def cancel(self, conversation: ConversationKey | str, product: Product | None = None) -> Effect:
        product_id = product.id if product else None
        return Deferred(partial(wishes.erase, conversations=[str(conversation)], product_id=product_id))

    async def notify(self) -> int:
        """Queues a notice for each wish that has come true, and says how many. Any process may call it.

        The outbox keeps to each channel's rules. While a person has the chat, the wish waits.
        """
        async with self._database.read() as connection:
            waiting = await wishes.waiting(connection)
        catalogue = await self._products.refresh() if waiting else self._products.catalogue
        due: dict[tuple[str, str], list[Wish]] = {}
        for wish in waiting:
            if _in_stock(wish, catalogue):
                due.setdefault((wish.conversation, wish.product_id), []).append(wish)
        told = 0
        for (key, product_id), theirs in due.items():
            async with self._database.write() as connection:
                conversation = await find_conversation(connection, key, lock=True)
                if conversation and conversation.taken_by:
                    continue
                taken = [wish for wish in theirs if await wishes.take(connection, wish)]
                if taken and conversation and (product := catalogue.product(product_id)):
                    back = {variant.id: variant for wish in taken for variant in _in_stock(wish, catalogue)}
                    await say(
                        connection,
                        conversation.key,
                        restock_notice(taken[-1].language, product, list(back.values())),
                    )
                    told += 1
        return told


def _in_stock(wish: Wish, catalogue: Catalogue) -> list[Variant]:
    variants = product.variants if (product := catalogue.product(wish.product_id)) else ()
    return [
        each for each in variants if each.in_stock and (not wish.variant_ids or each.id in wish.variant_ids)
    ]
