"""A channel is one module and one line in the registry."""

import asyncio
import os
from typing import ClassVar
from unittest.mock import patch

import aiohttp
import pytest
from aiohttp import web
from pydantic import ValidationError

from huoji.adapters import registry
from huoji.adapters.plugin import ChannelPlugin, Options, Secret, Variables
from huoji.adapters.ports import Capabilities, Channel
from huoji.bot import serve, wiring
from huoji.bot.services import open_services
from huoji.config.errors import SetupError
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from huoji.console.repository.inbox import InboxRepository
from huoji.messages import ConversationKey, Incoming
from huoji.ops.doctor import runner
from tests.shops import make_shop_directory, open_shop, serving, until

TOKEN = "pager-secret"


class PagerChannel(Channel):
    """Uses only what the release's `Channel` had."""

    name = "pager"

    def __init__(self, gateway, state, signature=""):
        self.gateway, self.state, self.signature = gateway, state, signature
        self.sent = asyncio.Queue()

    def routes(self):
        return [web.post("/pager", self.page)]

    async def page(self, request):
        number = await self.state.update("pages", lambda count: (count or 0) + 1)
        key, text = ConversationKey(self.name, "7"), await request.text()
        await self.gateway.submit(
            Incoming(key=key, account="a", delivery_key=str(number), sender="7", text=text)
        )
        return web.Response(text=await self.sent.get())

    async def send(self, outgoing):
        self.sent.put_nowait(outgoing.reply.text + self.signature)

    async def check(self):
        return f"Connected with {TOKEN}"


class PagerVariables(Variables):
    needs: ClassVar = {"pager_account": "pager_token"}

    pager_token: Secret = None
    pager_account: str | None = None


class PagerOptions(Options, frozen=True):
    signature: str = ""


def build(context):
    if not context.variables.pager_token:
        return None
    return PagerChannel(context.gateway, context.state, context.options.current.signature)


PLUGIN = ChannelPlugin(
    name="pager",
    variables=PagerVariables,
    options=PagerOptions,
    build=build,
    how_to_connect="PAGER_TOKEN connects it.",
    capabilities=Capabilities(pushes=False),
    warnings=lambda variables: [] if variables.pager_account else ["Set PAGER_ACCOUNT."],
)


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setattr(registry, "PLUGINS", [*registry.PLUGINS, f"{__name__}:PLUGIN"])


async def page(app, text):
    async with aiohttp.request("POST", f"{app.settings.public_url}/pager", data=text) as response:
        return await response.text()


async def test_a_registered_channel_is_configured_served_and_shown(registered, tmp_path):
    config = {"pager": {"signature": " -- over"}}
    async with open_shop(tmp_path, config=config, pager_token=TOKEN) as app, serving(app):
        answer = await page(app, "你们的退货政策是什么样的？")
        assert "7天" in answer and answer.endswith(" -- over")

        async def is_shown_as_posted():
            thread = await InboxRepository(app.database).thread(ConversationKey("pager", "7"))
            return thread.lines[-1].delivery.state == "posted"

        await until(is_shown_as_posted, 15)


def test_its_settings_are_read_and_checked_with_the_rest(registered, tmp_path):
    with patch.dict(os.environ, {"PAGER_TOKEN": TOKEN}, clear=True):
        assert Settings().of(PagerVariables).pager_token == TOKEN
        assert TOKEN in Settings().secrets()
    with pytest.raises(ValidationError, match="so PAGER_TOKEN must be too"):
        Settings(pager_account="a")
    for text, place in (("[pager]\nsignatur = 'x'", "pager.signatur"), ("[pagr]", "pagr")):
        (tmp_path / "huoji.toml").write_text(text)
        with pytest.raises(SetupError, match=f"{place}: there is no such setting"):
            ShopConfig.read(tmp_path / "huoji.toml")


@pytest.mark.parametrize(
    ("token", "expected"),
    [
        (None, [("off", "PAGER_TOKEN connects it.")]),
        (TOKEN, [("ok", "Connected with [secret]"), ("warning", "Set PAGER_ACCOUNT.")]),
    ],
)
async def test_the_doctor_checks_it(registered, tmp_path, monkeypatch, token, expected):
    monkeypatch.setattr(runner, "CHECKS", {})
    found = await runner.examine(make_shop_directory(tmp_path, None, pager_token=token), open_services, ())
    assert [(each.status, each.text) for subject, each in found if subject == "pager"] == expected


async def test_a_channel_written_for_the_release_runs_without_a_plugin(tmp_path, monkeypatch):
    def build_channels(core, staff):
        pager = PagerChannel(core.gateway, core.state_of("pager"))
        return wiring.build_channels(core, staff) | {pager.name: pager}

    monkeypatch.setattr(serve, "build_channels", build_channels)
    async with open_shop(tmp_path) as app, serving(app):
        assert "7天" in await page(app, "你们的退货政策是什么样的？")
