import asyncio
import os
from contextlib import AsyncExitStack
from datetime import UTC
from unittest.mock import patch

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from sqlalchemy import inspect, text

from huoji.bot.sample_orders import shipped_orders
from huoji.bot.services import open_services
from huoji.console.display import Translator
from huoji.console.forms.mistakes import with_labels
from huoji.messages import ConversationKey, Incoming
from huoji.ops.doctor import runner
from huoji.ops.doctor.findings import Finding
from huoji.runtime.factories.database import open_database
from huoji.staff.alerts import Alerts
from huoji.store.database import Database
from tests.processes import huoji
from tests.servers import free_port
from tests.shops import make_shop_directory, open_shop, serving
from tests.standins.embeddings import EmbeddingsStandIn
from tests.standins.model import ModelStandIn
from tests.standins.telegram import TelegramStandIn
from tests.standins.wechat import WeChatStandIn
from tests.standins.wechat_kf import CustomerServiceStandIn
from tests.standins.wechat_mini import MiniProgramStandIn, one_api

SECRET = "hunter2-hunter2"
REAL_ORDER = "order_id,product,amount,status\nA-1,茶杯,10,pending\n"


class Telegram(TelegramStandIn):
    async def _api_getChat(self, chat_id):
        gifts = (
            "unlimited_gifts",
            "limited_gifts",
            "unique_gifts",
            "premium_subscription",
            "gifts_from_channels",
        )
        required = {
            "accent_color_id": 0,
            "max_reaction_count": 1,
            "accepted_gift_types": dict.fromkeys(gifts, False),
        }
        return self._chat(chat_id).info | required


async def examine(directory, *subjects, seconds=runner.CHECK_SECONDS):
    """Each check's findings, as lines of status and text."""
    checks = {name: runner.all_checks()[name] for name in subjects or runner.all_checks()}
    with patch.object(runner, "all_checks", checks.copy):
        found = await runner.examine(
            directory, open_services, {row["order_id"] for row in shipped_orders()}, seconds
        )
    return {
        name: "\n".join(f"{f.status} {f.text}" for subject, f in found if subject == name) for name in checks
    }


def answering(status, body=None):
    async def answer(_):
        return web.json_response(body, status=status)

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    return TestServer(app, host="127.0.0.1")


async def test_a_sound_shop_passes_and_is_left_as_it_was(tmp_path, postgres_url, redis_url):
    async with AsyncExitStack() as stack:
        telegram, wechat, model, embeddings, qdrant, orders = [
            await stack.enter_async_context(each)
            for each in (
                *(Telegram(), WeChatStandIn(), ModelStandIn(heard=""), EmbeddingsStandIn()),
                *(answering(200, {"result": {"collections": []}}), answering(404)),
            )
        ]
        kf = await stack.enter_async_context(CustomerServiceStandIn())
        mini = await stack.enter_async_context(MiniProgramStandIn())
        wechats = wechat.environment | kf.environment | mini.environment
        wechats["WECHAT_API_URL"] = await stack.enter_async_context(one_api(wechat, mini))
        staff = {"telegram_group": telegram.group().id, "telegram_ids": [telegram.customer(name="Mei").id]}
        searching = {"model": "m", "base_url": embeddings.url, "api_key": embeddings.api_key}
        directory = make_shop_directory(
            tmp_path,
            None,
            {
                "staff": staff,
                "refunds": {"return_address": "Here"},
                "orders": {"api_url": str(orders.make_url(""))},
                "web": {"enabled": True},
            },
            database_url=postgres_url,
            redis_url=redis_url,
            qdrant_url=str(qdrant.make_url("")),
            telegram_bot_token=telegram.token,
            telegram_api_url=telegram.url,
            openai_base_url=model.url,
            huoji_model="main",
            huoji_small_model="small",
            huoji_transcription_model="ears",
            huoji_notify_urls=f"json://127.0.0.1:{qdrant.port}",
            huoji_rate_limits=True,
            **{
                f"huoji_{kind}_{name}": searching[name]
                for kind in ("embedding", "rerank")
                for name in searching
            },
            **{name.lower(): value for name, value in wechats.items()},
        )
        (tmp_path / "knowledge/a.md").write_text("# Returns\n\nSeven days.")
        before = sorted(tmp_path.rglob("*"))
        found = await examine(directory)
    assert found.pop("parcels").startswith("off ")
    lines = [line for lines in found.values() for line in lines.splitlines() if "ffmpeg" not in line]
    assert [line for line in lines if not line.startswith("ok ")] == []
    assert found["model"] == "ok main answers\nok small answers" and "Mei" in found["staff"]
    assert sorted(tmp_path.rglob("*")) == before and not telegram.sent
    assert set(telegram.calls) == {"getMe", "getChat"} and wechat.api.calls == ["stable_token"]
    database = Database(postgres_url)
    async with database.read() as connection:
        assert await connection.run_sync(lambda sync: inspect(sync).get_table_names()) == []
    await database.close()


