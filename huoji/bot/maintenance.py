"""The doctor and backups for the console. Each runs on a loop of its own, since both block at times."""

import asyncio
import tempfile
from collections.abc import Collection, Coroutine
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, TypeVar

from huoji.bot.logs import hide_in_logs
from huoji.bot.sample_orders import shipped_orders
from huoji.bot.services import open_services
from huoji.config.directory import ShopDirectory
from huoji.ops.backup.saving import back_up
from huoji.ops.doctor import runner
from huoji.ops.doctor.findings import Finding
from huoji.runtime.factories.database import open_database

Result = TypeVar("Result")
TEST_SECONDS = 30
_THREAD = ThreadPoolExecutor(1, "maintenance")
"""One, since two scratch databases cannot be migrated at once."""


class BackgroundMaintenance:
    async def examine(
        self, directory: ShopDirectory, only: Collection[str] | None = None
    ) -> list[tuple[str, Finding]]:
        hide_in_logs(directory.settings.secrets())
        samples = {row["order_id"] for row in shipped_orders()}
        return await _run(
            runner.examine(directory, open_services, samples, TEST_SECONDS, only=only, in_server=True)
        )

    async def rehearse(self, directory: ShopDirectory) -> None:
        hide_in_logs(directory.settings.secrets())
        await _run(runner.rehearse(directory, open_services))

    async def backup(self, directory: ShopDirectory) -> IO[bytes]:
        return await _run(_backup(directory))


async def _run(work: Coroutine[Any, Any, Result]) -> Result:
    return await asyncio.get_running_loop().run_in_executor(_THREAD, asyncio.run, work)


async def _backup(directory: ShopDirectory) -> IO[bytes]:
    """The file has no name any more, so it is gone once it is closed."""
    with tempfile.TemporaryDirectory(dir=directory.data, ignore_cleanup_errors=True) as folder:
        async with open_database(directory) as database:
            await back_up(directory, database, path := Path(folder, "backup.zip"))
        return path.open("rb")  # noqa: ASYNC230
