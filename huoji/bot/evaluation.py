"""Builds the bot for `huoji eval`, with a database of its own for each dialogue."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from huoji import clock
from huoji.agents.assistant import Assistant
from huoji.agents.memory import HISTORY, Memory
from huoji.bot.app import App, open_app
from huoji.bot.services import open_services
from huoji.config.directory import ShopDirectory
from huoji.knowledge_base.progress import Progress
from huoji.ops.evaluation.dialogues import Dialogue
from huoji.ops.evaluation.player import BotUnderTest, RecordingChannel
from huoji.ops.evaluation.sandbox import open_sandbox, take_orders
from huoji.runtime.document_charts import sync_document_charts
from huoji.runtime.events import EventHandler
from huoji.runtime.factories.database import open_database
from huoji.runtime.sender import OutboxHandler, Sender
from huoji.shop import events
from huoji.shop.options import RefundOptions


@dataclass(frozen=True)
class Evaluation:
    shared: App
    """Its documents, classifier and models are slow to load, and no dialogue changes them."""
    stocked: Path
    """A data folder with the shop's orders."""
    bare: Path

    @asynccontextmanager
    async def fresh_bot(self, dialogue: Dialogue) -> AsyncIterator[BotUnderTest]:
        shared, directory = self.shared, self.shared.directory
        rules = RefundOptions.model_validate(dict(directory.config.refunds) | dialogue.refund_rules)
        with TemporaryDirectory(dir=directory.folder) as scratch:
            # Nothing is watched: the orders are in the database that is copied.
            importing = directory.config.importing.model_copy(update={"folder": scratch})
            config = directory.config.model_copy(update={"refunds": rules, "importing": importing})
            data = Path(scratch, "data")
            await asyncio.to_thread(
                shutil.copytree, self.stocked if dialogue.orders is None else self.bare, data
            )
            async with open_services(replace(directory, data=data, config=config)) as services:
                await take_orders(services.database, config, dialogue.orders or ())
                memory = Memory(services.database, None, shared.models)
                dependencies = replace(
                    shared.assistant.dependencies,
                    database=services.database,
                    shop=services.shop,
                    memory=memory,
                )
                yield _under_test(replace(shared, **vars(services), assistant=Assistant(dependencies)))


def _under_test(app: App) -> BotUnderTest:
    channel = RecordingChannel()
    channels = {channel.name: channel}
    outbox_handlers: dict[str, OutboxHandler] = {
        events.DESTINATION: EventHandler(app.config, app.database, app.shop, app.staff_replies, _tell_nobody),
        HISTORY: app.assistant.dependencies.memory.clear_history,
    }
    return BotUnderTest(
        config=app.config.current,
        database=app.database,
        shop=app.shop,
        staff_replies=app.staff_replies,
        gateway=app.gateway,
        channel=channel,
        worker=app.worker(channels, _tell_nobody, limit_floods=False),
        sender=Sender(app.database, app.signals, channels, outbox_handlers),
    )


async def _tell_nobody(*_: object) -> None:
    """In place of the shop's real staff."""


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
            async with open_services(replace(sandbox, data=stocked)) as services:
                today = clock.now().astimezone(app.shop.timezone).date()
                await sync_document_charts(app.knowledge, services.shop.products, today)
            yield Evaluation(app, stocked, bare)
