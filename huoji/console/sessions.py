"""Logging in. Sessions and counts of attempts are in the database, so every process agrees on them."""

import secrets
from datetime import timedelta

from huoji import clock
from huoji.console.accounts import Account, Accounts, name_key
from huoji.console.passwords import is_password
from huoji.console.problem import Problem
from huoji.console.repository import accounts as repository
from huoji.shop.references import digest
from huoji.store.database import Database

SESSION_LASTS = timedelta(days=14)
ATTEMPTS_A_NAME, ATTEMPTS_AN_ADDRESS = 5, 50
LOCKOUT_MINUTES = 15


def new_token() -> str:
    return secrets.token_urlsafe(32)


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def account_of(self, token: str) -> Account | None:
        async with self._database.read() as connection:
            row = await repository.account_of_session(connection, digest(token))
        return Account.model_validate(row) if row else None

    async def check_password(self, name: str, password: str, address: str) -> Account | None:
        """A wrong name and a wrong password look alike, through lock-outs too."""
        by_address = digest(f"address {address}")
        # Counted before the check, or attempts made side by side would all be the first.
        await self._count(by_address, ATTEMPTS_AN_ADDRESS)
        await self._count(_by_name(name), ATTEMPTS_A_NAME)
        account = await Accounts(self._database).named(name)
        if not await is_password(
            password, account.password_hash if account and not account.disabled else None
        ):
            return None
        async with self._database.write() as connection:
            await repository.uncount_attempt(connection, by_address)
        return account

    async def begin(self, account: Account) -> str:
        token, now = new_token(), clock.now()
        async with self._database.write() as connection:
            await repository.change_account(connection, account.id, last_login=now)
            await repository.clear_attempts(connection, _by_name(account.name))
            await repository.add_session(connection, digest(token), account.id, now + SESSION_LASTS)
        return token

    async def end(self, token: str) -> None:
        async with self._database.write() as connection:
            await repository.end_session(connection, digest(token))

    async def _count(self, subject: str, limit: int) -> None:
        until = clock.now() + timedelta(minutes=LOCKOUT_MINUTES)
        locked = Problem("locked_out", 429, minutes=LOCKOUT_MINUTES)
        async with self._database.read() as connection:  # A flood must not queue for the writer.
            if await repository.attempts_of(connection, subject) >= limit:
                raise locked
        async with self._database.write() as connection:
            if await repository.count_attempt(connection, subject, until) > limit:
                raise locked


def _by_name(name: str) -> str:
    return digest(f"name {name_key(name)}")
