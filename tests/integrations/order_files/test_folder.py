import asyncio
import os
import time
from datetime import UTC

import pytest

from huoji.integrations.order_files import folder as watching
from huoji.integrations.order_files.folder import import_folder
from huoji.integrations.order_files.options import ImportOptions
from huoji.integrations.order_files.storing import ImportCounts
from huoji.integrations.watched_folder import FileOutcome
from huoji.shop.orders.repository.imported import ImportedOrders


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "orders"


def drop(path, status="pending", age=60):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"order_id,amount,status\nA-1,5,{status}\n")
    os.utime(path, (time.time() - age,) * 2)


def look(database, folder, **options):
    return import_folder(database, folder, ImportOptions(**options), currency="CNY", zone=UTC)


async def test_each_version_of_a_file_is_imported_once_by_one_process(any_database, folder):
    assert await look(any_database, folder) == []
    drop(folder / "a.CSV")
    results = await asyncio.gather(*(look(any_database, folder) for _ in range(3)))
    assert [outcome for result in results for outcome in result] == [
        FileOutcome("a.CSV", ImportCounts(new=1))
    ]
    assert await look(any_database, folder) == []

    drop(folder / "a.CSV", "shipped", age=30)
    assert await look(any_database, folder) == [FileOutcome("a.CSV", ImportCounts(updated=1))]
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
    async def die(*_):
        raise RuntimeError

    drop(folder / "a.csv")
    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(watching, "import_orders", die)
        await look(any_database, folder)
    assert await look(any_database, folder) == []
    skip_ahead(minutes=11)
    assert await look(any_database, folder) == [FileOutcome("a.csv", ImportCounts(new=1))]
