import csv

import pytest

from huoji import clock
from huoji.bot.new_shop import SAMPLES
from huoji.config.shop import ShopConfig
from huoji.integrations.product_files.reading import read_products
from huoji.shop.money import parse_amount


@pytest.mark.parametrize("sample", ["geek-mall", "id-photo"])
def test_a_samples_catalogue_agrees_with_its_orders_and_promotions(sample):
    config = ShopConfig.read(SAMPLES / sample / "huoji.toml")
    data = (SAMPLES / sample / "products/products.csv").read_bytes()
    file = read_products(
        "a.csv", data, config.products, currency="CNY", zone=config.time_zone, known_at=clock.now()
    )
    products = {product.name: product for product in file.listing.products}
    for row in csv.DictReader((SAMPLES / sample / "orders/orders.csv").read_text("utf-8").splitlines()):
        name, _, with_postage = row["product"].partition("（")
        prices = [variant.price * int(row["quantity"]) for variant in products[name].variants]
        assert with_postage or parse_amount(row["amount"], "CNY") in prices
    assert any(each.availability == "sold_out" for product in products.values() for each in product.variants)
    assert config.promotions
    assert all(any(map(promotion.covers, products.values())) for promotion in config.promotions)
