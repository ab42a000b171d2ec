import json
import os
import subprocess
import sys
import tomllib
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.processes import Deployment, huoji, installed_huoji
from tests.shops import until

HEADER = "order_id,customer_id,customer_name,phone,product,quantity,amount,currency,status\n"


def test_help_imports_nothing_slow():
    probe = "import sys, huoji.bot.cli; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout
    assert "typer" in loaded.split()
    assert not {"aiohttp", "langchain_core", "numpy", "pydantic", "sqlalchemy"} & set(loaded.split())


async def test_without_a_shop_the_sample_runs_and_says_so_even_without_an_encoder(tmp_path):
    lines = ["你们的退货政策是什么样的？", "", "/reset", "ORD-2024-001"]
    settings = {"HUOJI_DATA_DIR": str(tmp_path), "HUOJI_ENCODER": str(tmp_path)}
    done = await installed_huoji("chat", "--json", "--customer", "1", lines=lines, cwd=tmp_path, **settings)
    assert "sample shop" in done.err and "HF_ENDPOINT" in done.err
    answer, _, _, order = done.rows
    assert list(answer) == ["text", "intent", "sources", "tools", "buttons", "model_calls"]
    assert (answer["sources"], order["tools"]) == (["returns.md"], ["order_query"])


async def test_a_new_shop_from_its_first_document_to_its_first_refund(tmp_path):
    folder = tmp_path / "茶叶店"
    assert (await huoji("init", folder)).status == 0
    shop = Deployment(folder)
    assert await shop.listed("orders") == []

    (folder / "knowledge" / "faq.csv").write_text("问题,答案\n用多少度的水泡,八十五度左右最好\n", "gbk")
    (folder / "knowledge" / "scan.pdf").write_bytes(b"not a PDF")
    found = await shop.run("kb", "search", "--json", lines=["泡茶的水要多少度", "火星有多远"])
    assert [row["answerable"] for row in found.rows] == [True, False]
    assert "八十五度" in found.rows[0]["hits"][0]["text"] and "scan.pdf" in found.err

    export = tmp_path / "export.csv"
    export.write_text(HEADER + "T-100,9,王五,13800000009,龙井,1,lots,CNY,pending\n")
    refused = await shop.run("orders", "import", export)
    assert refused.status == 1 and "line 2" in refused.err
    export.write_text(HEADER + "T-100,9,王五,13800000009,龙井,1,800,CNY,pending\n")
    assert "1 new" in (await shop.run("orders", "import", export)).out

    code = (await shop.run("link", "9", "--json")).rows[0]["code"]
    await shop.run("chat", "--json", lines=[code, "T-100 我要退款", "确认"])
    assert (await shop.run("refunds", "approve", "T-100", "--amount", "900")).status == 1
    assert (await shop.run("refunds", "approve", "T-100")).status == 0
    (refund,) = await shop.listed("refunds")
    assert (refund["order_id"], refund["status"], refund["total"]) == ("T-100", "awaiting_payment", "¥800")
    assert "已取消" in (await shop.run("chat", "--json", lines=["你好"])).rows[0]["text"]


async def test_an_item_is_refunded_and_not_paid_twice(tmp_path):
    await huoji("init", tmp_path)
    shop, export = Deployment(tmp_path), tmp_path / "export.csv"
    table = "order_id,product,sku,quantity,amount,status\nT-1,Bowl,B1,3,100,{0}\nT-1,Pot,P1,1,160,{0}\n"
    export.write_text(table.format("pending"))
    await shop.run("orders", "import", export)
    assert "Nobody was told" in (await shop.run("refunds", "start", "T-1", "--item", "B1:1")).err
    export.write_text(table.format("refunded"))
    await shop.run("orders", "import", export)
    refused = await shop.run("refunds", "paid", "T-1")
    assert refused.status == 1 and "refunds same" in refused.err
    await shop.run("refunds", "same", "T-1")
    (refund,) = await shop.listed("refunds")
    (item,) = refund["items"]
    assert (refund["status"], refund["amount"]) == ("paid", "33.33")
    assert (item["name"], item["sku"], item["quantity"], item["total"]) == ("Bowl", "B1", 1, "¥33.33")


