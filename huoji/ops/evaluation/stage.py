"""Gives each dialogue the real core on a record of its own."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from huoji import clock
from huoji.agents.assistant import Assistant
from huoji.agents.memory import Memory
from huoji.bot.core import Core, open_core
from huoji.bot.home import Home
from huoji.bot.records import Records, open_database, open_records
from huoji.integrations.order_files.storing import import_orders
from huoji.knowledge_base.folder import Progress
from huoji.ops.evaluation.dialogues import Dialogue, OrderRows
from huoji.ops.evaluation.sandbox import open_sandbox, orders_of
from huoji.shop.options import RefundOptions


@dataclass(frozen=True)
class Stage:
    shared: Core
    """Its documents, classifier and models are slow to load, and no dialogue changes them."""
    stocked: Path
    """A data folder with the shop's orders."""
    bare: Path

    @asynccontextmanager
    async def fresh_core(self, dialogue: Dialogue) -> AsyncIterator[Core]:
        shared, home = self.shared, self.shared.home
        rules = RefundOptions.model_validate(dict(home.config.refunds) | dialogue.refund_rules)
        with TemporaryDirectory(dir=home.folder) as scratch:
            # Nothing is watched: the orders are in the record that is copied.
            importing = home.config.importing.model_copy(update={"folder": scratch})
            config = home.config.model_copy(update={"refunds": rules, "importing": importing})
            data = Path(scratch, "data")
            await asyncio.to_thread(
                shutil.copytree, self.stocked if dialogue.orders is None else self.bare, data
            )
            async with open_records(replace(home, data=data, config=config)) as records:
                await take_orders(records, dialogue.orders or ())
                memory = Memory(records.database, None, shared.models)
                kit = replace(
                    shared.assistant.kit, database=records.database, shop=records.shop, memory=memory
                )
                yield replace(shared, **vars(records), assistant=Assistant(kit))


@asynccontextmanager
async def open_stage(
    home: Home, knowledge: Path | None = None, progress: Progress | None = None
) -> AsyncIterator[Stage]:
    async with open_sandbox(home, knowledge) as sandbox:
        stocked, bare = sandbox.folder / "stocked", sandbox.folder / "bare"
        async with open_records(sandbox), open_database(replace(sandbox, data=bare)):
            pass  # the one takes in the watched folder, and the other makes the tables
        await asyncio.to_thread(shutil.copytree, sandbox.data, stocked)
        async with open_core(sandbox, progress) as core:
            yield Stage(core, stocked, bare)


async def take_orders(records: Records, rows: OrderRows) -> None:
    if rows:
        await import_orders(records.database, orders_of(rows, records.home.config), clock.now(), force=True)
