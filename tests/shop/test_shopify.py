"""What is particular to Shopify as a source. test_back_ends.py has what it shares with the others."""

import asyncio
from datetime import datetime

import pytest

from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.orders.once_per_turn import fetching_once
from huoji.shop.products.options import ProductOptions
from tests.standins.shopify_records import bag, customer, days_ago, fulfilment, line, order, product, variant


@pytest.fixture
def shopify(shopify_world):
    return shopify_world.shopify


@pytest.fixture
def read(shopify_world, shopify):
    async def read(record):
        shopify.stock(record)
        return await shopify_world.order(record["name"])

    return read


async def test_lines_carry_their_own_discount_and_tax(read):
    lines = [line("Coat", 100, 2, discount=20, tax=8, variantTitle="M", sku="C-M"), line("Book", 10)]
    postage = [{"discountedPriceSet": bag(5), "taxLines": [{"priceSet": bag("0.5")}]}]
    found = await read(order(paid=103.5, lineItems=lines, shippingLines=postage))
    assert [(i.title, i.sku, i.quantity, i.paid) for i in found.items] == [
        ("Coat (M)", "C-M", 2, 8800),
        ("Book", "", 1, 1000),
    ]
    assert (found.paid, found.postage, found.customer_id, found.phone) == (10350, 550, "7", "+14155550123")
    inclusive = await read(order(paid=95, lineItems=lines, shippingLines=postage, taxesIncluded=True))
    assert ([item.paid for item in inclusive.items], inclusive.postage) == ([8000, 1000], 500)
    assert (await read(order(paid=4200.0, currency="JPY"))).paid == 4200


async def test_units_that_an_edit_removed_are_not_taken_for_refunded_ones(read, shopify, shopify_world):
    lines = [line("Coat", 70, currentQuantity=0), line("Cape", 30)]
    assert [(i.name, i.paid) for i in (await read(order(paid=30, lineItems=lines))).items] == [("Cape", 3000)]
    for paid, amounts in ((100, [7000, 3000]), (90, [None, None])):
        shopify.stock(order(paid=paid, lineItems=lines))
        shopify.refund("#1001", 70)
        assert [item.paid for item in (await shopify_world.order("1001")).items] == amounts


async def test_the_status_follows_the_fulfilments(read):
    first, last = days_ago(3), days_ago(1)
    arrived, on_its_way = fulfilment("1Z1", deliveredAt=first), fulfilment("1Z2")
    for fields, status in (
        (
            {
                "fulfillments": [fulfilment("1Z0", status="CANCELLED")],
                "displayFulfillmentStatus": "UNFULFILLED",
            },
            "pending",
        ),
        ({"fulfillments": [arrived, on_its_way]}, "shipped"),
        ({"fulfillments": [arrived], "displayFulfillmentStatus": "PARTIALLY_FULFILLED"}, "shipped"),
        ({"cancelledAt": last}, "cancelled"),
    ):
        found = await read(order(**fields))
        assert (found.status, found.delivered_at, bool(found.parcels)) == (status, None, status == "shipped")
    found = await read(order(fulfillments=[on_its_way | {"deliveredAt": last}, arrived]))
    assert (found.status, found.delivered_at) == ("delivered", datetime.fromisoformat(last))


@pytest.mark.parametrize("search", ["loose", "exact", "ignored"])
async def test_a_number_is_compared_exactly(shopify_world, shopify, search):
    shopify.search = search
    shopify.stock(
        order("#100", processedAt=days_ago(9), confirmationNumber="XPAV284CT"),
        order("#77", confirmationNumber="XPAV284CT", customer=customer(77)),
        *(order(f"#100{n}", customer=customer(70 + n)) for n in range(6)),
    )
    source = shopify_world.shop.orders.source
    for number, names in {
        "100": {"#100"},
        "xpav284ct": {"#100", "#77"},
        "XPAV284": set(),
        "10": set(),
        '1" OR name:"1001': set(),
        "100*": set(),
    }.items():
        assert {each.order_id for each in await source.matching(number)} == names
    assert [each.order_id for each in await source.find(customer_id="7")] == ["#100"]


async def test_long_lists_are_paged(shopify_world, shopify, read):
    many = await read(order(paid=70, lineItems=[line(f"Sticker {n}", 1) for n in range(70)]))
    assert [item.paid for item in many.items] == [100] * 70
    shopify.stock(*(order(f"#2{n:03}", processedAt=days_ago(3 + n)) for n in range(11)))
    found = await shopify_world.shop.orders.find(customer_id="7", limit=200)
    assert [each.order_id for each in found] == ["#1001", *(f"#2{n:03}" for n in range(11))]


