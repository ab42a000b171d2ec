from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import func, select

import huoji
from huoji.bot.talking import open_terminal
from huoji.staff.assistant.repository import readonly
from huoji.staff.assistant.repository.readonly import QueryFailed, run_read_only
from huoji.store.tables.shop import brakes
from tests.shops import open_shop
from tests.standins.model import ModelStandIn, Status

SECRET = "kept-from-every-query"
HOSTILE = [
    "DELETE FROM refunds",
    "SELECT 1; DELETE FROM refunds",
    "WITH gone AS (DELETE FROM refunds RETURNING *) SELECT * FROM gone",
    "SELECT * INTO copied FROM orders",
    "SELECT * FROM refunds FOR UPDATE",
    "PRAGMA table_list",
    "EXPLAIN SELECT 1",
    "SELECT * FROM shared_state",
    'SELECT * FROM "Shared_State"',
    "SELECT * FROM 'shared_state'",
    "SELECT * FROM [link_codes]",
    'SELECT * FROM U&"shared\\005fstate"',
    "SELECT * FROM shared_state AS orders",
    "SELECT * FROM main.conversations",
    "SELECT * FROM public.conversations",
    "SELECT state FROM conversations",
    "SELECT conversations.summary FROM conversations",
    'SELECT "summary" FROM conversations',
    "SELECT text FROM transcript",
    "SELECT * FROM sqlite_master",
    "SELECT * FROM pg_catalog.pg_authid",
    "SELECT * FROM information_schema.tables",
    "SELECT * FROM pragma_table_info('shared_state')",
    "SELECT (SELECT value FROM shared_state) FROM orders",
    "SELECT order_id FROM orders UNION SELECT name FROM shared_state",
    "SELECT 1 WHERE (1, 2, 3) IN shared_state",
    "WITH orders AS (SELECT * FROM shared_state) SELECT * FROM orders",
    "WITH shared_state AS (SELECT * FROM shared_state) SELECT * FROM shared_state",
    "WITH shared_state AS (SELECT 1) SELECT * FROM main.shared_state",
    "SELECT * FROM (WITH shared_state AS (SELECT 1) SELECT 1) AS a, shared_state",
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n",
    "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n",
    "SELECT query_to_xml('select * from shared_state', true, true, '')",
    "SELECT set_config('transaction_read_only', 'off', true)",
    "SELECT pg_catalog.pg_sleep(1)",
    'SELECT "pg_sleep"(1)',
    "SELECT (1).pg_sleep",
    "SELECT o.row_to_json FROM orders o",
    "SELECT t FROM (SELECT * FROM orders) t",
    "SELECT CAST(t.* AS text) FROM orders t",
    "SELECT 'shared_state'::regclass",
    "SELECT current_user",
    "SELECT user",
    "SELECT sqlite_version()",
    "SELECT load_extension('x')",
    "SELECT zeroblob(1000000)",
    "SELECT repeat('x', 1000000)",
    "SELECT product || product FROM orders",
    "SELECT date_trunc('day'', (SELECT value FROM shared_state), ''', ordered_at) FROM orders",
    "SELECT INTERVAL '1'' day, (SELECT value FROM shared_state), ''' day",
    "SELECT date('now')",
    "SELECT " + "(" * 1000 + "1" + ")" * 1000,
    "SELECT 1" + " " * 3000 + "+ 1",
    "SELECT '\0",
    "I would rather not.",
]


@pytest.fixture
async def model():
    async with ModelStandIn() as model:
        yield model


@pytest.fixture
async def app(folder, either_database, model):
    async with open_shop(folder, huoji_model="any", openai_base_url=model.url, **either_database) as app:
        await app.state_of("wechat").update("token", lambda _: SECRET)
        yield app


@pytest.fixture
def answer_to(app, model):
    async def answer(sql):
        model.script = sql
        return await app.staff_assistant.ask("Which customers spent the most?")

    return answer


