"""Who may use the console, and the one-use links with which they choose a password."""

import secrets
import unicodedata
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, delete, exists, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.console.passwords import hash_password
from huoji.console.problem import Problem, found
from huoji.shop.references import digest
from huoji.store.database import Database, upsert
from huoji.store.tables.staff import setup_links, staff_accounts, staff_sessions

Role = Literal["agent", "admin"]
ROLES: tuple[Role, ...] = ("agent", "admin")
LINK_HOURS = 24
LONGEST_NAME = 40


class Account(BaseModel, frozen=True, from_attributes=True):
    id: int
    name: str
    role: Role
    password_hash: str | None = Field(repr=False)
    disabled: bool
    last_login: datetime | None

    @property
    def is_admin(self) -> bool:
        return self.role == "admin"

    @property
    def status(self) -> Literal["active", "invited", "disabled"]:
        return "disabled" if self.disabled else "active" if self.password_hash else "invited"


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def setup_url(public_url: str, token: str) -> str:
    return f"{public_url}/console/setup/{token}"


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def listing(self, *conditions: ColumnElement[bool]) -> list[Account]:
        query = select(staff_accounts).where(*conditions).order_by(staff_accounts.c.id)
        async with self._database.read() as connection:
            return [Account.model_validate(row) for row in await connection.execute(query)]

    async def get(self, account_id: int) -> Account:
        return found(next(iter(await self.listing(staff_accounts.c.id == account_id)), None))

    async def named(self, name: str) -> Account | None:
        return next(iter(await self.listing(staff_accounts.c.name_key == name_key(name))), None)

    async def add(self, name: str, role: Role) -> Account:
        async with self._database.write() as connection:
            return await _add(connection, name, role)

    async def set_role(self, account: Account, role: Role) -> None:
        async with self._database.write() as connection:
            await _change(connection, account, role=role)

    async def set_disabled(self, account: Account, disabled: bool) -> None:
        async with self._database.write() as connection:
            await _change(connection, account, disabled=disabled)
            if disabled:
                await _end_access(connection, account)

    async def set_password(self, account: Account, password: str) -> None:
        """Logs the account out everywhere."""
        hashed = await hash_password(password)
        async with self._database.write() as connection:
            await _change(connection, account, password_hash=hashed)
            await _end_access(connection, account)

    async def mint_link(self, account: Account | None) -> str:
        """The link's token, of which only a digest is kept. With no account, it makes the first admin."""
        token, now = secrets.token_urlsafe(32), clock.now()
        # Each process prints a first link of its own, so those do not replace one another.
        replaced = setup_links.c.expires_at <= now
        if account:
            replaced |= setup_links.c.account_id == account.id
        row = {"digest": digest(token), "account_id": account.id if account else None}
        async with self._database.write() as connection:
            await connection.execute(delete(setup_links).where(replaced))
            await connection.execute(
                insert(setup_links), row | {"expires_at": now + timedelta(hours=LINK_HOURS)}
            )
        return token

    async def invited_by(self, token: str) -> Account | None:
        """Whose link it is; None for the first admin's. Raises `Problem` if it does not work."""
        async with self._database.read() as connection:
            link = (await connection.execute(select(setup_links).where(_works(token)))).first()
        if link is None:
            raise Problem("dead_link", 410)
        return await self.get(link.account_id) if link.account_id else None

    async def use_link(self, token: str, name: str, password: str) -> Account:
        """`name` counts only for the first admin."""
        account = await self.invited_by(token)
        hashed = await hash_password(password)
        theirs = setup_links.c.account_id == (account.id if account else None)
        async with self._database.write() as connection:
            # All of them at once: of two people who race with two first links, one finds theirs gone.
            spent = await connection.scalars(
                delete(setup_links).where(theirs).returning(setup_links.c.digest)
            )
            if digest(token) not in spent.all():
                raise Problem("dead_link", 410)
            account = account or await _add(connection, name, "admin")
            await _change(connection, account, password_hash=hashed)
            await _end_access(connection, account)
        return account


def _works(token: str) -> ColumnElement[bool]:
    is_wanted = setup_links.c.account_id.is_not(None) | ~exists(select(staff_accounts.c.id))
    return (setup_links.c.digest == digest(token)) & (setup_links.c.expires_at > clock.now()) & is_wanted


async def _add(connection: AsyncConnection, name: str, role: Role) -> Account:
    name = " ".join(name.split())
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise Problem("bad_name", longest=LONGEST_NAME)
    statement = upsert(connection, staff_accounts).on_conflict_do_nothing().returning(staff_accounts)
    row = {"name": name, "name_key": name_key(name), "role": role, "disabled": False}
    added = (await connection.execute(statement, row | {"created_at": clock.now()})).first()
    if added is None:
        raise Problem("name_taken", name=name)
    return Account.model_validate(added)


async def _change(connection: AsyncConnection, account: Account, **values: object) -> None:
    await connection.execute(update(staff_accounts).where(staff_accounts.c.id == account.id).values(values))


async def _end_access(connection: AsyncConnection, account: Account) -> None:
    for table in (staff_sessions, setup_links):
        await connection.execute(delete(table).where(table.c.account_id == account.id))
