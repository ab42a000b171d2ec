"""Stored products. Each change has a revision, so that a process reads only what it has not seen."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.products.model import Product
from huoji.store.database import upsert
from huoji.store.tables.products import catalogue_state, products

BATCH_SIZE = 500
_PRODUCT = TypeAdapter(Product)


async def revision(connection: AsyncConnection) -> int:
    return await connection.scalar(select(catalogue_state.c.revision)) or 0


async def advance(connection: AsyncConnection, seen: int) -> bool:
    """Takes the next revision, unless another process has changed the catalogue since `seen`."""
    step = (
        upsert(connection, catalogue_state)
        .values(id=1, revision=seen + 1)
        .on_conflict_do_update(
            index_elements=["id"], set_={"revision": seen + 1}, where=catalogue_state.c.revision == seen
        )
    )
    return await connection.scalar(step.returning(catalogue_state.c.id)) is not None


async def documents_since(connection: AsyncConnection, seen: int) -> list[str]:
    query = select(products.c.document).where(products.c.revision > seen).order_by(products.c.position)
    return list(await connection.scalars(query))


def parse(documents: Iterable[str]) -> dict[str, Product]:
    return {product.id: product for product in map(_PRODUCT.validate_json, documents)}


def rows_of(changed: Mapping[str, Product], stored: int, revision: int) -> list[dict[str, Any]]:
    """New products go after the `stored` ones."""
    return [
        {
            "id": product.id,
            "position": position,
            "revision": revision,
            "document": _PRODUCT.dump_json(product, exclude_defaults=True).decode(),
        }
        for position, product in enumerate(changed.values(), stored)
    ]


async def save(connection: AsyncConnection, rows: list[dict[str, Any]]) -> None:
    insert = upsert(connection, products)
    statement = insert.on_conflict_do_update(
        index_elements=["id"],
        set_={"revision": insert.excluded.revision, "document": insert.excluded.document},
    )
    for start in range(0, len(rows), BATCH_SIZE):
        await connection.execute(statement, rows[start : start + BATCH_SIZE])
