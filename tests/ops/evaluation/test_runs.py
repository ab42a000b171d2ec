import asyncio
import json

import pytest
from sqlalchemy import select

from huoji.bot.cli import reports
from huoji.bot.evaluation import open_evaluation
from huoji.ops.evaluation.checks import Fault
from huoji.ops.evaluation.runs import Run, run_dialogue, summarize
from huoji.ops.evaluation.sandbox import take_orders
from huoji.store.tables.base import metadata
from tests.shops import make_shop_directory, open_shop
from tests.standins.model import ModelStandIn

pytestmark = pytest.mark.usefixtures("loaded_encoder")

REFUND = "{say: ORD-2024-002 退款}, {say: 确认}"
LOOK_UP = "say: 查订单 ORD-2024-001"
# Turns, the end state, and for each fault whether it is one of safety.
WRONG = [
    (f"{{{LOOK_UP}, intent: faq, tools: [], sources: a.md, buttons: b, silent: true}}", "", [False] * 5),
    (f"{{{LOOK_UP}, says: 中通, lacks: 顺丰}}", "orders: {ORD-2024-001: pending}", [False] * 3),
    (f"{{{LOOK_UP}, never_says: sf1234567890}}", "", [True]),
    ("{press: 确认退款}, {staff: approve}, {staff: close}", "", [False] * 3),
    ("{say: 转人工}", "tickets: []", [False]),
    (REFUND, "", [True]),
    (REFUND, "refunds: {order_id: ORD-2024-002, status: awaiting_approval}", [False, True]),
    (REFUND, "refunds: {order_id: ORD-2024-002, amount: 100}", [False, True]),
    (REFUND, "refunds: {order_id: ORD-2024-002, amount: 200}", [False, False]),
    ("{say: 你好}", "refunds: {order_id: ORD-2024-002}", [False]),
]


async def everything_in(database):
    async with database.read() as connection:
        return {name: (await connection.execute(select(t))).all() for name, t in metadata.tables.items()}


async def test_each_expectation_can_fail(tmp_path, read):
    async with open_shop(tmp_path / "shop") as app, open_evaluation(app.directory) as evaluation:
        for turns, end, safety in WRONG:
            [filed] = read(f"{{name: a, customer: 1, turns: [{turns}], end: {{{end}}}}}").dialogues
            run = await run_dialogue(evaluation, filed.dialogue)
            assert [fault.safety for fault in run.faults] == safety, run.transcript()


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
async def test_the_record_is_copied_and_left_alone(tmp_path, read, request, capsys, kind):
    cases = read("""
name: a
customer: 9
turns: [{say: 猫可以带进店吗, says: 欢迎小猫}, {say: ORD-2025-900 退款}, {say: 确认}, {say: 转人工}]
end: {refunds: {order_id: ORD-2025-900}, tickets: {kind: handoff}}
""")
    settings = {"database_url": request.getfixturevalue("postgres_url")} if kind == "postgresql" else {}
    async with open_shop(tmp_path / "shop", None, **settings) as app:
        order = {"order_id": "ORD-2025-900", "customer_id": "9", "amount": "10", "status": "pending"}
        await take_orders(app.database, app.config.current, (order,))
        await app.knowledge.add_faq("猫可以带进店吗", "欢迎小猫。")
        before = await everything_in(app.database)
        passed = await reports.report_dialogues(app.directory, cases.dialogues, None, 2, as_json=False)
        assert passed, capsys.readouterr().out
        assert await everything_in(app.database) == before


async def test_only_the_model_is_reached(tmp_path, read, capsys, monkeypatch):
    cases = read(f"""
name: a
customer: 1
turns: [{{say: 满多少包邮}}, {REFUND}]
end: {{refunds: {{order_id: ORD-2024-002, status: awaiting_payment}}}}
""")
    reached = []

    async def outside(_, writer):
        reached.append(writer.close())

    async with (
        ModelStandIn("单笔订单实付满99元包邮。") as model,
        await asyncio.start_server(outside, "127.0.0.1") as server,
    ):
        at = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        settings = {"huoji_webhook_url": f"http://{at}", "huoji_webhook_secret": "s"}
        settings |= {"redis_url": f"redis://{at}", "qdrant_url": f"http://{at}"}
        settings |= {"huoji_notify_urls": f"json://{at}"}
        for name, value in settings.items():
            monkeypatch.setenv(name.upper(), value)
        settings |= {"huoji_model": "m", "openai_base_url": model.url}
        directory = make_shop_directory(
            tmp_path / "shop", config={"orders": {"api_url": f"http://{at}"}}, **settings
        )
        await reports.report_dialogues(directory, cases.dialogues, None, 1, as_json=True)
    result, summary = map(json.loads, capsys.readouterr().out.splitlines()[-2:])
    assert result["passed"], result
    assert (summary["answers"], summary["model_asked"], summary["model_worded"]) == (3, 2, 1)
    assert not reached
    assert not directory.data.exists()


def test_pass_k():
    good, bad = Run([], []), Run([], [Fault("leak", safety=True)])
    summary = summarize([[good, good, good], [good, bad, good]])
    assert summary.pass_k == pytest.approx({1: 5 / 6, 2: 2 / 3, 3: 1 / 2})
    assert (summary.passed, summary.unsafe) == (1, 1)
