"""Copies the size charts in the shop's documents into the catalogue."""

import asyncio
from datetime import date
from pathlib import PurePosixPath

import structlog

from huoji.files import UnreadableFile
from huoji.files.tables import TABLE_SUFFIXES, read_shown_sheets
from huoji.integrations.product_files.reading import sheet_charts
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.knowledge_base.readers import read_document
from huoji.shop.products.service import Products
from huoji.shop.products.sizes.chart import SizeChart
from huoji.shop.products.sizes.tables import charts_in, charts_in_text

_PREFIX = "knowledge/"

log = structlog.get_logger()


async def sync_document_charts(knowledge: KnowledgeBase, products: Products, today: date) -> None:
    """Reads each edition of a document once. What is for staff alone, or out of date, gives no chart."""
    current = {
        f"{_PREFIX}{document.name}@{document.edition}": document.name
        for document in await knowledge.documents()
        if not (document.internal or document.problem) and document.source.applies_on(today)
    }
    known = {source for source in await products.chart_sources() if source.startswith(_PREFIX)}
    changes: dict[str, tuple[SizeChart, ...] | None] = dict.fromkeys(known - current.keys())
    for source in current.keys() - known:
        data = await knowledge.document_bytes(current[source])
        changes[source] = await asyncio.to_thread(document_charts, current[source], data) if data else ()
    if changes:
        await products.save_charts(changes)


def document_charts(name: str, data: bytes) -> tuple[SizeChart, ...]:
    try:
        return _charts(name, data)
    except UnreadableFile:
        return ()  # The knowledge base reports it.
    except Exception as failure:
        log.warning("A document's size charts were left out", file=name, error=type(failure).__name__)
        return ()


def _charts(name: str, data: bytes) -> tuple[SizeChart, ...]:
    path = PurePosixPath(name)
    if path.suffix.lower() in TABLE_SUFFIXES:
        return sheet_charts(path.stem, read_shown_sheets(data, lambda header: False))
    document = read_document(name, data)
    prose = "\n".join(passage.text for passage in document.passages)
    tabled = [
        chart
        for table in document.tables
        for chart in charts_in([table.header, *table.rows], " ".join(table.headings) or document.title, prose)
    ]
    written = (
        chart
        for passage in document.passages
        for chart in charts_in_text(passage.text, " ".join(passage.headings) or document.title)
    )
    return tuple(tabled or written)
