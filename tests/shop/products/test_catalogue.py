import asyncio
import os
from datetime import UTC, timedelta
from pathlib import Path

import pytest
import yaml
from aiohttp.test_utils import TestServer
from hypothesis import given, settings
from hypothesis import strategies as st

from examples import order_server
from huoji import clock
from huoji.integrations.order_api import HttpOrders
from huoji.integrations.product_api import WireProduct, WireVariant
from huoji.integrations.product_files.importer import ProductImporter
from huoji.integrations.product_files.reading import read_products
from huoji.live import Live
from huoji.shop.products.merging import merge
from huoji.shop.products.model import Variant
from huoji.shop.products.options import ProductOptions
from huoji.shop.products.service import Products
from huoji.shop.products.stock import Stock, nearest_in_stock, stock_of
from huoji.shop.products.syncing import ProductSync

OPTIONS = ProductOptions()
HEADER = "SKU,Name,Size,Price,Stock\n"
FULL = HEADER + "T1,Tee,S,20,5\nT2,Tee,M,20,0\nC1,Cap,,9,2\n"


def listing(text, name="goods.csv", hours_ago=0):
    saved = clock.now() - timedelta(hours=hours_ago)
    return read_products(name, text.encode(), OPTIONS, currency="USD", zone=UTC, known_at=saved).listing


def shown(products):
    return {product.title(each): (each.price, each.stock) for product, each in products.catalogue.variants()}


def a_process(database):
    return Products(database, Live(OPTIONS))


@pytest.fixture
async def products(database):
    products = a_process(database)
    await products.import_listing(listing(FULL, hours_ago=2))
    return products


async def test_every_process_sees_a_change_and_none_is_lost(any_database):
    one, other = a_process(any_database), a_process(any_database)
    await asyncio.gather(
        one.import_listing(listing(FULL)), other.import_listing(listing(HEADER + "M1,Mug,,7,1", "mugs.csv"))
    )
    before = await other.refresh()
    assert await other.refresh() is before
    await one.refresh()
    await one.set_price(before.with_sku("c1")[0][1].id, 800)
    await other.refresh()
    assert shown(other) == {"Tee (S)": (2000, 5), "Tee (M)": (2000, 0), "Cap": (800, 2), "Mug": (700, 1)}
    assert before.with_sku("C1")[0][1].price == 900


async def test_the_next_version_of_a_file_withdraws_what_it_lacks(products):
    merged = await products.import_listing(listing(HEADER + "T1,Tee,S,25,5\nT3,Tee,L,25,1"))
    assert (len(merged.added), len(merged.changed), len(merged.withdrawn)) == (1, 1, 2)
    assert shown(products) == {"Tee (S)": (2500, 5), "Tee (L)": (2500, 1)}


async def test_another_file_only_adds_and_changes_unless_it_replaces_all(products):
    await products.import_listing(listing(HEADER + "C1,Cap,,8,2\nM1,Mug,,7,1", "new.csv"))
    await products.import_listing(listing(HEADER + "M1,Mug,,7,1", "new.csv"))
    assert list(shown(products)) == ["Tee (S)", "Tee (M)", "Cap", "Mug"]
    await products.import_listing(listing(HEADER + "M1,Mug,,7,1", "all.csv"), replace_all=True)
    assert list(shown(products)) == ["Mug"]


@pytest.mark.parametrize("text", ["SKU,Qty\nt2,8\nC1,\nZZ,1", "Name,Size,Qty\nTee,M,8\nCap,,\nZZ,,1"])
async def test_a_stocktake_changes_only_stock(products, text):
    merged = await products.import_listing(listing(text))
    assert shown(products) == {"Tee (S)": (2000, 5), "Tee (M)": (2000, 8), "Cap": (900, 2)}
    assert merged.unknown == ["ZZ"]


async def test_a_price_list_prices_every_variant_and_keeps_stock(products):
    await products.import_listing(listing("Name,Price\nTee,30\nCap,10", "prices.csv"))
    assert shown(products) == {"Tee (S)": (3000, 5), "Tee (M)": (3000, 0), "Cap": (1000, 2)}
    for text in (FULL, HEADER + "C1,Cap,,9,2"):
        assert not (await products.import_listing(listing(text, "prices.csv"))).withdrawn


async def test_only_a_products_own_file_takes_away_what_it_said(products):
    await products.import_listing(listing("Name,Price,Remark\nCap,9,Old stock"))
    await products.import_listing(listing("Name,Price\nCap,8", "prices.csv"))
    assert products.catalogue.products[0].attributes == {"Remark": "Old stock"}
    await products.import_listing(listing("Name,Price\nCap,8"))
    assert products.catalogue.products[0].attributes == {}


async def test_a_shop_may_give_no_prices_at_all(database):
    await (products := a_process(database)).import_listing(listing("Name,Qty\nVase,3"))
    assert shown(products) == {"Vase": (None, 3)}


async def test_an_edit_outlasts_an_older_file_and_yields_to_a_newer_one(products):
    await products.set_stock(products.catalogue.with_sku("T1")[0][1].id, 0, "sold_out")
    merged = await products.import_listing(listing(FULL.replace("S,20", "S,21"), hours_ago=1))
    assert (shown(products)["Tee (S)"], merged.outdated) == ((2100, 0), 1)
    await products.import_listing(listing(FULL))
    assert shown(products)["Tee (S)"] == (2000, 5)


