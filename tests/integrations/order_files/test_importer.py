import asyncio
import os
import time
from datetime import UTC

import pytest

from huoji import clock
from huoji.integrations.order_files import importer as watching
from huoji.integrations.order_files.export import CutOff
from huoji.integrations.order_files.importer import OrderImporter
from huoji.integrations.order_files.options import ImportOptions
from huoji.integrations.order_files.storing import ImportCounts, import_orders
from huoji.integrations.watched_folder import FileOutcome
from huoji.shop.orders.model import Item, Order
from huoji.shop.orders.repository.imported import ImportedOrders


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "orders"


def drop(path, status="pending", age=60):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"order_id,amount,status\nA-1,5,{status}\n")
    os.utime(path, (time.time() - age,) * 2)


def importer(database, after_change=None, **options):
    return OrderImporter(database, lambda: ImportOptions(**options), "CNY", UTC, after_change)


async def look(database, folder, **options):
    outcomes = await importer(database, **options).import_folder(folder)
    return [FileOutcome(each.name, each.counts and each.counts.counts, each.problem) for each in outcomes]


async def load(database, text, after_change=None):
    """The counts, and order A afterwards."""
    service = importer(database, after_change)
    export = await service.read("a.csv", text.encode(), await service.options())
    foreseen = await service.preview(export, clock.now())
    done = await service.store(export, clock.now())
    assert foreseen == done
    return done.counts, await ImportedOrders(database).get("A")


async def test_each_version_of_a_file_is_imported_once_by_one_process(any_database, folder):
    assert await look(any_database, folder) == []
    drop(folder / "a.CSV")
    results = await asyncio.gather(*(look(any_database, folder) for _ in range(3)))
    assert [outcome for result in results for outcome in result] == [
        FileOutcome("a.CSV", ImportCounts(new=1))
    ]
    assert await look(any_database, folder) == []

    drop(folder / "a.CSV", "shipped", age=30)
    assert await look(any_database, folder) == [FileOutcome("a.CSV", ImportCounts(updated=1, changed=1))]
    order = await ImportedOrders(any_database).get("A-1")
    assert order.status == "shipped"
    assert order.known_at.timestamp() == pytest.approx((folder / "a.CSV").stat().st_mtime, abs=0.001)


async def test_unfinished_and_lock_files_wait(database, folder, skip_ahead):
    for name in ("~$a.xlsx", ".a.csv", "a.csv.crdownload"):
        drop(folder / name)
    drop(folder / "growing.csv", age=0)
    assert await look(database, folder) == []
    skip_ahead(seconds=10)
    assert [outcome.name for outcome in await look(database, folder)] == ["growing.csv"]


async def test_a_bad_file_is_reported_once_and_tried_again_with_new_options(database, folder, skip_ahead):
    drop(folder / "bad.csv", "on the van", age=30)
    drop(folder / "good.csv")
    good, bad = await look(database, folder)
    assert good.counts == ImportCounts(new=1)
    assert "line 2: the status 'on the van' is unknown" in bad.problem
    skip_ahead(hours=1)
    assert await look(database, folder) == []

    await look(database, folder, statuses={"on the van": "shipped"})
    assert (await ImportedOrders(database).get("A-1")).status == "shipped"


async def test_a_file_whose_importer_died_is_taken_over(any_database, folder, monkeypatch, skip_ahead):
    async def die(*_, **__):
        raise RuntimeError

    drop(folder / "a.csv")
    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(watching, "import_orders", die)
        await look(any_database, folder)
    assert await look(any_database, folder) == []
    skip_ahead(minutes=11)
    assert await look(any_database, folder) == [FileOutcome("a.csv", ImportCounts(new=1))]


FULL = (
    "order_id,status,customer_id,phone,currency,order_total,postage,refunded,tracking_number,ordered_at,"
    "product,variant,sku,amount\n"
    "A,shipped,c1,+819012345678,JPY,3300,300,500,T0000001,2026-03-01,Cap,Red,C1,2000\n"
    "A,shipped,c1,+819012345678,JPY,3300,300,500,T0000001,2026-03-01,Pin,,P1,1000\n"
)


@pytest.mark.parametrize(
    "fewer",
    [
        "order_id,status,amount\nA,shipped,3300\n",
        "order_id,status,phone,order_total,product\nA,shipped,+8190****5678,3300,Pin\nA,shipped,,3300,Cap\n",
        "order_id,status,product,amount\nA,shipped,Cap,2000\nA,shipped,Pin,1000\n",
        "order_id,status,product,quantity,price\nA,shipped,Pin,1,1100\nA,shipped,Cap,1,2200\n",
    ],
)
async def test_a_file_with_fewer_columns_blanks_nothing(database, fewer):
    _, before = await load(database, FULL)
    counts, after = await load(database, fewer)
    assert set(after.items) == set(before.items)
    assert after.model_dump(exclude={"known_at", "items"}) == before.model_dump(exclude={"known_at", "items"})
    assert counts == ImportCounts(updated=1)


async def test_lines_fill_in_and_keep_their_keys_however_a_later_export_words_them(database):
    bare = Order(
        order_id="A", status="shipped", paid=3300, currency="JPY", items=[Item(name="Cap"), Item(name="Pin")]
    )
    await import_orders(database, [bare], clock.now())
    _, filled = await load(database, FULL)
    _, renamed = await load(database, FULL.replace("Cap", "Summer cap"))
    assert [(item.sku, item.paid) for item in filled.items] == [("C1", 2000), ("P1", 1000)]
    assert renamed.items[0].name == "Summer cap"
    assert [item.key for item in renamed.items] == [item.key for item in bare.items]


async def test_another_customer_or_currency_is_flagged_and_inherits_nothing(database):
    told = []

    async def tell():
        told.append(True)

    await load(database, FULL, tell)
    counts, order = await load(
        database, "order_id,status,customer_id,currency,amount\nA,shipped,c2,USD,22\n", tell
    )
    assert (counts.other_customer, counts.other_currency, told) == (["A"], ["A"], [True])
    assert (order.phone, order.paid, order.already_refunded, order.postage) == ("", 2200, 0, None)


async def test_a_last_value_that_only_begins_the_stored_one_is_a_cut(database):
    await load(database, "order_id,status,amount\nA,paid,19.99")
    with pytest.raises(CutOff):
        await load(database, "order_id,status,amount\nA,paid,19")
    assert (await load(database, "order_id,status,amount\nA,paid,19\n"))[1].paid == 1900


async def test_remembered_mappings_apply_to_the_watched_folder(any_database, folder):
    drop(folder / "a.csv", "on the van")
    assert (await look(any_database, folder))[0].problem
    for meaning in ("delivered", "shipped"):
        await importer(any_database).remember({"amount": "order_total"}, {"onthevan": meaning})
    await look(any_database, folder)
    assert (await ImportedOrders(any_database).get("A-1")).status == "shipped"