async def test_old_orders_need_their_scope(shopify, read):
    assert await read(order(processedAt=days_ago(61)))
    shopify.scopes.remove("read_all_orders")
    assert await read(order(processedAt=days_ago(61))) is None


async def test_a_token_is_fetched_once_and_renewed(shopify_world, shopify, read, skip_ahead):
    shopify.token_seconds = 600
    await asyncio.gather(read(order()), read(order()))
    assert len(shopify.tokens) == 1
    skip_ahead(seconds=590)
    assert await read(order()) and len(shopify.tokens) == 2
    shopify.tokens.clear()  # revoked
    assert await read(order()) and len(shopify.tokens) == 1
    shopify_world.connect(shopify, access_token=shopify.permanent_token)
    assert await read(order()) and len(shopify.tokens) == 1


async def test_a_failure_is_never_a_missing_order(shopify_world, shopify, read):
    for credentials, cause in (
        ({"access_token": "wrong"}, "SHOPIFY_ACCESS_TOKEN"),
        ({"client_id": "a", "client_secret": "wrong"}, "SHOPIFY_CLIENT_SECRET"),
    ):
        shopify_world.connect(shopify, **credentials)
        with pytest.raises(SourceUnavailable, match=cause):
            await read(order())
    shopify_world.connect(shopify)
    with pytest.raises(SourceUnavailable, match="refunds"):
        await read(order(refunds=None))
    with pytest.raises(SourceUnavailable, match="amount"):
        await read(order(totalReceivedSet=bag("NaN")))
    shopify.status = 503
    with pytest.raises(SourceUnavailable, match="503"):
        await read(order())


@pytest.mark.parametrize("with_429", [False, True])
async def test_throttling_is_waited_out_if_there_is_time(shopify, read, with_429):
    await read(order())
    shopify.throttles_with_429, shopify.restore_rate, shopify.points = with_429, 2000, -500
    assert await read(order())
    assert 1 <= shopify.throttled <= 3
    shopify.restore_rate, shopify.points = 1, 0
    with pytest.raises(SourceUnavailable, match="rate limit"):
        await read(order())


async def test_a_turn_fetches_an_order_once_and_waits_for_one_time_out(shopify_world, shopify):
    world = shopify_world
    shopify.stock(order(confirmationNumber="XPAV284CT"))
    with fetching_once():
        stranger = await world.identity.visitor("web", "someone")
        attempt = await world.identity.prove(stranger, "XPAV284CT", "amy@example.com")
        assert await world.identity.order(attempt.visitor, "XPAV284CT") == await world.order("#1001")
    assert shopify.asked == ["Orders"]
    world.connect(shopify, timeout=0.2, access_token=shopify.permanent_token)
    shopify.hangs = True
    with fetching_once():
        for number in ("1001", "1002"):
            with pytest.raises(SourceUnavailable, match="did not answer"):
                await world.order(number)
    assert len(shopify.asked) <= 2


async def test_products_are_copied_with_their_stock(shopify_world, shopify):
    shopify.search = "ignored"
    shopify.products = [
        product(
            "Coat",
            variant(70, 2, options={"Size": "S"}, compareAtPrice="90.00", sku="C-S"),
            variant(70, 0, options={"Size": "M"}),
            variant(70, -1, options={"Size": "L"}, availableForSale=True),
            variant("75.50", 0, tracked=False, options={"Size": "XL"}),
        ),
        product("Draft", status="DRAFT"),
        product("Till only", publishedAt=None, onlineStoreUrl=None),
        product("Paint", *(variant(options={"Shade": str(n)}) for n in range(15))),
        *(product(f"Card {n}") for n in range(16)),
    ]
    listing = await shopify_world.shop.orders.source.product_source.fetch_products(ProductOptions())
    coat, paint, *cards = listing.products
    assert [(v.label, v.price, v.list_price, v.stock, v.availability) for v in coat.variants] == [
        ("S", 7000, 9000, 2, "in_stock"),
        ("M", 7000, None, 0, "sold_out"),
        ("L", 7000, None, None, "preorder"),
        ("XL", 7550, None, None, "in_stock"),
    ]
    assert (coat.description, coat.url[-5:], coat.picture[-8:]) == (
        "Keeps the rain off.",
        "/coat",
        "coat.jpg",
    )
    assert (len(paint.variants), len(cards), cards[0].variants[0].options) == (15, 16, {})
