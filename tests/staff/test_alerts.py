import asyncio
from contextlib import suppress
from datetime import timedelta

from huoji.adapters.telegram import api
from huoji.agents.models import ModelUnavailable
from huoji.staff.alerts import FAILED_ATTEMPTS, Alerts
from tests.shops import until
from tests.staff.office import having, open_office, shown
from tests.standins.model import ModelStandIn, Status
from tests.standins.wechat import WeChatStandIn


async def rounds(office, skip_ahead, count=2):
    for _ in range(count):
        skip_ahead(minutes=6)
        await office.integration.watch()
        await office.settled()  # or the next skip would outlast the lease of what is being sent


async def failing(office, skip_ahead, destination):
    """Hurries the retries along until a row has failed often enough."""

    async def has_failed():
        rows = [row for row in await office.rows() if row.destination == destination]
        if any(row.attempts >= FAILED_ATTEMPTS for row in rows):
            return True
        if any(row.status == "pending" and row.attempts for row in rows):
            skip_ahead(seconds=1)
            office.app.signals.notify("outbox")
        return False

    await until(has_failed)


async def test_many_processes_raise_one_alert_and_one_recovery(any_office):
    app = any_office.app
    processes = [
        Alerts(app.config, app.settings, app.database, app.signals, app.shop.pause_switches) for _ in range(4)
    ]
    for problem in (None, f"Refused {any_office.tg.token}", None, "Again"):
        await asyncio.gather(*(alerts.report({"channel:wechat": problem}) for alerts in processes))
    await any_office.settled()
    assert [sent.text.split(maxsplit=3)[3] for sent in any_office.group.sent] == [
        "The channel wechat is failing.\nRefused [secret]",
        "The channel wechat works again.",
        "The channel wechat is failing.\nAgain",
    ]
    await any_office.integration.watch()
    assert await processes[0].active() == {}, "this shop has no WeChat any more"


async def test_a_channel_that_fails_its_check_twice(tmp_path, skip_ahead):
    async with WeChatStandIn(allow_listed=False) as wx:
        settings = {name.lower(): value for name, value in wx.environment.items()}
        async with open_office(tmp_path, **settings) as office:
            await rounds(office, skip_ahead, 1)
            assert not office.group.sent
            await rounds(office, skip_ahead, 3)
            assert len(having(office.group, "wechat is failing", "40164")) == 1
            wx.allow_listed = True
            await rounds(office, skip_ahead)
            assert len(having(office.group, "wechat works again")) == 1


async def test_a_rival_for_the_bots_token(office, skip_ahead, monkeypatch):
    monkeypatch.setattr(api, "LONGEST_PAUSE_SECONDS", 0.01)
    await office.tg.until(lambda: office.tg.calls["getUpdates"])
    office.tg.updates.set_webhook(f"{office.tg.url}/rival")
    await office.tg.until(lambda: len(office.tg.refusals) > 5)
    for _ in range(2):
        await office.integration.watch()
    await shown(office.group, "telegram is failing", "webhook is active")


async def test_telegram_failing_is_told_by_notice(tmp_path, receiver, skip_ahead):
    async with open_office(tmp_path, huoji_notify_urls=f"json://{receiver.address}/robot") as office:
        office.tg.fail("sendMessage", times=FAILED_ATTEMPTS)
        office.tg.customer().say("你好")
        await failing(office, skip_ahead, "telegram")
        await office.integration.watch()
        (alert,) = await until(lambda: receiver.taken["robot"])
        assert "telegram is failing" in alert["title"]
        await office.settled()
        await rounds(office, skip_ahead)
        assert "telegram works again" in receiver.taken["robot"][1]["message"]


async def test_the_webhook_failing_or_gone(tmp_path, receiver, skip_ahead):
    hook = {"huoji_webhook_url": f"http://{receiver.address}/hook", "huoji_webhook_secret": "signing"}
    async with open_office(tmp_path, **hook) as office:
        receiver.refusing["hook"] = 500
        await office.waiting_customer()
        await failing(office, skip_ahead, "webhook")
        await office.integration.watch()
        await shown(office.group, "webhook is failing", "500")
        receiver.refusing["hook"] = 410
        await office.settled()
        await rounds(office, skip_ahead, 1)
        assert not having(office.group, "works again")
        receiver.refusing.clear()
        await office.waiting_customer()
        await office.settled()
        await rounds(office, skip_ahead, 1)
        assert len(having(office.group, "webhook works again")) == 1


