"""The settings pages of a running server, used over HTTP."""

import asyncio
import io
import re
import zipfile
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from huoji.adapters.wechat.plugin import PLUGIN as WECHAT
from huoji.bot.services import open_services
from huoji.config.connections import connections
from huoji.config.merging import is_file_only
from huoji.console.forms.controls import Rows
from huoji.console.forms.fields import CONTROLS, FORMS
from huoji.console.wording import WORDING
from tests.console.staffing import RunningShop
from tests.shops import make_shop_directory, supervised, until
from tests.standins.model import ModelStandIn
from tests.standins.telegram import TelegramStandIn
from tests.standins.wechat import WeChatStandIn

KEY = "sk-a-key-that-nobody-may-see"


@pytest.fixture
async def server(tmp_path):
    """An empty shop's server, an admin's browser, and the services of a second process."""
    async with AsyncExitStack() as stack:
        wechat = await stack.enter_async_context(WeChatStandIn())
        directory = make_shop_directory(tmp_path, None, wechat_api_url=wechat.environment["WECHAT_API_URL"])
        await stack.enter_async_context(supervised(directory))
        other = await stack.enter_async_context(open_services(directory))
        ann = await RunningShop(stack, other, [], None, None).staff()
        yield SimpleNamespace(ann=ann, other=other, file=tmp_path / "huoji.toml", wechat=wechat)


def as_sent(page):
    """What a browser would send of the page's settings form."""
    fields = {}
    for each in page.html.select("main form.loose [name]"):
        if each.name == "select":
            value = each.select_one("[selected]").get("value")
        elif each.get("type") == "checkbox" and not each.has_attr("checked"):
            continue
        else:
            value = each.text if each.name == "textarea" else each.get("value", "on")
        fields.setdefault(each["name"], []).append(value)
    return fields


async def save(browser, form, changes):
    path = f"/console/settings/{form}"
    return await browser.post(path, **as_sent(await browser.get(path)) | changes)


def test_every_field_has_its_words_and_none_names_a_file():
    def cells(control):
        for key, cell in control.cells.items() if isinstance(control, Rows) else ():
            yield from (f"cell.{control.label}.{key}", *cells(cell))

    keys = {f"setting.{name}" for name in CONTROLS} | {key for c in CONTROLS.values() for key in cells(c)}
    keys |= {f"variable.{name}" for each in connections().values() for name in each.variables}
    assert keys - set(WORDING.entries["en"]) == set()
    assert not any(map(is_file_only, CONTROLS))


async def test_forms_change_what_was_typed_and_nothing_else(server):
    ann, other = server.ann, server.other
    for form in FORMS:
        assert (await save(ann, form, {})).status == 204
    assert "Nobody has changed" in (await ann.get("/console/settings/history")).text

    opened_earlier = as_sent(await ann.get("/console/settings/refunds"))
    await save(ann, "refunds", {"refunds.automatic_limit": "１,２００"})
    await ann.post("/console/settings/refunds", **opened_earlier | {"refunds.working_days.cancel": "2～4"})
    await save(ann, "staff", {"staff.hours": "9：00～18：00", "staff.holidays": "2027年10月1日至2027/10/3"})
    await save(ann, "selling", {"promotions.0.spend": "300", "promotions.0.off": "30"})
    await save(ann, "selling", {"promotions.0.remove": "on", "promotions.1.gift": "<b>茶杯</b>"})
    await other.follower.follow()
    config = other.config.current
    assert (config.refunds.automatic_limit, config.refunds.working_days.cancel) == (1200, (2, 4))
    assert (config.staff.hours, len(config.staff.holidays)) == (("9:00-18:00",), 3)
    assert [each.gift for each in config.promotions] == ["<b>茶杯</b>"]
    assert "Limit for one refund 500 → 1200 Ann" in (await ann.get("/console/settings/history")).text
    assert "Set in the console by Ann" in (await ann.get("/console/settings/refunds")).text

    await ann.post("/console/language", language="zh")
    for form, changes, expected in (
        ("refunds", {"refunds.daily_total": "-1"}, "每日总额上限：不能小于 0"),
        ("refunds", {"refunds.per_customer": "三"}, "每位顾客最多几笔：'三' 不是数字"),
        ("staff", {"staff.hours": "早九晚六"}, "时段 · 第 1 项：请写成 09:00-18:00 这样"),
        ("staff", {"staff.make_up_workdays": "2027-10-02"}, "2027-10-02 既是休息日又是调休上班日"),
        ("selling", {"promotions.1.spend": "99"}, "促销活动 · 第 2 项：请填写优惠内容"),
        (
            "wechat",
            {"wechat.menu.0.name": "一个很长的按钮"},
            "菜单 · 第 1 项 · 按钮名称：微信在这里最多允许 16",
        ),
    ):
        refused = await save(ann, form, changes)
        assert refused.status == 422 and expected in refused.text and len(refused.body.splitlines()) == 1

    await ann.post("/console/settings/shop", shown='["tools", null]', tools="knowledge/a.py")
    await other.follower.follow()
    assert other.follower.merged.directory.config == config

    server.file.write_text('name = "Unfinished', "utf-8")
    assert "设置有误" in (await until(other.alerts.active, 30))["settings"]
    assert "仍按原来的设置运行" in (await ann.get("/console")).text


