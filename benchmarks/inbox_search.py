"""Times the inbox's search: python -m benchmarks.inbox_search [MESSAGES] [an empty DATABASE_URL]"""

import asyncio
import random
import sys
import tempfile
import time
from datetime import UTC
from importlib.resources import files
from pathlib import Path
from statistics import median

from sqlalchemy import insert, text

from benchmarks.import_orders import export
from huoji import clock
from huoji.console.repository.inbox import InboxRepository
from huoji.console.search import search_inbox
from huoji.integrations.order_files.options import ImportOptions
from huoji.integrations.order_files.reading import read_orders
from huoji.integrations.order_files.storing import import_orders
from huoji.shop.shop import Shop
from huoji.store.database import Database
from huoji.store.message_search import MessageSearch
from huoji.store.migrations import migrate
from huoji.store.tables.messaging import conversations, transcript

LINES_A_CHAT, MESSAGES_AN_ORDER, BATCH, RUNS = 20, 50, 5000, 5
QUERIES = {
    "a rare word, in the oldest line": "蓝鲸",
    "a common word": "退款",
    "one character": "的",
    "two English words": "wrong address",
    "an order number": "A-1234",
    "a phone number": "138 0000 0123",
    "a name": "Chen 777",
    "nothing": "zqxjk",
}


def sentences() -> list[str]:
    """The classifier's examples, which are what customers write, in both languages."""
    folder = Path(str(files("huoji.agents.understanding.intents"))) / "examples"
    return [line for path in sorted(folder.rglob("*.txt")) for line in path.read_text("utf-8").splitlines()]


async def fill(database: Database, count: int) -> None:
    said, pick, now = sentences(), random.Random(0).choice, clock.now()
    chats = (
        {"key": f"web:{n}", "channel": "web", "sender": f"{n:032x}", "sender_name": f"Chen {n}"}
        | {"customer_id": f"c{n}", "state": {"words": "x" * 400}, "created_at": now, "updated_at": now}
        for n in range(count // LINES_A_CHAT)
    )
    lines = (
        {"conversation": f"web:{n // LINES_A_CHAT}", "role": "bot" if n % 2 else "customer"}
        | {"text": pick(said) if n else "盒子上有蓝鲸", "created_at": now}
        for n in range(count)
    )
    for table, rows in ((conversations, chats), (transcript, lines)):
        while batch := [row for _, row in zip(range(BATCH), rows, strict=False)]:
            async with database.write() as connection:
                await connection.execute(insert(table), batch)
    data = export(count // MESSAGES_AN_ORDER)
    await import_orders(database, read_orders("o.csv", data, ImportOptions(), currency="CNY", zone=UTC), now)


async def analyse(database: Database) -> None:
    """As autovacuum would have, had the rows come over months."""
    if not database.is_sqlite:
        async with database.read() as connection:
            await connection.execute(text("ANALYZE"))


async def measure(database: Database, count: int) -> None:
    await migrate(database)
    await fill(database, count)
    await analyse(database)
    began = time.monotonic()
    await MessageSearch(database).index_new_lines()
    print(f"{count:,} messages indexed in {time.monotonic() - began:.0f} s", flush=True)
    await analyse(database)
    await time_searches(database)
    await database.close()


async def time_searches(database: Database) -> None:
    """The CPU time is this process's, and so leaves out PostgreSQL's own."""
    inbox, book = InboxRepository(database), Shop(database, currency="CNY", timezone=UTC).orders
    for name, query in QUERIES.items():
        waited, used = [], []
        for _ in range(RUNS):
            began, began_using = time.monotonic(), time.process_time()
            found = await search_inbox(inbox, book, query, 50, 0)
            waited.append(1000 * (time.monotonic() - began))
            used.append(1000 * (time.process_time() - began_using))
        print(f"{name}: {median(waited):.0f} ms, {median(used):.0f} ms of CPU, {len(found.entries)} rows")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        chosen = Database(sys.argv[2]) if sys.argv[2:] else Database.in_file(Path(folder) / "huoji.db")
        asyncio.run(measure(chosen, int(sys.argv[1]) if sys.argv[1:] else 1_000_000))
