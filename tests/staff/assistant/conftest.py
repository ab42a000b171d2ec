import shutil

import pytest

from huoji.bot.new_shop import create_shop
from tests.shops import open_shop


@pytest.fixture
async def app(tmp_path):
    async with open_shop(tmp_path) as app:
        yield app


@pytest.fixture(params=["sqlite", "postgresql"])
def either_database(request):
    """Settings for `open_shop`."""
    return {"database_url": request.getfixturevalue("postgres_url")} if request.param != "sqlite" else {}


@pytest.fixture
def folder(tmp_path):
    """The sample shop without its documents, which would be embedded anew for each PostgreSQL database."""
    create_shop(tmp_path, "geek-mall")
    shutil.rmtree(tmp_path / "knowledge")
    (tmp_path / "knowledge").mkdir()
    (tmp_path / "data").mkdir()
    return tmp_path
