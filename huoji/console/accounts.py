"""Who may use the console, and the one-use links with which they choose a password."""

import secrets
import unicodedata
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.console.passwords import hash_password
from huoji.console.problem import Problem, found
from huoji.console.repository import accounts as repository
from huoji.shop.references import digest
from huoji.store.database import Database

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

    async def listing(self, **equal: object) -> list[Account]:
        async with self._database.read() as connection:
            return [
                Account.model_validate(row) for row in await repository.find_accounts(connection, **equal)
            ]

    async def get(self, account_id: int) -> Account:
        return found(next(iter(await self.listing(id=account_id)), None))

    async def named(self, name: str) -> Account | None:
        return next(iter(await self.listing(name_key=name_key(name))), None)

    async def add(self, name: str, role: Role) -> Account:
        async with self._database.write() as connection:
            return await _add(connection, name, role)

    async def set_role(self, account: Account, role: Role) -> None:
        async with self._database.write() as connection:
            await repository.change_account(connection, account.id, role=role)

    async def set_disabled(self, account: Account, disabled: bool) -> None:
        async with self._database.write() as connection:
            await repository.change_account(connection, account.id, disabled=disabled)
            if disabled:
                await repository.end_access(connection, account.id)

    async def set_password(self, account: Account, password: str) -> None:
        """Logs the account out everywhere."""
        hashed = await hash_password(password)
        async with self._database.write() as connection:
            await repository.change_account(connection, account.id, password_hash=hashed)
            await repository.end_access(connection, account.id)

    async def mint_link(self, account: Account | None) -> str:
        """The link's token, of which only a digest is kept. With no account, it makes the first admin."""
        token, until = secrets.token_urlsafe(32), clock.now() + timedelta(hours=LINK_HOURS)
        async with self._database.write() as connection:
            await repository.add_link(connection, digest(token), account.id if account else None, until)
        return token

    async def invited_by(self, token: str) -> Account | None:
        """Whose link it is; None for the first admin's. Raises `Problem` if it does not work."""
        async with self._database.read() as connection:
            link = await repository.find_link(connection, digest(token))
        if link is None:
            raise Problem("dead_link", 410)
        return await self.get(link.account_id) if link.account_id else None

    async def use_link(self, token: str, name: str, password: str) -> Account:
        """`name` counts only for the first admin."""
        account = await self.invited_by(token)
        hashed = await hash_password(password)
        async with self._database.write() as connection:
            # All of them at once: of two people who race with two first links, one finds theirs gone.
            if digest(token) not in await repository.spend_links(connection, account.id if account else None):
                raise Problem("dead_link", 410)
            account = account or await _add(connection, name, "admin")
            await repository.change_account(connection, account.id, password_hash=hashed)
            await repository.end_access(connection, account.id)
        return account


async def _add(connection: AsyncConnection, name: str, role: Role) -> Account:
    name = " ".join(name.split())
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise Problem("bad_name", longest=LONGEST_NAME)
    added = await repository.add_account(connection, name, name_key(name), role)
    if added is None:
        raise Problem("name_taken", name=name)
    return Account.model_validate(added)
