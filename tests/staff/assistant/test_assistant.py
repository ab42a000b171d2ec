import subprocess
import sys
from datetime import UTC, datetime

from aiohttp import web
from aiohttp.test_utils import TestServer
from sqlalchemy import select, update

from huoji import clock
from huoji.adapters.terminal import TerminalChannel
from huoji.bot.talking import open_terminal
from huoji.staff.assistant.repository.orders import orders
from huoji.store.tables.orders import order_versions
from huoji.store.tables.shop import refunds
from tests.processes import huoji
from tests.shops import open_shop


async def ask(app, question):
    return await app.staff_assistant.ask(question)


async def change(app, table, where, **values):
    async with app.database.write() as connection:
        await connection.execute(update(table).where(table.c.order_id == where).values(values))


async def test_orders_refunds_and_tickets_are_found_by_their_numbers(app):
    refund = await app.shop.staff_refunds.start("ORD-2024-002", "amy")
    async with open_terminal(app) as terminal:
        await terminal.exchange("ann", "转人工")
    ticket = await app.shop.tickets.open_handoff(f"{TerminalChannel.name}:ann")

    order = await ask(app, "给我ｏｒｄ-2024-002的退款链接")
    assert "状态：已取消" in order.text
    assert f"{refund.reference} ¥129 待打款" in order.text
    assert [link.url for link in order.links] == [
        f"{app.directory.settings.public_url}/console/orders/ORD-2024-002"
    ]
    assert "Status: awaiting payment" in (await ask(app, f"what about {refund.reference.lower()}")).text
    assert f"工单：{ticket.reference} 转人工" in (await ask(app, ticket.reference)).text
    both = (await ask(app, "ORD-2024-004 和 ORD-2024-999")).text
    assert "¥4,999" in both
    assert "没有找到订单 ORD-2024-999" in both


async def test_an_order_number_is_quoted_in_its_link(app):
    await change(app, order_versions, "ORD-2024-001", order_id="#A/1?x", order_key="A/1?X")
    assert (await ask(app, "#A/1?x")).links[0].url.endswith("/console/orders/%23A%2F1%3Fx")


async def test_a_customer_is_found_by_any_of_their_details(folder, either_database):
    async with open_shop(folder, **either_database) as app:
        for question in (
            "李四",
            "查一下李四的订单",
            "customer 2",
            "13800000002",
            "orders of LiSi@example.com",
        ):
            assert [row[0] for row in (await ask(app, question)).rows] == ["ORD-2024-004"], question
        assert (await ask(app, "sf1234567890")).rows[0][0] == "ORD-2024-001"
        await change(app, order_versions, "ORD-2024-001", tracking_number="YT000111222; SF1234567890")
        for question in ("YT000111222", "SF1234567890是哪个订单", "where is the parcel sf1234567890 now?"):
            assert (await ask(app, question)).rows[0][0] == "ORD-2024-001", question
        assert (await ask(app, "13800000002 的订单到哪了")).rows[0][0] == "ORD-2024-004"
        for question in ("%", "SF123456789"):
            assert not (await ask(app, question)).rows


