"""When each parcel was last looked up, and the scan that was found."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.parcels.model import Scan
from huoji.store.database import upsert
from huoji.store.tables.orders import parcel_scans

_column = parcel_scans.c
_IS_UNSIGNED = _column.state.is_distinct_from("signed")


async def scans(connection: AsyncConnection, keys: Collection[str], asked_since: datetime) -> dict[str, Scan]:
    """A signature holds for good, and any other scan until the parcel may be looked up again."""
    query = select(parcel_scans).where(
        _column.parcel.in_(keys), _column.state.is_not(None), ~_IS_UNSIGNED | (_column.asked_at > asked_since)
    )
    rows = await connection.execute(query)
    return {row.parcel: Scan(state=row.state, at=row.scanned_at, text=row.text) for row in rows}


async def claim(connection: AsyncConnection, key: str, now: datetime, unless_since: datetime) -> bool:
    """Whether the caller is the one to look the parcel up now."""
    fresh = {"asked_at": now, "state": None, "scanned_at": None, "text": ""}
    statement = (
        upsert(connection, parcel_scans)
        .values(parcel=key, **fresh)
        .on_conflict_do_update(index_elements=["parcel"], set_=fresh, where=_column.asked_at <= unless_since)
    )
    return await connection.scalar(statement.returning(_column.parcel)) is not None


async def save(connection: AsyncConnection, key: str, scan: Scan) -> None:
    found = {"state": scan.state, "scanned_at": scan.at, "text": scan.text}
    await connection.execute(update(parcel_scans).where(_column.parcel == key).values(found))


async def release(connection: AsyncConnection, key: str) -> None:
    await connection.execute(delete(parcel_scans).where(_column.parcel == key))


async def expire(connection: AsyncConnection, asked_before: datetime) -> None:
    """Leaves only the time of each signature."""
    is_old = _column.asked_at < asked_before
    await connection.execute(delete(parcel_scans).where(is_old, _IS_UNSIGNED))
    await connection.execute(update(parcel_scans).where(is_old, _column.text != "").values(text=""))


async def erase(connection: AsyncConnection, keys: Collection[str]) -> None:
    """The time of the look-up stays, so that erasing does not buy another."""
    await connection.execute(update(parcel_scans).where(_column.parcel.in_(keys)).values(text=""))