async def test_an_older_file_withdraws_nothing_and_revives_nothing(products):
    await products.import_listing(listing(HEADER + "T1,Tee,S,20,5\nM1,Mug,,7,1"))
    await products.import_listing(listing(FULL, hours_ago=1))
    assert list(shown(products)) == ["Tee (S)", "Mug"]


async def test_ids_outlast_a_new_name_and_a_respelt_option(products):
    before = [(product.id, variant.id) for product, variant in products.catalogue.variants()]
    await products.import_listing(listing(FULL.replace("Tee", "T-shirt").replace(",M,", ",Medium,")))
    assert [(product.id, variant.id) for product, variant in products.catalogue.variants()] == before
    assert "T-shirt (Medium)" in shown(products)


ROWS = st.dictionaries(
    st.tuples(st.sampled_from(["Tee", "Cap", "Mug"]), st.sampled_from(["S", "M", ""])),
    st.tuples(st.integers(1, 9), st.integers(0, 9)),
    min_size=1,
)


@settings(max_examples=30)
@given(st.lists(ROWS, min_size=1, max_size=3))
def test_the_catalogue_is_the_last_version_of_its_file(versions):
    stored = {}
    for rows in versions:
        text = "".join(f",{name},{size},{price},{stock}\n" for (name, size), (price, stock) in rows.items())
        last = listing(HEADER + text)
        stored |= merge(stored, last).products
    variants = [(product, each) for product in stored.values() for each in product.variants if each.published]
    assert {(product.name, each.label): (each.price // 100, each.stock) for product, each in variants} == rows
    assert len(variants) == len(rows)
    assert merge(stored, last).products == {}


async def test_the_folder_takes_a_file_once_and_follows_a_new_name(database, tmp_path):
    products = a_process(database)
    importer = ProductImporter(database, products, tmp_path, currency="USD", zone=UTC)
    importer.folder.mkdir()
    (monday := importer.folder / "monday.csv").write_text(FULL)
    os.utime(monday, (1e9, 1e9))
    assert [len(await importer.import_folder(timedelta())) for _ in range(2)] == [1, 0]
    monday.unlink()
    (importer.folder / "tuesday.csv").write_text(FULL.replace("C1,Cap,,9,2\n", ""))
    (importer.folder / "bad.csv").write_text(HEADER + "X,Pin,,cheap,1")
    problems = {each.name: bool(each.problem) for each in await importer.import_folder(timedelta())}
    assert (problems, list(shown(products))) == (
        {"tuesday.csv": False, "bad.csv": True},
        ["Tee (S)", "Tee (M)"],
    )


def test_stock_as_customers_hear_it():
    now = clock.now()
    plenty, two, none = (
        Variant(stock=count, availability="in_stock" if count else "sold_out", stock_at=now)
        for count in (9, 2, 0)
    )
    heard = [stock_of(each, OPTIONS, now) for each in (plenty, two, none, Variant(), [two, none], [two, two])]
    assert heard == [
        Stock(level) for level in ("in_stock", "few_left", "sold_out", "unknown", "few_left", "in_stock")
    ]
    assert stock_of(plenty, ProductOptions(show_counts=True), now + timedelta(hours=25)) == Stock(
        "in_stock", 9, now
    )


async def test_the_nearest_variant_in_stock(products):
    rows = "Name,Colour,Size,Price,Stock\nTop,Red,S,1,0\n,,M,,0\n,,L,,1\n,Blue,S,,1\n,,M,,1"
    await products.import_listing(listing(rows), replace_all=True)
    (top,) = products.catalogue.products
    assert [each.label for each in nearest_in_stock(top, top.variants[0])] == [
        "Blue / S",
        "Red / L",
        "Blue / M",
    ]


async def test_a_live_systems_products_are_copied_when_due(database, monkeypatch, skip_ahead):
    monkeypatch.setattr(order_server, "PRODUCTS_A_PAGE", 1)
    system = order_server.OrderSystem([], "token")
    async with TestServer(system.app(), host="127.0.0.1") as server:
        source, products = HttpOrders(str(server.make_url("")), "token"), a_process(database)
        sync = ProductSync(database, products, source.product_source)

        async def after(minutes, served):
            skip_ahead(minutes=minutes)
            system.products = served
            await sync.run_if_due()
            return list(shown(products))

        flask, cup = order_server.SAMPLE_PRODUCTS
        everything = ["保温杯 (白色)", "保温杯 (黑色)", "茶杯"]
        assert await after(0, None) == []
        assert await after(11, [flask, cup]) == everything
        assert await after(1, [cup]) == everything
        assert await after(11, [cup, flask | {"variants": [{"price": 75.0}]}]) == everything
        assert await after(11, [cup]) == ["茶杯"]
        await source.close()


def test_the_published_contract_for_products_is_the_one_in_use():
    contract = yaml.safe_load((Path(__file__).parents[3] / "docs/order-api.yaml").read_bytes())
    for name, model in (("Product", WireProduct), ("Variant", WireVariant)):
        assert contract["components"]["schemas"][name]["properties"].keys() == model.model_fields.keys()