async def test_figures_follow_the_shops_day_and_keep_currencies_apart(folder, either_database, monkeypatch):
    async with open_shop(folder, **either_database) as app:
        for number, minute in (("002", 59), ("005", 60), ("008", 61), ("009", 62)):
            refund = await app.shop.staff_refunds.start(f"ORD-2024-{number}", "amy")
            made = datetime(2025, 3, 4, 15 + minute // 60, minute % 60, tzinfo=UTC)
            await change(app, refunds, refund.order_id, created_at=made)
        await app.shop.staff_refunds.decline(refund.reference, "amy")
        await change(app, refunds, "ORD-2024-008", currency="USD")
        monkeypatch.setattr(clock, "now", lambda: datetime(2025, 3, 4, 17, tzinfo=UTC))

        today = await ask(app, "今天退款多少单？")
        assert today.text.startswith("2025-03-05（Asia/Shanghai）发起的退款：2 单，共 ¥159 + $899\n")
        assert ("已拒绝", 1, "¥238") in today.rows
        assert (await ask(app, "How many refunds yesterday?")).text.endswith(": 1, totalling ¥129")
        assert "2 单，共 ¥5,237" in (await ask(app, "有多少待发货订单")).text
        assert (await ask(app, "今天超过200元的退款有几单")).text.startswith("我没看懂“超过200元”")


async def test_conversations_and_tickets_are_counted(folder, either_database):
    async with open_shop(folder, **either_database) as app:
        async with open_terminal(app) as terminal:
            for user, line in (("ann", "你好"), ("ann", "转人工"), ("bob", "你好")):
                await terminal.exchange(user, line)
        assert (await ask(app, "最近2天会话数")).rows == (("terminal", 2),)
        assert (await ask(app, "how many open tickets")).rows == (("waiting", 1),)
        assert (await ask(app, "有多少投诉")).text.endswith("0 个")


async def test_the_ledger_lies_over_orders_in_sql_as_it_does_in_code(folder, either_database):
    async with open_shop(folder, **either_database) as app:
        desk = app.shop.staff_refunds
        await desk.mark_stopped((await desk.start("ORD-2024-001", "amy")).reference, "amy")
        await desk.mark_paid((await desk.start("ORD-2024-002", "amy")).reference, "amy")
        await desk.start("ORD-2024-003", "amy", amount=100)
        await desk.decline((await desk.start("ORD-2024-004", "amy")).reference, "amy")
        async with app.database.read() as connection:
            rows = (await connection.execute(select(orders).order_by(orders.c.order_id))).all()
        assert [row.status for row in rows[:4]] == ["cancelled", "refunded", "delivered", "pending"]
        assert [row.status for row in rows] == [
            (await app.shop.orders.get(row.order_id)).status for row in rows
        ]


async def test_documents_are_searched_and_internal_ones_are_marked(app):
    assert "（内部文档，请勿转给顾客）" in (await ask(app, "投诉处理流程")).text
    days = await ask(app, "退款多少天到账")
    assert "returns.md" in days.text
    assert not days.rows
    assert "shipping.md" in (await ask(app, "今天下单什么时候发货")).text


async def test_a_count_that_is_not_understood_is_not_answered_with_a_policy(app):
    assert (await ask(app, "双十一退款多少单")).text.startswith("我没看懂“双十一”")
    refused = await ask(app, "how many orders are not delivered")
    assert "“not”" in refused.text and not refused.rows and not any(map(str.isdigit, refused.text))


async def test_a_customers_name_narrows_a_count(folder, either_database):
    async with open_shop(folder, **either_database) as app:
        refund = await app.shop.staff_refunds.start("ORD-2024-002", "amy")
        await app.shop.staff_refunds.start("ORD-2024-004", "amy")
        await change(app, order_versions, "ORD-2024-004", customer_name="Will Do")
        theirs = await ask(app, "张三的退款")
        assert theirs.text == "张三：至今发起的退款：1 单，共 ¥129"
        assert [link.label for link in theirs.links] == [refund.reference]
        for question in ("How many refunds does Will Do have?", "Will's refunds to pay"):
            assert (await ask(app, question)).text.endswith(": 1, totalling ¥4,999"), question
        assert "3 单" in (await ask(app, "张三一共有几单")).text
        assert [row[0] for row in (await ask(app, "will")).rows] == ["ORD-2024-004"]
        assert not (await ask(app, "张三丰有多少退款")).rows


async def test_odd_questions_get_an_answer(app):
    assert "可以这样问" in (await ask(app, " \0")).text
    assert "500" in (await ask(app, "退" * 501)).text
    assert (await ask(app, "\ud800{0}'")).sql is None


async def test_the_command_prints_the_answer(app):
    finished = await huoji("ask", "how", "many", "orders", "--shop", str(app.directory.folder))
    assert "Orders placed to date: 9, totalling ¥7,358" in finished.out


def test_sqlglot_is_loaded_only_for_a_model():
    code = "import sys, huoji.staff.assistant.assistant; sys.exit('sqlglot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


async def test_orders_in_the_shops_own_system_are_not_counted_and_may_be_out_of_reach(folder):
    @web.middleware
    async def unavailable(request, handler):
        raise web.HTTPServiceUnavailable

    async with (
        TestServer(web.Application(middlewares=[unavailable])) as system,
        open_shop(folder, config={"orders": {"api_url": str(system.make_url("/"))}}) as app,
    ):
        assert "不能统计" in (await ask(app, "今天有多少订单")).text
        assert "连不上" in (await ask(app, "ORD-2024-001")).text
        assert "0 单" in (await ask(app, "今天退款多少单")).text
        assert "连不上" not in (await ask(app, "投诉的处理流程是什么")).text