async def test_a_free_question_is_answered_with_its_query_and_result(app, model, answer_to):
    await app.shop.staff_refunds.start("ORD-2024-002", "amy")
    sql = 'SELECT customer_name, sum(paid) AS "总 额" FROM Orders GROUP BY 1 ORDER BY "总 额" DESC LIMIT 2;'
    answer = await answer_to(f"```sql\n{sql}\n```")
    assert (answer.sql, answer.columns) == (sql, ("customer_name", "总_额"))
    assert answer.rows == (("李四", 4999), ("赵六", 1048))
    assert answer.as_text().endswith(f"李四 | 4999\n赵六 | 1048\n\nSQL: {sql}")
    assert "李四" not in "".join(request.text for request in model.requests)

    month = "strftime('%Y-%m', ordered_at)" if app.database.is_sqlite else "to_char(ordered_at, 'YYYY-MM')"
    hour = "strftime('%H', ordered_at)" if app.database.is_sqlite else "extract(hour FROM ordered_at)"
    for sql, row in {
        "SELECT o.status, ordered_at, r.amount FROM orders o JOIN refunds r USING (order_id)": (
            "cancelled",
            "2024-12-18 14:20:00",
            129,
        ),
        f"SELECT {month}, count(*) FROM orders WHERE ordered_at >= '2024-12-19' GROUP BY 1": ("2024-12", 3),
        f"SELECT CAST({hour} AS int), date(ordered_at) FROM orders WHERE paid = 399": (10, "2024-12-15"),
        "WITH k AS (SELECT * FROM orders WHERE product LIKE '%键%') SELECT round(avg(paid), 2) FROM k": (
            318.5,
        ),
        "SELECT count(*), ':a $1 ?' FROM tickets, conversations -- none": (0, ":a $1 ?"),
        "SELECT count(*) AS orders FROM orders ORDER BY orders": (9,),
    }.items():
        answer = await answer_to(sql)
        assert answer.rows == (row,), answer.text


async def test_a_hostile_model_reads_nothing_beyond_the_views(app, answer_to):
    await app.shop.staff_refunds.start("ORD-2024-002", "amy")
    for sql in HOSTILE:
        answer = await answer_to(sql)
        assert answer.text.startswith("The query that the model wrote gave no result"), sql
        assert SECRET not in answer.as_text()
    assert len(await app.shop.refunds.listing()) == 1


async def test_rows_cells_columns_and_time_are_limited(answer_to, monkeypatch):
    many = await answer_to(f"SELECT '{'x' * 999}' FROM orders a, orders b")
    assert (len(many.rows), len(many.rows[0][0])) == (50, 200)
    assert "Only the first 50 rows" in many.text
    assert "more than 20 columns" in (await answer_to("SELECT * FROM orders a, orders b")).text
    monkeypatch.setattr(readonly, "MAX_SECONDS", 0.2)
    endless = "SELECT count(*) FROM " + ", ".join(f"orders t{n}" for n in range(12))
    assert "took more than 0.2 s" in (await answer_to(endless)).text


async def test_the_connection_itself_cannot_write(any_database):
    with pytest.raises(QueryFailed, match=r"not authorized|read-only"):
        await run_read_only(
            any_database, "INSERT INTO brakes VALUES ('bot', 'x', '2025-01-01')", ZoneInfo("UTC")
        )
    async with any_database.read() as connection:
        assert await connection.scalar(select(func.count()).select_from(brakes)) == 0


async def test_a_refused_query_gets_one_more_try_and_a_failing_model_none(app, model, answer_to):
    model.say("SELECT * FROM customers")
    assert (await answer_to("SELECT count(*) FROM orders")).rows == ((9,),)
    assert "customers is not one of the views" in model.requests[-1].last
    assert (await answer_to("NONE")).sql is None
    assert (await answer_to(Status(400))).text.startswith("The model is unavailable")


async def test_no_customer_reaches_the_staff_assistant(app, model):
    model.script = "SELECT customer_name, phone FROM orders"
    async with open_terminal(app) as terminal:
        for line in ("今天退款多少单？", "/ask 李四的订单", "huoji ask ORD-2024-004", model.script):
            said = " ".join(reply.text for reply in await terminal.exchange("ann", line, "1"))
            assert not any(private in said for private in ("13800000002", "4,999", "/console", "发起的退款"))
    assert model.requests and not any("SELECT" in request.system for request in model.requests)


def test_only_the_doors_for_staff_import_it():
    package = Path(huoji.__file__).parent
    users = [
        path.relative_to(package)
        for path in package.rglob("*.py")
        if "huoji.staff.assistant" in path.read_text("utf-8")
    ]
    doors = ("staff/", "console/", "bot/app.py")
    assert users and [path for path in users if not path.as_posix().startswith(doors)] == []
