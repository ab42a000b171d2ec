import pytest

from huoji.agents.models import Endpoint, Models
from tests.standins.model import ModelStandIn


@pytest.fixture
async def provider():
    async with ModelStandIn() as provider:
        yield provider


@pytest.fixture
async def spare():
    async with ModelStandIn("from the spare") as provider:
        yield provider


@pytest.fixture
async def connect(provider, database):
    """Builds `Models` for the provider, and closes them afterwards."""
    built = []

    def connect(*, preset=None, api_key=None, **options):
        built.append(Models(Endpoint("main", provider.url, api_key, preset), **options))
        return built[-1]

    yield connect
    for models in built:
        await models.close()
