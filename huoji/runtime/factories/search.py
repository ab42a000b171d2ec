"""Builds the knowledge base from the settings."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import structlog

from huoji.config.directory import ShopDirectory
from huoji.knowledge_base.encoders import Encoder, load_local_encoder
from huoji.knowledge_base.encoders.pending import PendingEncoder
from huoji.knowledge_base.encoders.remote import RemoteEncoder
from huoji.knowledge_base.folder import SyncReport
from huoji.knowledge_base.index import Index
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.knowledge_base.reranker import Reranker
from huoji.store.database import Database

log = structlog.get_logger()


@asynccontextmanager
async def open_encoder(directory: ShopDirectory, *, wait: bool = True) -> AsyncIterator[Encoder | None]:
    """Without `wait`, the local one is a `PendingEncoder`, which the caller prepares."""
    settings = directory.settings
    if settings.huoji_embedding_model and settings.huoji_embedding_base_url:
        remote = RemoteEncoder(
            settings.huoji_embedding_base_url,
            settings.huoji_embedding_model,
            settings.huoji_embedding_api_key,
        )
        try:
            yield remote
        finally:
            await remote.close()
    elif settings.huoji_encoder == "off":
        yield None
    elif wait:
        yield await load_local_encoder(settings.huoji_encoder)
    else:
        yield PendingEncoder(settings.huoji_encoder)


@asynccontextmanager
async def open_knowledge(
    directory: ShopDirectory, database: Database, encoder: Encoder | None
) -> AsyncIterator[KnowledgeBase]:
    """Not yet synced."""
    settings, reranker = directory.settings, None
    async with AsyncExitStack() as stack:
        index = _index(directory)
        stack.push_async_callback(index.close)
        if settings.huoji_rerank_model and settings.huoji_rerank_base_url:
            reranker = Reranker(
                settings.huoji_rerank_base_url, settings.huoji_rerank_model, settings.huoji_rerank_api_key
            )
            stack.push_async_callback(reranker.close)
        yield KnowledgeBase(
            database,
            directory.folder / "knowledge",
            index,
            encoder,
            options=directory.config.knowledge,
            zone=directory.config.time_zone,
            reranker=reranker,
        )


def _index(directory: ShopDirectory) -> Index:
    # Each client is slow to import, and only one is ever used.
    if directory.settings.qdrant_url:
        from huoji.knowledge_base.index.server import ServerIndex

        return ServerIndex.at(directory.settings.qdrant_url, directory.settings.qdrant_api_key)
    from huoji.knowledge_base.index.edge import EdgeIndex

    return EdgeIndex(directory.data / "index")


def log_sync(report: SyncReport, already_told: dict[str, str]) -> None:
    """Each unreadable file is named once for each reason."""
    if report.added or report.updated or report.removed:
        counts = {"added": len(report.added), "updated": len(report.updated), "removed": len(report.removed)}
        log.info("Documents changed", **counts)
    for name, reason in report.unreadable.items() - already_told.items():
        log.warning("A document was left out", file=name, reason=reason)
    already_told |= report.unreadable
