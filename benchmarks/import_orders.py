"""Times an order import, and what it costs other writers: python -m benchmarks.import_orders [ORDERS]"""

import asyncio
import multiprocessing
import sqlite3
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.integrations.order_files.options import ImportOptions
from huoji.integrations.order_files.reading import read_orders
from huoji.integrations.order_files.storing import import_orders
from huoji.store.database import Database
from huoji.store.migrations import migrate

HEADER = (
    "order_id,customer_id,customer_name,phone,email,product,quantity,amount,currency,status,"
    "ordered_at,courier,tracking_number\n"
)


class TimedDatabase(Database):
    longest_write = 0.0

    @asynccontextmanager
    async def write(self) -> AsyncIterator[AsyncConnection]:
        async with super().write() as connection:
            began = time.monotonic()
            yield connection
        self.longest_write = max(self.longest_write, time.monotonic() - began)


def export(count: int) -> bytes:
    rows = (
        f"A-{n * 7919 % count},c{n % 30_000},王小明,138{n % 30_000:08},c{n % 30_000}@example.com,保温杯,1,"
        f"{n % 900}.50,CNY,shipped,2026-11-{n % 28 + 1:02} 10:15:00,圆通,YT{n:013}\n"
        for n in range(count)
    )
    return (HEADER + "".join(rows)).encode()


def ask_for_the_lock(path: Path, longest_wait: "Synchronized[float]") -> None:
    """As a running bot does, from a process of its own."""
    connection = sqlite3.connect(path, timeout=30, isolation_level=None)
    while True:
        began = time.monotonic()
        connection.execute("BEGIN IMMEDIATE")
        longest_wait.value = max(longest_wait.value, time.monotonic() - began)
        connection.execute("COMMIT")
        time.sleep(0.02)


async def measure(path: Path, count: int) -> None:
    database = TimedDatabase.in_file(path)
    await migrate(database)
    processes = multiprocessing.get_context("spawn")
    longest_wait = processes.Value("d", 0.0, lock=False)
    rival = processes.Process(target=ask_for_the_lock, args=(path, longest_wait), daemon=True)
    rival.start()
    data = export(count)
    for run in ("first import", "the same again"):
        database.longest_write = longest_wait.value = 0.0
        began = time.monotonic()
        orders = read_orders("orders.csv", data, ImportOptions(), currency="CNY", zone=UTC)
        read = time.monotonic()
        counts = await import_orders(database, orders, clock.now())
        print(
            f"{run}: read {read - began:.1f} s, stored {time.monotonic() - read:.1f} s, "
            f"longest lock {database.longest_write * 1000:.0f} ms, "
            f"longest wait of another process {longest_wait.value * 1000:.0f} ms, {counts}"
        )
    rival.terminate()
    await database.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(Path(folder) / "huoji.db", int(sys.argv[1]) if sys.argv[1:] else 100_000))
