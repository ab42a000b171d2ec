import asyncio
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from huoji import clock
from huoji.integrations.order_files import storing
from huoji.integrations.order_files.storing import ImportCounts, import_orders
from huoji.shop.orders.model import Item, Order, Parcel
from huoji.shop.orders.repository.imported import ImportedOrders
from huoji.store.tables.orders import order_versions


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(storing, "BATCH_SIZE", 4)


def order(order_id, status="pending", **fields):
    return Order(order_id=order_id, status=status, paid=100, currency="CNY", **fields)


def many(status, count=10):
    return [order(f"A-{n}", status) for n in range(count)]


def ago(hours):
    return clock.now() - timedelta(hours=hours)


async def statuses(database):
    return [order.status for order in await ImportedOrders(database).search()]


async def stored_versions(database):
    async with database.read() as connection:
        return await connection.scalar(select(func.count()).select_from(order_versions))


async def test_an_order_comes_back_whole_under_any_spelling(any_database):
    parcels = (Parcel(courier="UPS", tracking_number="1"), Parcel(tracking_number="2"))
    stored = order(
        "#Ab-1", items=(Item(name="杯", quantity=2),), parcels=parcels, ordered_at=ago(9), known_at=ago(1)
    )
    await import_orders(any_database, [stored], stored.known_at)
    orders = ImportedOrders(any_database)
    assert await orders.get("ａｂ-1") == stored
    assert await orders.get("ab-2") is None
    async with any_database.write() as connection:
        assert await orders.get_in(connection, "#AB-1") == stored


async def test_finding_and_searching(any_database):
    stored = [
        order("undated", customer_id="u1"),
        order("old", customer_id="u1", ordered_at=ago(9), items=(Item(name="100% Wool"),)),
        order("new", customer_id="u1", ordered_at=ago(2), phone="13900000001"),
        order("nobody's"),
    ]
    await import_orders(any_database, stored, ago(1))
    orders = ImportedOrders(any_database)

    async def ids(found):
        return [order.order_id for order in await found]

    assert await ids(orders.find(customer_id="u1")) == ["new", "old", "undated"]
    assert await ids(orders.find(phone="+86 139 0000 0001")) == ["new"]
    assert await ids(orders.find(phone="139****0001")) == await ids(orders.find()) == []
    assert await ids(orders.search("wool")) == await ids(orders.search("%")) == ["old"]
    assert await ids(orders.search("U1", limit=1, offset=1)) == ["old"]
    assert await orders.count() == 4


async def test_a_later_export_updates_and_an_earlier_one_does_not(any_database):
    assert await import_orders(any_database, many("pending", 6), ago(3)) == ImportCounts(new=6)
    assert await import_orders(any_database, many("shipped"), ago(1)) == ImportCounts(
        new=4, updated=6, changed=6
    )
    assert await import_orders(any_database, many("delivered"), ago(2)) == ImportCounts(outdated=10)
    assert await statuses(any_database) == ["shipped"] * 10
    assert await stored_versions(any_database) == 10


async def test_a_fresh_copy_of_an_old_export_moves_no_status_back(database):
    await import_orders(database, many("refunded", 1), ago(3))
    assert await import_orders(database, many("pending", 1), ago(2)) == ImportCounts(outdated=1)
    assert await statuses(database) == ["refunded"]
    assert await import_orders(database, many("pending", 1), ago(1), force=True) == ImportCounts(
        updated=1, changed=1
    )
    assert await statuses(database) == ["pending"]


async def test_force_repairs_from_an_older_file(any_database):
    await import_orders(any_database, many("refunded"), ago(1))
    saved_at = ago(5)
    await import_orders(any_database, many("shipped", 6), saved_at, force=True)
    assert sorted(await statuses(any_database)) == ["refunded"] * 4 + ["shipped"] * 6
    assert (await ImportedOrders(any_database).get("A-0")).known_at == saved_at
    assert await stored_versions(any_database) == 10


async def test_a_file_dated_in_the_future_does_not_block_later_ones(database):
    await import_orders(database, many("pending"), ago(-24))
    await import_orders(database, many("shipped"), clock.now())
    assert await statuses(database) == ["shipped"] * 10


async def test_a_crash_shows_nothing_and_is_cleared_later(any_database, skip_ahead):
    def crash(done, total):
        if done == 8:
            raise RuntimeError

    await import_orders(any_database, many("pending", 2), ago(2))
    with pytest.raises(RuntimeError):
        await import_orders(any_database, many("shipped"), ago(1), crash)
    assert await statuses(any_database) == ["pending"] * 2

    skip_ahead(hours=2)
    await import_orders(any_database, [], ago(0))
    assert await stored_versions(any_database) == 2


async def test_imports_side_by_side_never_show_half(any_database):
    await import_orders(any_database, many("pending", 20), ago(3))
    both = asyncio.gather(
        import_orders(any_database, many("delivered", 20), ago(1)),
        import_orders(any_database, many("shipped", 20)[::-1], ago(2)),
    )
    while not both.done():
        seen = await statuses(any_database)
        assert seen == seen[:1] * 20
    await both
    assert await statuses(any_database) == ["delivered"] * 20


async def test_an_import_given_up_for_dead_cannot_publish_its_remains(database, skip_ahead):
    begun = asyncio.Event()
    slow = asyncio.create_task(import_orders(database, many("pending", 100), ago(1), lambda *_: begun.set()))
    await begun.wait()
    skip_ahead(hours=2)
    await import_orders(database, [], ago(0))
    with pytest.raises(TimeoutError):
        await slow
    assert await statuses(database) == []
