import asyncio
from contextlib import AsyncExitStack

import pytest
from aiohttp import web

from huoji.adapters.wechat.channel import WeChatChannel
from huoji.adapters.wechat.options import WeChatOptions
from huoji.adapters.wechat_common.limits import Timing
from huoji.messages import ConversationKey
from tests.adapters.fakes import FakeGateway, FakeState
from tests.standins.wechat import WeChatStandIn


@pytest.fixture
async def wx(idle_clock):
    async with WeChatStandIn() as wx:
        yield wx


@pytest.fixture
def gateway():
    return FakeGateway(lambda m: f"答：{m.text}" if m.fixed_reply is None else m.fixed_reply)


@pytest.fixture
def state():
    return FakeState()


@pytest.fixture
def customer(wx):
    return wx.customer("zhang")


@pytest.fixture
def key(customer):
    return ConversationKey("wechat", customer.openid)


@pytest.fixture
async def serve(wx, gateway, state):
    """Start a channel and point the stand-in at it. A second call plays a second process."""

    async def start(options=None, **changes):
        settings = {
            "app_id": wx.app_id,
            "app_secret": wx.app_secret,
            "token": wx.token,
            "aes_key": None if wx.mode == "plain" else wx.aes_key,
            "api_url": wx.url,
            "timing": Timing(wx.time_limit),
        }
        channel = WeChatChannel(gateway, state, WeChatOptions(**options or {}), **settings | changes)
        stack.push_async_callback(channel.close)
        app = web.Application()
        app.add_routes(channel.routes())
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=2048).start()
        wx.callback_url = f"http://127.0.0.1:{runner.addresses[0][1]}/wechat"
        return channel

    async with AsyncExitStack() as stack:
        yield start


@pytest.fixture
async def channel(serve):
    return await serve()


@pytest.fixture
def until():
    async def wait(condition):
        async with asyncio.timeout(10):
            while not condition():  # noqa: ASYNC110
                await asyncio.sleep(0.005)

    return wait
