"""One change to refunds, proofs or tickets at a time, so that a check still holds when its write commits."""

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection


async def lock_shop(connection: AsyncConnection) -> None:
    """Held until the transaction ends. Lock a conversation's row before this, never after.

    Limits such as the daily total span many rows, and these changes are rare, so one lock serves all.
    A write on SQLite is exclusive already.
    """
    if connection.dialect.name == "postgresql":
        await connection.execute(select(func.pg_advisory_xact_lock(func.hashtext("huoji shop"))))
