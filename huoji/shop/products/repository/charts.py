"""Stored size charts, by the file that they came from."""

from collections.abc import Iterable, Mapping, Sequence

from pydantic import TypeAdapter
from sqlalchemy import delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.products.sizes.chart import SizeChart
from huoji.store.tables.products import size_charts

_CHARTS = TypeAdapter(tuple[SizeChart, ...])


async def documents(connection: AsyncConnection) -> list[tuple[str, str]]:
    rows = await connection.execute(select(size_charts).order_by(size_charts.c.source))
    return [(row.source, row.document) for row in rows]


def parse(stored: Iterable[tuple[str, str]]) -> dict[str, tuple[SizeChart, ...]]:
    return {source: _CHARTS.validate_json(document) for source, document in stored}


async def save(connection: AsyncConnection, charts: Mapping[str, Sequence[SizeChart] | None]) -> None:
    """Replaces each of these sources' charts. None forgets the source."""
    await connection.execute(delete(size_charts).where(size_charts.c.source.in_(charts)))
    for source, each in charts.items():
        if each is not None:
            document = _CHARTS.dump_json(tuple(each)).decode()
            await connection.execute(insert(size_charts).values(source=source, document=document))
