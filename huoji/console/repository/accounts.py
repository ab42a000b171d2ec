"""Rows of staff accounts, their set-up links, their sessions and their attempts to log in."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Row, delete, exists, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.store.database import upsert
from huoji.store.tables.staff import login_attempts, setup_links, staff_accounts, staff_sessions


async def find_accounts(connection: AsyncConnection, **equal: object) -> Sequence[Row[Any]]:
    query = select(staff_accounts).filter_by(**equal).order_by(staff_accounts.c.id)
    return (await connection.execute(query)).all()


async def add_account(connection: AsyncConnection, name: str, name_key: str, role: str) -> Row[Any] | None:
    """None if the name is taken."""
    statement = upsert(connection, staff_accounts).on_conflict_do_nothing().returning(staff_accounts)
    row = {"name": name, "name_key": name_key, "role": role, "disabled": False, "created_at": clock.now()}
    return (await connection.execute(statement, row)).first()


async def change_account(connection: AsyncConnection, account_id: int, **values: object) -> None:
    await connection.execute(update(staff_accounts).where(staff_accounts.c.id == account_id).values(values))


async def end_access(connection: AsyncConnection, account_id: int) -> None:
    """Deletes the account's sessions and set-up links."""
    for table in (staff_sessions, setup_links):
        await connection.execute(delete(table).where(table.c.account_id == account_id))


async def add_link(connection: AsyncConnection, digest: str, account_id: int | None, until: datetime) -> None:
    """Replaces the account's earlier links. Each process prints a first admin's link, so those all stay."""
    replaced = setup_links.c.expires_at <= clock.now()
    if account_id:
        replaced |= setup_links.c.account_id == account_id
    await connection.execute(delete(setup_links).where(replaced))
    await connection.execute(
        insert(setup_links).values(digest=digest, account_id=account_id, expires_at=until)
    )


async def find_link(connection: AsyncConnection, digest: str) -> Row[Any] | None:
    """Only while it works: a first admin's link stops working once there is an account."""
    link = setup_links.c
    is_wanted = link.account_id.is_not(None) | ~exists(select(staff_accounts.c.id))
    query = select(setup_links).where(link.digest == digest, link.expires_at > clock.now(), is_wanted)
    return (await connection.execute(query)).first()


async def spend_links(connection: AsyncConnection, account_id: int | None) -> Sequence[str]:
    """Deletes all the account's links, and returns their digests."""
    spent = delete(setup_links).where(setup_links.c.account_id == account_id).returning(setup_links.c.digest)
    return (await connection.scalars(spent)).all()


async def add_session(connection: AsyncConnection, digest: str, account_id: int, until: datetime) -> None:
    await connection.execute(delete(staff_sessions).where(staff_sessions.c.expires_at <= clock.now()))
    await connection.execute(
        insert(staff_sessions).values(digest=digest, account_id=account_id, expires_at=until)
    )


async def account_of_session(connection: AsyncConnection, digest: str) -> Row[Any] | None:
    query = (
        select(staff_accounts)
        .join(staff_sessions)
        .where(staff_sessions.c.digest == digest, staff_sessions.c.expires_at > clock.now())
        .where(~staff_accounts.c.disabled)
    )
    return (await connection.execute(query)).first()


async def end_session(connection: AsyncConnection, digest: str) -> None:
    await connection.execute(delete(staff_sessions).where(staff_sessions.c.digest == digest))


async def attempts_of(connection: AsyncConnection, subject: str) -> int:
    tries = login_attempts.c
    query = select(tries.attempts).where(tries.subject == subject, tries.expires_at > clock.now())
    return await connection.scalar(query) or 0


async def count_attempt(connection: AsyncConnection, subject: str, until: datetime) -> int:
    """Returns the new count. `until` is when a count that begins now is forgotten."""
    tries = login_attempts.c
    await connection.execute(delete(login_attempts).where(tries.expires_at <= clock.now()))
    counted = await connection.execute(
        upsert(connection, login_attempts)
        .values(subject=subject, attempts=1, expires_at=until)
        .on_conflict_do_update(index_elements=["subject"], set_={"attempts": tries.attempts + 1})
        .returning(tries.attempts)
    )
    return int(counted.scalar_one())


async def uncount_attempt(connection: AsyncConnection, subject: str) -> None:
    tries = login_attempts.c
    await connection.execute(
        update(login_attempts).where(tries.subject == subject).values(attempts=tries.attempts - 1)
    )


async def clear_attempts(connection: AsyncConnection, subject: str) -> None:
    await connection.execute(delete(login_attempts).where(login_attempts.c.subject == subject))
