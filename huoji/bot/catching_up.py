"""What a server prepares after it has begun to listen, and goes on keeping current.

Messages are stored from the first moment. They are answered once the classifier and search work by words,
and by meaning too as the encoder, the documents' vectors and the second classifier arrive.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import structlog

from huoji.bot.app import App
from huoji.bot.waiting import first_of
from huoji.knowledge_base.encoders import Encoder
from huoji.knowledge_base.encoders.pending import PendingEncoder
from huoji.knowledge_base.standard.recogniser import recogniser
from huoji.runtime.periodic_tasks import attempt

PATIENCE_SECONDS = 3
"""How long answering waits for something that is ready sooner unless it has to be made."""
FIRST_READING_SECONDS = 60
"""How long it waits for a new shop's short documents, since half of them would give wrong answers."""
WATCH_SECONDS, RETRY_SECONDS = 3, 30

log = structlog.get_logger()


class CatchUp:
    def __init__(self, app: App) -> None:
        self._app = app
        self._step = app.background_work.step
        self._had_passages = False
        self._encoder_is_here = asyncio.Event()
        self._is_read = asyncio.Event()
        self._is_embedded = asyncio.Event()
        self._is_learned = asyncio.Event()
        self.can_answer = asyncio.Event()

    async def run(self) -> None:
        """Until cancelled."""
        app = self._app
        async with asyncio.TaskGroup() as tasks:
            learning = tasks.create_task(self._learn_by_words())
            loading = tasks.create_task(self._load_passages())
            tasks.create_task(self._keep_reading(after=loading))
            tasks.create_task(self._use_encoder(after=(learning, loading)))
            quick_part = tasks.create_task(_patiently(self._is_learned))
            async with app.shop.product_sync.first_copy():
                await asyncio.wait([learning, loading, quick_part])
                await self._wait_for_documents()
                await attempt(app.knowledge.refresh)
                self.can_answer.set()
                log.info("Answering customers")
                for each in (self._is_read, self._is_embedded, self._is_learned):
                    await each.wait()
                log.info("Caught up", passages=app.knowledge.health.passages)
                await asyncio.Future()  # Leaving would cancel a first copy that is still running.

    async def _learn_by_words(self) -> None:
        with self._step("intents"):
            await self._app.assistant.dependencies.classifier.learn(None)

    async def _load_passages(self) -> None:
        """Those that the database has. With the encoder here first, they are indexed only once."""
        await asyncio.gather(asyncio.to_thread(recogniser), _patiently(self._encoder_is_here))
        await _until_done(self._app.knowledge.refresh, WATCH_SECONDS)
        self._had_passages = bool(self._app.knowledge.health.passages)

    async def _wait_for_documents(self) -> None:
        seconds = PATIENCE_SECONDS if self._had_passages else FIRST_READING_SECONDS
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await first_of(self._is_read, self._app.knowledge.reached_large_files)

    async def _keep_reading(self, after: Awaitable[None]) -> None:
        await after
        while True:
            with self._step("documents") as progress:
                await attempt(lambda: self._app.read_documents(progress), "read_documents")
            self._is_read.set()
            await asyncio.sleep(WATCH_SECONDS)

    async def _use_encoder(self, after: tuple[asyncio.Task[None], ...]) -> None:
        encoder = self._app.encoder
        if isinstance(encoder, PendingEncoder):
            await encoder.arrived.wait()
        self._encoder_is_here.set()
        if encoder is None:
            self._is_embedded.set()
            self._is_learned.set()
            return
        await asyncio.wait(after)
        await asyncio.gather(self._learn_by_meaning(encoder), self._keep_embedding())

    async def _learn_by_meaning(self, encoder: Encoder) -> None:
        async def learn_intents() -> None:
            with self._step("examples") as progress:
                await self._app.assistant.dependencies.classifier.learn(encoder, progress)

        await _until_done(learn_intents, RETRY_SECONDS)
        self._is_learned.set()

    async def _keep_embedding(self) -> None:
        knowledge = self._app.knowledge

        async def embed_passages() -> None:
            with self._step("passages") as progress:
                await knowledge.embed_missing(progress)

        while True:
            was_read = self._is_read.is_set()
            await _until_done(embed_passages, RETRY_SECONDS)
            if was_read and not knowledge.health.unembedded:
                self._is_embedded.set()
            await asyncio.sleep(1)


async def _patiently(event: asyncio.Event) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), PATIENCE_SECONDS)


async def _until_done(task: Callable[[], Awaitable[object]], pause: float) -> None:
    while not await attempt(task):  # noqa: ASYNC110
        await asyncio.sleep(pause)
