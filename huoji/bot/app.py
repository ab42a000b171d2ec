"""Builds everything that answers customers, whichever command runs it."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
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
from huoji.knowledge_base.encoders import Encoder
from huoji.knowledge_base.folder import Progress
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.runtime.document_charts import sync_document_charts
from huoji.runtime.factories.models import build_models, build_transcriber
from huoji.runtime.factories.own_tools import load_own_tools
from huoji.runtime.factories.search import log_sync, open_encoder, open_knowledge
from huoji.runtime.gateway import ChannelState
from huoji.runtime.media import Media
from huoji.runtime.worker import Worker
from huoji.staff.assistant.assistant import StaffAssistant
from huoji.store.turns import Relay

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class App(Services):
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
        log_sync(await self.knowledge.sync(progress), self._unreadable)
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
async def open_app(
    directory: ShopDirectory,
    progress: Progress | None = None,
    file: ConfigWatcher | None = None,
    shared_encoder: AbstractAsyncContextManager[Encoder | None] | None = None,
) -> AsyncIterator[App]:
    """A server passes the last two from one set of services to the next."""
    mask_traces()
    own_tools = load_own_tools(replace(directory, config=file.config) if file else directory)
    async with AsyncExitStack() as stack:
        services = await stack.enter_async_context(open_services(directory, file))
        directory, database = services.started_with, services.database
        config, settings = directory.config, directory.settings
        encoder = await stack.enter_async_context(shared_encoder or open_encoder(directory))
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
            await IntentClassifier.load(encoder, user_cache_path("huoji"), config.intents),
            Memory(database, services.redis, models),
            models,
            own_tools=own_tools,
        )
        media = Media(
            services.config.view(lambda each: int(each.max_attachment_mb * MEGABYTE)),
            transcriber.transcribe if transcriber else None,
        )
        app = App(
            **vars(services),
            knowledge=knowledge,
            models=models,
            assistant=Assistant(dependencies),
            media=media,
        )
        await app.sync_knowledge(progress)
        async with app.shop.product_sync.first_copy():
            yield app
