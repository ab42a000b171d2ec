"""Builds everything that answers customers, whichever command runs it."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace

from platformdirs import user_cache_path

from huoji import clock
from huoji.adapters.ports import Channel, SharedState
from huoji.agents.assistant import Assistant
from huoji.agents.dependencies import Dependencies, Persona
from huoji.agents.memory import Memory
from huoji.agents.models import Models
from huoji.agents.models.tracing import mask_traces
from huoji.agents.understanding.intents.classifier import IntentClassifier
from huoji.bot.services import Services, open_services
from huoji.config.directory import ShopDirectory
from huoji.config.reloading import ConfigWatcher
from huoji.config.shop import ShopConfig
from huoji.files.content import MEGABYTE
from huoji.knowledge_base.encoders import Encoder
from huoji.knowledge_base.folder import SyncReport
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.knowledge_base.progress import Progress
from huoji.runtime.background_work import BackgroundWork
from huoji.runtime.document_charts import sync_document_charts
from huoji.runtime.factories.models import build_models, build_transcriber
from huoji.runtime.factories.own_tools import load_own_tools
from huoji.runtime.factories.search import log_sync, open_encoder, open_knowledge
from huoji.runtime.gateway import ChannelState
from huoji.runtime.media import Media
from huoji.runtime.worker import Worker
from huoji.staff.assistant.assistant import StaffAssistant
from huoji.store.turns import Relay


@dataclass(frozen=True)
class App(Services):
    encoder: Encoder | None
    background_work: BackgroundWork
    knowledge: KnowledgeBase
    models: Models | None
    assistant: Assistant
    media: Media
    _unreadable: dict[str, str] = field(default_factory=dict)

    @property
    def staff_assistant(self) -> StaffAssistant:
        return StaffAssistant(
            self.config, self.database, self.shop, self.knowledge, self.models, self.settings.public_url
        )

    def worker(self, channels: Mapping[str, Channel], relay: Relay, *, limit_floods: bool) -> Worker:
        rate_limiter = self.rate_limiter if limit_floods else None
        return Worker(self.database, self.signals, channels, self.assistant, self.media, rate_limiter, relay)

    def state_of(self, channel: str) -> SharedState:
        """For a channel that is built outside a plug-in."""
        return ChannelState(self.database, self.rate_limiter, channel)

    async def sync_knowledge(self, progress: Progress | None = None) -> None:
        """Reads the documents and embeds them."""
        await self._after_sync(await self.knowledge.sync(progress))

    async def read_documents(self, progress: Progress) -> None:
        """Leaves the embedding of long ones for later."""
        await self._after_sync(await self.knowledge.read_folder(progress))

    async def _after_sync(self, report: SyncReport) -> None:
        log_sync(report, self._unreadable)
        today = clock.now().astimezone(self.shop.timezone).date()
        await sync_document_charts(self.knowledge, self.shop.products, today)


def _persona(config: ShopConfig) -> Persona:
    return Persona(
        config.name,
        config.assistant,
        config.persona,
        config.language,
        config.blocked_words,
        config.max_attachment_mb,
        config.welcomes,
    )


@asynccontextmanager
async def open_app(directory: ShopDirectory, progress: Progress | None = None) -> AsyncIterator[App]:
    """Fully prepared, so that a command's results can be repeated."""
    async with open_encoder(directory) as encoder, assemble_app(directory, encoder, BackgroundWork()) as app:
        await app.assistant.dependencies.classifier.learn_all(encoder)
        await app.sync_knowledge(progress)
        async with app.shop.product_sync.first_copy():
            yield app


@asynccontextmanager
async def assemble_app(
    directory: ShopDirectory,
    encoder: Encoder | None,
    background_work: BackgroundWork,
    file: ConfigWatcher | None = None,
) -> AsyncIterator[App]:
    """Quick, since no document is read and nothing is learned yet: a server leaves that to `CatchUp`."""
    mask_traces()
    own_tools = load_own_tools(replace(directory, config=file.config) if file else directory)
    async with AsyncExitStack() as stack:
        services = await stack.enter_async_context(open_services(directory, file))
        directory, database = services.started_with, services.database
        config, settings = directory.config, directory.settings
        knowledge = await stack.enter_async_context(open_knowledge(directory, database, encoder))
        if models := build_models(directory, database):
            stack.push_async_callback(models.close)
            await models.flush()
        if transcriber := build_transcriber(settings):
            stack.push_async_callback(transcriber.close)
        dependencies = Dependencies(
            services.config.view(_persona),
            services.config.view(lambda config: config.complaints),
            database,
            services.shop,
            knowledge,
            IntentClassifier(user_cache_path("huoji"), config.intents),
            Memory(database, services.redis, models),
            models,
            own_tools=own_tools,
        )
        media = Media(
            services.config.view(lambda each: int(each.max_attachment_mb * MEGABYTE)),
            transcriber.transcribe if transcriber else None,
        )
        yield App(
            **vars(services),
            encoder=encoder,
            background_work=background_work,
            knowledge=knowledge,
            models=models,
            assistant=Assistant(dependencies),
            media=media,
        )
