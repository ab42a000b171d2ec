import pytest

from tests.shop.world import World, on_shopify, over_http


@pytest.fixture
def world(database):
    return World(database)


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
