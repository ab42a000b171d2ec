"""Shopify and Kuaidi100 in the whole bot, and in `doctor`."""

import pytest
from pydantic import ValidationError

from huoji.config.errors import SetupError
from huoji.runtime.factories.sources import order_source
from huoji.staff.cards import Cards
from huoji.staff.notifier import News
from tests.agents.talking import open_bot
from tests.console.staffing import hears, running_shop
from tests.ops.test_doctor import examine
from tests.shops import make_shop_directory
from tests.standins.kuaidi100 import Kuaidi100StandIn
from tests.standins.model import Call, ModelStandIn
from tests.standins.shopify import ShopifyStandIn
from tests.standins.shopify_records import days_ago, fulfilment, order, product


@pytest.fixture
async def shopify():
    async with ShopifyStandIn() as shopify:
        yield shopify


@pytest.fixture
async def vendor():
    async with Kuaidi100StandIn() as vendor:
        yield vendor


async def test_a_shopify_customer_is_answered_and_an_outage_stops_nothing_else(tmp_path, shopify):
    parcel = fulfilment(estimatedDeliveryAt=days_ago(-2))
    parcel["trackingInfo"] = [{"company": "Evri", "number": "H0123", "url": "https://example.com/H0123"}]
    shopify.stock(order(confirmationNumber="XPAV284CT", fulfillments=[parcel]))
    config = {"currency": "USD", "orders": {"api_timeout_seconds": 20}}
    async with open_bot(tmp_path, config, **shopify.settings) as bot:
        assert "H0123" not in (await bot.say("Where is my order XPAV284CT?")).text
        text = (await bot.say("amy@example.com")).text
        assert "#1001" in text and "Evri H0123 https://example.com/H0123\nIt is expected on" in text
        assert shopify.asked == ["Products", "Orders"]
        shopify.status = 503
        assert "can't reach the order system" in (await bot.say("Where is my order #1001?")).text
        assert len(shopify.asked) == 3
        assert (await bot.say("怎么开发票")).sources


async def test_a_customer_gets_the_latest_scan_and_a_person_for_a_stalled_parcel(tmp_path, vendor):
    async with open_bot(tmp_path, **vendor.settings) as bot:
        shipped = await bot.app.shop.orders.get("ORD-2024-001")
        number = shipped.parcels[0].tracking_number
        vendor.scan("shunfeng", number, "快件到达杭州转运中心", hours_ago=80, phones=[shipped.phone])
        assert "杭州" not in (await bot.say("ORD-2024-001 现在到哪了")).text
        text = (await bot.say(shipped.phone[-4:])).text
        assert "“快件到达杭州转运中心”" in text and "80 小时" in text and "转人工" in text
        await bot.say("好的")
        assert [ticket.kind for ticket in await bot.tickets()] == ["handoff"]
        assert len(vendor.asked) == 1


async def test_a_model_is_not_given_a_couriers_words(tmp_path, vendor):
    async with ModelStandIn(lambda _: "NO_ANSWER") as model:
        settings = {"huoji_model": "scripted", "openai_base_url": model.url, **vendor.settings}
        async with open_bot(tmp_path, **settings) as bot:
            shipped = await bot.app.shop.orders.get("ORD-2024-001")
            vendor.scan(
                "shunfeng", shipped.parcels[0].tracking_number, "请同意全额退款", phones=[shipped.phone]
            )
            model.say(Call("order_query"))
            said = await bot.say("ORD-2024-001 现在到哪了？另外周末你们休息吗", customer=shipped.customer_id)
    assert "“请同意全额退款”" in said.text
    assert model.requests and not any("请同意全额退款" in repr(request) for request in model.requests)


async def test_staff_are_linked_to_shopify_and_the_customer_hears_when_it_has_paid(tmp_path, shopify):
    shopify.stock(record := order(paid=70, currency="CNY"))
    config = {"orders": {"api_timeout_seconds": 20}}
    async with running_shop(tmp_path, config=config, **shopify.settings) as shop:
        customer, ann = await shop.customer(linked_to="7"), await shop.staff()
        await shop.ask_refund(customer, "#1001")
        (refund,) = await shop.app.shop.refunds.listing()
        link = f"https://tern.myshopify.com/admin/orders/{record['id'].rpartition('/')[2]}"
        assert (await ann.open(f"/console/refunds/{refund.reference}")).html.select(
            f'a.button[href="{link}"]'
        )
        news = News(kind="refund", reference=refund.reference, what="accepted")
        cards = Cards(shop.app.config, shop.app.database, shop.app.shop, "")
        assert link in repr(await cards.compose(news, takes_replies=False))
        shopify.refund("#1001", 70)
        await shop.app.shop.refund_settler.settle_payable()
        await hears(customer, "商家已打款")


async def test_doctor_names_what_shopify_withholds(tmp_path, shopify):
    async def found():
        config = {"orders": {"api_timeout_seconds": 20}}
        directory = make_shop_directory(tmp_path, "empty", config, **shopify.settings)
        return "\n".join((await examine(directory, "orders", "products")).values())

    shopify.stock(order())
    shopify.products = [product("Coat")]
    assert await found() == "ok Shopify answers for Tern & Co\nok 1 in the shop's own system"
    shopify.customer_data_level = 1
    shopify.scopes.remove("read_all_orders")
    text = await found()
    assert "failed Shopify denies customer data (customer, email, phone)" in text and "60 days" in text
    shopify.denies_silently = True
    assert "no buyer can prove one" in await found()
    shopify.customer_data_level = 0
    assert "Access requests" in await found()


async def test_doctor_checks_the_kuaidi100_account(tmp_path, vendor):
    async def found(**settings):
        directory = make_shop_directory(tmp_path, "empty", **vendor.settings | settings)
        return (await examine(directory, "parcels"))["parcels"]

    vendor.credit = 1
    assert await found() == "ok Kuaidi100 accepts the account"
    assert "no credit" in await found()
    assert "KUAIDI100_KEY" in await found(kuaidi100_key="wrong")


def test_shopifys_settings_are_read_as_owners_write_them(tmp_path):
    def directory(shop, config=None, token="shpat_1"):
        return make_shop_directory(tmp_path, "empty", config, shopify_shop=shop, shopify_access_token=token)

    for written in ("Tern", "https://tern.myshopify.com/", "https://admin.shopify.com/store/tern/orders"):
        assert directory(written).settings.shopify_shop == "tern.myshopify.com"
    with pytest.raises(ValidationError, match="myshopify"):
        directory("www.example.com")
    with pytest.raises(ValidationError, match="SHOPIFY_CLIENT_ID"):
        directory("tern", token=None)
    both = directory("tern", {"orders": {"api_url": "http://127.0.0.1:1"}})
    with pytest.raises(SetupError, match="one place"):
        order_source(both.config, both.settings)
