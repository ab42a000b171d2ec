from contextlib import AsyncExitStack

import pytest

from huoji.adapters.wechat_kf import channel, polling
from huoji.adapters.wechat_kf.plugin import PLUGIN
from huoji.messages import ConversationKey
from tests.adapters.hosting import hosting
from tests.standins.wechat_kf import CustomerServiceStandIn


@pytest.fixture
async def kf(monkeypatch):
    monkeypatch.setattr(channel, "RENEW_SECONDS", 0.1)
    monkeypatch.setattr(polling, "WATCH_SECONDS", 0.03)
    async with CustomerServiceStandIn() as kf:
        yield kf


@pytest.fixture
async def start(kf, database):
    """A second call plays a second process, which then gets the callbacks."""
    async with AsyncExitStack() as stack:

        async def starting(environment=None, **options):
            host = await stack.enter_async_context(
                hosting(PLUGIN, database, kf.environment | (environment or {}), **options)
            )
            kf.callback_url = f"{host.url}/wechat/kf"
            return host

        yield starting


@pytest.fixture
async def host(start):
    return await start()


@pytest.fixture
def customer(kf):
    return kf.customer("wmZhang")


@pytest.fixture
def key():
    return ConversationKey("wechat_kf", "wmZhang", "wkShop")