async def test_an_older_export_needs_force(tmp_path):
    await huoji("init", tmp_path)
    shop, export = Deployment(tmp_path), tmp_path / "export.csv"
    export.write_text(HEADER + "T-100,9,王五,13800000009,龙井,1,800,CNY,pending\n")
    await shop.run("orders", "import", export)
    os.utime(export, (0, 0))
    done = await shop.run("orders", "import", export)
    assert "saved before" in done.err and "--force" in done.err
    assert "1 updated" in (await shop.run("orders", "import", "--force", export)).out


async def test_lists_print_in_any_locale_and_in_the_shops_time(tmp_path):
    await huoji("init", tmp_path)
    shop, export = Deployment(tmp_path), tmp_path / "export.csv"
    export.write_text(HEADER + "T-100,9,王五,13800000009,龙井,1,800,CNY,pending\n")
    await shop.run("orders", "import", export)
    table = await installed_huoji("refunds", "start", "T-100", cwd=tmp_path, PYTHONIOENCODING="gbk")
    (refund,) = (
        await installed_huoji("refunds", "list", "--json", cwd=tmp_path, PYTHONIOENCODING="gbk")
    ).rows
    assert refund["total"] == "¥800"
    created = datetime.fromisoformat(refund["created_at"]).astimezone(ZoneInfo("Asia/Shanghai"))
    assert f"{created:%Y-%m-%d %H:%M}" in table.out and "龙井" in table.out


async def test_init_warns_of_a_samples_loose_refund_rules(tmp_path):
    done = await huoji("init", tmp_path, "--sample", "geek-mall")
    assert done.status == 0 and "refund rules are loose" in done.err


async def test_init_takes_a_language_and_a_currency(tmp_path):
    assert "XYZ is not a currency" in (await huoji("init", tmp_path, "--currency", "xyz")).err
    await huoji("init", tmp_path, "--language", "en", "--currency", "gbp")
    written = tomllib.loads((tmp_path / "huoji.toml").read_text("utf-8"))
    assert (written["name"], written["language"], written["currency"]) == ("My shop", "en", "GBP")


async def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "huoji.toml").write_text("name = 'mine'")
    done = await huoji("init", tmp_path, "--sample", "id-photo")
    assert done.status == 1 and [path.name for path in tmp_path.iterdir()] == ["huoji.toml"]


@pytest.mark.parametrize(
    "toml, settings, named",
    [
        ("[refunds]\nautomatic_limt = 5", {}, "refunds.automatic_limt: there is no such setting"),
        ("name = ", {}, "huoji.toml cannot be read"),
        ("", {"WECHAT_APP_ID": "wx1"}, "WECHAT_TOKEN"),
        ("", {"DATABASE_URL": "postgresql://u:hunter22@127.0.0.1:1/x"}, "cannot be opened"),
    ],
)
async def test_a_mistake_in_the_set_up_is_named_without_a_traceback(tmp_path, toml, settings, named):
    (tmp_path / "huoji.toml").write_text(toml)
    done = await huoji("--shop", tmp_path, "tickets", "list", **settings)
    assert done.status == 1 and named in done.err
    assert "Traceback" not in done.err and "hunter22" not in done.err


async def test_every_line_of_a_json_log_is_json(tmp_path):
    async with Deployment(tmp_path, HUOJI_LOG_JSON="true", HUOJI_ENCODER="off") as shop:
        served = await shop.serve()
        await until(lambda: "/console/setup/" in served.log)
        refused = await shop.run("serve", HUOJI_PORT=str(served.port))
        await served.stop()
    events = [json.loads(line)["event"] for line in served.log.splitlines()]
    assert any(f"{served.url}/console/setup/" in event for event in events)
    assert json.loads(refused.err.splitlines()[-1])["level"] == "error"
