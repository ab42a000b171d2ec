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
from huoji.bot.app import App, open_app
from huoji.bot.services import Services, open_database, open_services
from huoji.bot.shop_directory import ShopDirectory
from huoji.integrations.order_files.storing import import_orders
from huoji.knowledge_base.folder import Progress
from huoji.ops.evaluation.dialogues import Dialogue, OrderRows
from huoji.ops.evaluation.sandbox import open_sandbox, orders_of
from huoji.shop.options import RefundOptions


@dataclass(frozen=True)
class Evaluation:
    shared: App
    """Its documents, classifier and models are slow to load, and no dialogue changes them."""
    stocked: Path
    """A data folder with the shop's orders."""
    bare: Path

    @asynccontextmanager
    async def fresh_bot(self, dialogue: Dialogue) -> AsyncIterator[App]:
        shared, directory = self.shared, self.shared.directory
        rules = RefundOptions.model_validate(dict(directory.config.refunds) | dialogue.refund_rules)
        with TemporaryDirectory(dir=directory.folder) as scratch:
            # Nothing is watched: the orders are in the record that is copied.
            importing = directory.config.importing.model_copy(update={"folder": scratch})
            config = directory.config.model_copy(update={"refunds": rules, "importing": importing})
            data = Path(scratch, "data")
            await asyncio.to_thread(
                shutil.copytree, self.stocked if dialogue.orders is None else self.bare, data
            )
            async with open_services(replace(directory, data=data, config=config)) as services:
                await take_orders(services, dialogue.orders or ())
                memory = Memory(services.database, None, shared.models)
                kit = replace(
                    shared.assistant.kit, database=services.database, shop=services.shop, memory=memory
                )
                yield replace(shared, **vars(services), assistant=Assistant(kit))


@asynccontextmanager
async def open_evaluation(
    directory: ShopDirectory, knowledge: Path | None = None, progress: Progress | None = None
) -> AsyncIterator[Evaluation]:
    async with open_sandbox(directory, knowledge) as sandbox:
        stocked, bare = sandbox.folder / "stocked", sandbox.folder / "bare"
        async with open_services(sandbox), open_database(replace(sandbox, data=bare)):
            pass  # the one takes in the watched folder, and the other makes the tables
        await asyncio.to_thread(shutil.copytree, sandbox.data, stocked)
        async with open_app(sandbox, progress) as app:
            yield Evaluation(app, stocked, bare)


async def take_orders(services: Services, rows: OrderRows) -> None:
    if rows:
        await import_orders(
            services.database, orders_of(rows, services.directory.config), clock.now(), force=True
        )
