import pytest

from tests.staff.office import open_office
from tests.staff.receiver import Receiver


@pytest.fixture
async def office(tmp_path):
    async with open_office(tmp_path) as office:
        yield office


@pytest.fixture(params=["sqlite", "postgresql"])
async def any_office(request, tmp_path):
    url = request.getfixturevalue("postgres_url") if request.param == "postgresql" else None
    async with open_office(tmp_path, database_url=url) as office:
        yield office


@pytest.fixture
async def receiver():
    async with Receiver() as receiver:
        yield receiver
