import asyncio
import json
from pathlib import Path

import pytest

from huoji.adapters.telegram import api, polling
from huoji.adapters.telegram.channel import TelegramChannel
from tests.adapters.fakes import FakeGateway, FakeState
from tests.standins.telegram import TelegramStandIn


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(api, "FIRST_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(polling, "RENEW_SECONDS", 0.05)


@pytest.fixture(autouse=True)
def no_timedelta_warning(monkeypatch):
    monkeypatch.setenv("PTB_TIMEDELTA", "1")


@pytest.fixture
def payload():
    return lambda name: json.loads((Path(__file__).parent / "payloads" / f"{name}.json").read_text("utf-8"))


@pytest.fixture
async def tg():
    async with TelegramStandIn(rate_limits=False) as tg:
        yield tg


@pytest.fixture
def gateway():
    return FakeGateway()


@pytest.fixture
async def connect(tg, gateway):
    """Makes a channel, as one process would."""
    channels = []

    def connect(state=None, **options):
        options = {"token": tg.token, "api_url": tg.url, "paced": False} | options
        channels.append(TelegramChannel(gateway, state or FakeState(), **options))
        return channels[-1]

    yield connect
    for channel in channels:
        await channel.close()


@pytest.fixture
async def run(connect):
    """Lets a channel receive until the test ends, and returns the task."""
    tasks = []

    def run(channel):
        tasks.append(asyncio.create_task(channel.receive()))
        return tasks[-1]

    yield run
    for task in tasks:
        task.cancel()
    for outcome in await asyncio.gather(*tasks, return_exceptions=True):
        assert isinstance(outcome, asyncio.CancelledError)


@pytest.fixture
async def channel(connect, run):
    """A channel that is polling."""
    channel = connect()
    run(channel)
    return channel
