import asyncio
import shutil

import pytest

from huoji.store.database import Database
from huoji.store.migrations import migrate
from tests.shop.world import World, on_shopify, over_http


@pytest.fixture(scope="session")
def empty_record(tmp_path_factory):
    """A migrated SQLite file. Copying it is much quicker than migrating again."""
    path = tmp_path_factory.mktemp("record") / "empty.db"

    async def make():
        database = Database.in_file(path)
        await migrate(database)
        await database.close()

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(make())
    return path


@pytest.fixture
async def world(empty_record, tmp_path):
    database = Database.in_file(shutil.copy(empty_record, tmp_path / "shop.db"))
    yield World(database)
    await database.close()


@pytest.fixture
async def http_world(world):
    async with over_http(world.database) as http_world:
        yield http_world


@pytest.fixture
async def shopify_world(world):
    async with on_shopify(world.database) as shopify_world:
        yield shopify_world


@pytest.fixture(params=["world", "http_world", "shopify_world"])
def either_back_end(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def either_database(any_database):
    return World(any_database)