async def test_each_broken_connection_names_its_setting_and_no_secret(tmp_path):
    async with (
        Telegram() as telegram,
        WeChatStandIn() as wechat,
        ModelStandIn(api_key="right") as model,
        answering(401) as refusing,
    ):
        url, closed = str(refusing.make_url("")), f"127.0.0.1:{free_port()}"
        directory = make_shop_directory(
            tmp_path,
            config={"orders": {"api_url": url}, "tools": "missing.py"},
            huoji_port=refusing.port,
            database_url=f"postgresql://huoji:{SECRET}@{closed}/huoji",
            redis_url=f"redis://:{SECRET}@{closed}",
            qdrant_url=url,
            telegram_bot_token=f"1:{SECRET}",
            telegram_api_url=telegram.url,
            openai_base_url=model.url,
            openai_api_key=SECRET,
            huoji_model="main",
            huoji_transcription_model="ears",
            huoji_notify_urls=f"nothing://{SECRET}",
            **{f"huoji_{kind}_model": "m" for kind in ("embedding", "rerank")},
            **{f"huoji_{kind}_base_url": url for kind in ("embedding", "rerank")},
            **{k.lower(): v for k, v in (wechat.environment | {"WECHAT_APP_SECRET": SECRET}).items()},
        )
        found = await examine(directory)
    for subject, advice in {
        "port": "HUOJI_PORT",
        "database": "DATABASE_URL",
        "redis": "REDIS_URL",
        "qdrant": "QDRANT_API_KEY",
        "encoder": "HUOJI_EMBEDDING_",
        "reranker": "HUOJI_RERANK_",
        "model": "API key",
        "transcription": "API key",
        "telegram": "TELEGRAM_BOT_TOKEN",
        "wechat": "WECHAT_APP_SECRET",
        "notices": "HUOJI_NOTIFY_URLS",
        "orders": "HUOJI_ORDER_API_TOKEN",
        "tools": "missing.py",
    }.items():
        assert found[subject].startswith("failed") and advice in found[subject], found[subject]
    assert SECRET not in str(found)


async def test_a_check_that_hangs_or_breaks_hides_no_other(tmp_path):
    async def hangs(_):
        yield Finding("ok", "So far")
        await asyncio.Future()

    async def breaks(_):
        yield Finding("ok", str(int(SECRET)))

    with patch.dict(runner.CHECKS, hangs=hangs, breaks=breaks):
        found = await examine(
            make_shop_directory(tmp_path, qdrant_api_key=SECRET), "hangs", "breaks", "redis", seconds=0.05
        )
    assert found["hangs"].startswith("ok So far\nfailed No answer in time")
    assert (
        "ValueError" in found["breaks"] and "[secret]" in found["breaks"] and found["redis"].startswith("off")
    )


@pytest.mark.parametrize("only_in_the_database", [False, True])
async def test_a_samples_rules_are_flagged_once_an_order_is_real(tmp_path, only_in_the_database):
    directory = make_shop_directory(tmp_path)
    assert await examine(directory, "orders") == {"orders": "ok Only a sample's made-up orders"}
    (export := tmp_path / "orders/real.csv").write_text(REAL_ORDER, "utf-8")
    if only_in_the_database:
        async with open_services(directory):
            export.unlink()
    _, shown, loose = (await examine(directory, "orders"))["orders"].splitlines()
    assert shown.startswith("warning") and "show_sample_orders" in shown
    assert loose.startswith("warning") and "automatic_on_proof" in loose and "return_window_days" in loose
    for t in (Translator("zh", UTC), Translator("en", UTC)):
        in_console = with_labels(t, t.cause(loose.removeprefix("warning ")))
        assert t("setting.refunds.automatic_on_proof") in in_console and "_" not in in_console