async def test_the_order_system_failing(tmp_path, receiver, skip_ahead):
    async with open_office(tmp_path, config={"orders": {"api_url": f"http://{receiver.address}"}}) as office:
        receiver.refusing["orders"] = 503
        await rounds(office, skip_ahead)
        receiver.refusing.clear()
        await rounds(office, skip_ahead)
        down, up = office.group.sent
        assert "order system is failing.\nThe order system answered 503" in down.text
        assert "order system works again" in up.text


async def test_the_model_failing_and_the_budget_spent(tmp_path, skip_ahead):
    async def call(times):
        for _ in range(times):
            with suppress(ModelUnavailable):
                await office.app.models.complete("Answer.", "Hello")
        await rounds(office, skip_ahead)

    async with ModelStandIn(script=Status(500)) as model:
        settings = {"huoji_model": "qwen:7b", "openai_base_url": model.url, "huoji_daily_tokens": 200}
        async with open_office(tmp_path, **settings) as office:
            await call(3)
            await call(1)
            assert len(having(office.group, "qwen:7b is failing")) == len(office.group.sent) == 1
            model.script = "OK"
            await call(1)
            assert "qwen:7b works again" in office.group.sent[-1].text
            await call(2)
            assert "budget is spent" in office.group.sent[-1].text
            skip_ahead(days=1)
            await rounds(office, skip_ahead)
            assert "budget again" in office.group.sent[-1].text


async def test_a_brake_set_elsewhere_is_announced(office, skip_ahead):
    await office.app.shop.pause_switches.pause("refunds", "owner")
    await rounds(office, skip_ahead)
    assert len(having(office.group, "Automatic refunds are paused", "owner")) == 1


async def test_staff_hear_once_of_a_refused_order_file_and_none_of_its_cells(office):
    export = office.app.directory.folder / "orders" / "today.csv"
    for padding in ("", "\n"):
        export.write_text(f"order_id,amount,status\nA-1,5,ring 13900000007\n{padding}")
        await office.app.watched_files.import_orders(settled_after=timedelta())
    post = await shown(office.group, "today.csv was not imported")
    await office.settled()
    assert len(having(office.group, "today.csv")) == 1
    assert "13900000007" not in post.text


async def test_a_run_of_refused_requests_gives_the_providers_code(tmp_path, skip_ahead):
    async with (
        ModelStandIn(script=Status(400, "Access denied", "Arrearage")) as model,
        open_office(tmp_path, huoji_model="qwen", openai_base_url=model.url) as office,
    ):
        for _ in range(6):
            with suppress(ModelUnavailable):
                await office.app.models.complete("Answer.", "Hello")
        await rounds(office, skip_ahead)
        [alert] = office.group.sent
        assert "HTTP 400 (Arrearage)" in alert.text


async def test_a_chinese_shop_reads_the_cause_in_chinese(tmp_path):
    async with WeChatStandIn(allow_listed=False) as wx:
        settings = {name.lower(): value for name, value in wx.environment.items()}
        async with open_office(tmp_path, config={"language": "zh"}, **settings) as office:
            for _ in range(2):
                await office.integration.watch()
            await shown(office.group, "出现故障", "微信返回了 40164", "IP 白名单")


async def test_staff_hear_once_that_a_deleted_files_products_are_still_on_sale(office, skip_ahead):
    watched = office.app.watched_files
    (file,) = office.app.product_importer.folder.iterdir()
    await watched.import_products(timedelta())
    renamed = file.rename(file.with_stem("renamed"))
    await watched.import_products(timedelta())
    renamed.unlink()
    for _ in range(2):
        skip_ahead(minutes=2)
        await watched.import_products()
        await office.settled()
    (told,) = having(office.group, "is gone")
    assert renamed.name in told.text