async def test_a_models_key_is_written_and_never_read(server):
    ann, other = server.ann, server.other
    async with ModelStandIn(api_key=KEY) as model, ModelStandIn() as elsewhere:
        fields = {"huoji_model": "chat", "openai_base_url": model.url}
        wrong = await ann.post("/console/connections/model/test", **fields, openai_api_key="sk-mistyped")
        assert "it refused the API key" in wrong.text
        assert (await ann.post("/console/connections/model", **fields, openai_api_key=KEY)).status == 204
        assert "chat answers" in (await ann.post("/console/connections/model/test", **fields)).text
        before = len(model.requests)
        await ann.post("/console/start/try", question="Do you wrap gifts?")
        assert len(model.requests) > before

        for act in ("", "/test"):
            moved = await ann.post(
                f"/console/connections/model{act}", **fields | {"openai_base_url": elsewhere.url}
            )
            assert moved.status == 422 and "API key: the address has changed" in moved.text
        assert elsewhere.requests == []

        await ann.post("/console/language", language="zh")
        findings = await ann.post("/console/settings/checks")
        assert "chat 连接正常" in findings.text and not re.search("[a-z]+ [a-z]+ [a-z]+", findings.text)

    await other.follower.follow()
    assert other.follower.merged.directory.settings.openai_api_key == KEY
    for page in ("settings/connections", "settings/history", "start?step=model"):
        assert KEY.encode() not in (await ann.get(f"/console/{page}")).body
    backup = zipfile.ZipFile(io.BytesIO((await ann.get("/console/settings/backup")).body))
    assert b"huoji_model" in backup.read("tables/setting_changes.jsonl")
    assert not any(KEY.encode() in backup.read(name) for name in backup.namelist())


async def test_channels_connect_and_restarts_lose_no_message(server):
    ann, other, wechat = server.ann, server.other, server.wechat
    refused = await ann.post(
        "/console/connections/wechat", wechat_app_id="wx1", wechat_token="t", wechat_aes_key="x"
    )
    assert refused.status == 422 and "43 letters" in refused.text
    assert (
        await ann.post("/console/connections/address", huoji_public_url="https://a.example")
    ).status == 422

    variables = {name.lower(): value for name, value in wechat.environment.items()}
    assert (await ann.post("/console/connections/wechat", **variables)).status == 204
    wechat.callback_url = f"{ann.url}/wechat"
    async with TelegramStandIn(rate_limits=False) as telegram:
        fields = {"telegram_bot_token": telegram.token, "telegram_api_url": telegram.url}
        await ann.post("/console/connections/telegram", **fields)
        changes = {
            "wechat.keywords.0.word": "官网",
            "wechat.keywords.0.reply": "在这里",
            "wechat.menu.0.name": "人工",
        }
        saving = asyncio.create_task(save(ann, "wechat", changes))
        customers = []
        while not saving.done() or len(customers) < 3:
            customers.append(telegram.customer())
            customers[-1].say("你好")
            assert (await ann.get("/healthz")).status == 200
            await asyncio.sleep(0.1)
        await until(lambda: all(each.received for each in customers), 30)

        await save(ann, "shop", {"welcome.zh": "茶铺欢迎您", "welcome.en": "茶铺欢迎您"})
        await (newcomer := telegram.customer()).ask("/start")
        assert [each.text for each in newcomer.received] == ["茶铺欢迎您"]
        await ann.post("/console/connections/telegram/remove")
    await (follower := wechat.customer("o-li")).ask("官网")
    assert follower.texts == ["在这里"]
    assert (await ann.post("/console/settings/wechat/menu")).status == 204
    backup = zipfile.ZipFile(io.BytesIO((await ann.get("/console/settings/backup")).body))
    assert await other.channel_factory.context(WECHAT).state.get(f"token:{variables['wechat_app_id']}")
    assert b"token:" not in backup.read("tables/shared_state.jsonl")
    assert "Telegram Not connected" in (await ann.get("/console/settings/connections")).text