async def test_what_a_new_shop_lacks(tmp_path):
    directory = make_shop_directory(tmp_path, None, huoji_encoder="nobody/nothing", huoji_small_model="small")
    (tmp_path / "knowledge/broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    (tmp_path / "orders/odd.csv").write_text("a,b\n1,2\n")
    (tmp_path / ".env").chmod(0o644)
    with patch.dict(os.environ, HUOJI_MODLE=SECRET):
        found = await examine(directory)
    for subject, words in [
        ("settings", "HUOJI_MODLE is not a setting, and is ignored. Did you mean HUOJI_MODEL?"),
        ("settings", "chmod 600"),
        ("encoder", "not prepared"),
        ("model", "until HUOJI_MODEL"),
        ("documents", "broken.pdf is left out"),
        ("orders", "odd.csv is not imported"),
        ("orders", "There are none"),
        ("rules", "return_address"),
        ("staff", "Nobody is told"),
    ]:
        assert words in found[subject]
    assert "failed" not in str(found) and not directory.data.exists()


async def test_wrong_staff_ids(tmp_path):
    async with Telegram() as telegram:
        settings = {"telegram_bot_token": telegram.token, "telegram_api_url": telegram.url}
        old = telegram.group()
        for staff, words in [
            ({"telegram_group": -5}, "failed The bot is not in the group -5"),
            ({"telegram_group": old.id}, f"telegram_group = {old.migrate().id}"),
            ({"telegram_ids": [5]}, "warning The bot has not met 5"),
            ({"telegram_ids": [-5]}, "failed -5 is not a person's id"),
        ]:
            assert (
                words
                in (
                    await examine(make_shop_directory(tmp_path, config={"staff": staff}, **settings), "staff")
                )["staff"]
            )
    directory = make_shop_directory(tmp_path, config={"staff": {"telegram_ids": [5]}})
    assert "TELEGRAM_BOT_TOKEN is not set" in (await examine(directory, "staff"))["staff"]


@pytest.mark.parametrize(
    ("revision", "words"), [("9999", "failed It was written by a newer"), ("0001", "warning")]
)
async def test_a_record_of_another_version(tmp_path, revision, words):
    directory = make_shop_directory(tmp_path)
    async with open_database(directory) as database, database.write() as connection:
        await connection.execute(text("UPDATE alembic_version SET version_num = :new"), {"new": revision})
    assert (await examine(directory, "database"))["database"].startswith(words)


async def test_beside_a_running_bot_that_has_no_worker(tmp_path, skip_ahead):
    async with open_shop(tmp_path) as app, serving(app, "intake"):
        await app.gateway.submit(
            Incoming(key=ConversationKey("web", "a"), account="", delivery_key="1", sender="a", text="你好")
        )
        skip_ahead(minutes=6)
        found = await examine(app.directory, "port", "database")
    assert found["port"].startswith("ok") and "waited over five minutes: 1" in found["database"]


async def test_an_alert_that_is_not_over_is_shown(tmp_path):
    directory = make_shop_directory(tmp_path)
    async with open_services(directory) as services:
        await Alerts(
            services.config,
            services.settings,
            services.database,
            services.signals,
            services.shop.pause_switches,
        ).report({"channel:telegram": "Another program is polling."})
    _, alert = (await examine(directory, "database"))["database"].splitlines()
    assert alert.startswith("warning") and "Another program is polling" in alert


async def test_the_command_exits_with_1_only_on_a_failure(tmp_path):
    make_shop_directory(tmp_path)
    settings = {"HUOJI_SHOP": str(tmp_path), "HUOJI_ENCODER": "off", "HUOJI_PORT": "0"}
    assert "warning" in {row["status"] for row in (await huoji("doctor", "--json", **settings)).rows}
    failed = await huoji("doctor", **settings, DATABASE_URL=f"mysql://huoji:{SECRET}@127.0.0.1/huoji")
    assert (
        failed.status == 1
        and "DATABASE_URL must look like" in failed.out
        and SECRET not in failed.out + failed.err
    )


async def test_orders_that_nobody_can_prove_and_unread_columns_are_warned_of(tmp_path):
    directory = make_shop_directory(tmp_path, None)
    (tmp_path / "orders").mkdir(exist_ok=True)
    (tmp_path / "orders" / "a.csv").write_text(
        "order_id,status,amount,phone,Deposit\nZ-1,paid,9,139****0001,4\n"
    )
    found = str(await examine(directory, "orders"))
    assert "no buyer can prove one" in found and "were not read: Deposit" in found
