from contextlib import AsyncExitStack

import pytest

from tests.agents.talking import open_bot
from tests.standins.model import ModelStandIn


@pytest.fixture
async def start_bot(tmp_path):
    """`await start_bot(config, **settings)`: the sample shop, in a terminal."""
    async with AsyncExitStack() as stack:
        yield lambda *more, **named: stack.enter_async_context(open_bot(tmp_path / "shop", *more, **named))


@pytest.fixture
async def bot(start_bot):
    return await start_bot()


@pytest.fixture
async def scripted():
    async with ModelStandIn(lambda _: "NO_ANSWER") as model:
        yield model


@pytest.fixture
async def model_bot(start_bot, scripted):
    return await start_bot(huoji_model="scripted", openai_base_url=scripted.url)
