import asyncio
from datetime import UTC, timedelta

import pytest
from sqlalchemy import insert, select, update

from huoji import clock
from huoji.integrations.product_files.reading import read_products
from huoji.shop.products.demand import Wanted, expire_interest
from huoji.shop.shop import Shop
from huoji.store.tables.messaging import conversations, outbox

ANN, BO = "telegram:1", "wechat:2"


class Scene:
    def __init__(self, database):
        self.database = database
        self.shop = Shop(database, currency="CNY", timezone=UTC)

    async def stock(self, small, medium):
        sheet = (
            f"品名,尺码,价格,库存,链接\n衬衫,S,99,{small},https://a.example/1\n衬衫,M,99,{medium},".encode()
        )
        products = self.shop.products
        file = read_products("a.csv", sheet, products.options, currency="CNY", zone=UTC, known_at=clock.now())
        await products.import_listing(file.listing)
        return products.catalogue.products[0]

    async def apply(self, *effects):
        async with self.database.write() as connection:
            for effect in effects:
                await effect.apply(connection)

    async def execute(self, statement):
        async with self.database.write() as connection:
            await connection.execute(statement)

    async def told(self):
        await asyncio.gather(self.shop.restock.notify(), self.shop.restock.notify())
        async with self.database.read() as connection:
            return [(row.lane, row.payload["text"]) for row in await connection.execute(select(outbox))]


@pytest.fixture
async def scene(any_database):
    scene = Scene(any_database)
    for key in (ANN, BO):
        await scene.execute(
            insert(conversations).values(
                key=key, channel=key.split(":")[0], created_at=clock.now(), updated_at=clock.now()
            )
        )
    return scene


async def test_each_customer_is_told_once_in_their_language(scene):
    shirt, wish = await scene.stock(0, 0), scene.shop.restock.wish
    medium = wish(ANN, "zh", shirt, shirt.variants[1:])
    await scene.apply(medium, medium, wish(BO, "en", shirt), wish(BO, "en", shirt, shirt.variants[:1]))
    assert await scene.told() == []
    await scene.stock(4, 0)
    first = (BO, "Good news: 衬衫, which you asked about, is back in stock in S.")
    assert await scene.told() == [first]

    await scene.execute(update(conversations).values(taken_by="Ann"))
    await scene.stock(4, 4)
    assert await scene.told() == [first]
    await scene.execute(update(conversations).values(taken_by=None))
    assert await scene.told() == [first, (ANN, "您关注的衬衫到货了：M。")]


async def test_demand_is_counted_by_person_and_erased_by_forget_and_retention(scene):
    shirt, shop = await scene.stock(0, 0), scene.shop
    for key in (ANN, ANN, BO):
        asked = shop.demand.sold_out(key, shirt, shirt.variants[1]), shop.demand.not_sold(key, "Gift Cards")
        await scene.apply(*asked, shop.restock.wish(key, "zh", shirt, shirt.variants[1:]))
    assert await shop.demand.most_wanted(30) == ([Wanted("衬衫 (M)", 2, 2)], [Wanted("gift cards", 2)])

    async with scene.database.write() as connection:
        await shop.erase_words(connection, ANN)
        await expire_interest(connection, clock.now() - timedelta(days=2))
    assert await shop.demand.most_wanted(30) == ([Wanted("衬衫 (M)", 1, 1)], [Wanted("gift cards", 1)])
    async with scene.database.write() as connection:
        await expire_interest(connection, clock.now())
    assert await shop.demand.most_wanted(30) == ([], [])
    await scene.stock(4, 4)
    assert await scene.told() == []
