"""Logging in. Sessions and counts of attempts are in the record, so every process agrees on them."""

import secrets
from datetime import timedelta

from sqlalchemy import delete, insert, select, update

from huoji import clock
from huoji.console.accounts import Account, Accounts, name_key
from huoji.console.passwords import is_password
from huoji.console.problem import Problem
from huoji.shop.references import digest
from huoji.store.database import Database, upsert
from huoji.store.tables.staff import login_attempts, staff_accounts, staff_sessions

SESSION_LASTS = timedelta(days=14)
ATTEMPTS_A_NAME, ATTEMPTS_AN_ADDRESS = 5, 50
LOCKOUT_MINUTES = 15


def new_token() -> str:
    return secrets.token_urlsafe(32)


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def account_of(self, token: str) -> Account | None:
        query = (
            select(staff_accounts)
            .join(staff_sessions)
            .where(staff_sessions.c.digest == digest(token), staff_sessions.c.expires_at > clock.now())
            .where(~staff_accounts.c.disabled)
        )
        async with self._database.read() as connection:
            row = (await connection.execute(query)).first()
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
        forgiven = update(login_attempts).values(attempts=login_attempts.c.attempts - 1)
        async with self._database.write() as connection:
            await connection.execute(forgiven.where(login_attempts.c.subject == by_address))
        return account

    async def begin(self, account: Account) -> str:
        token, now = new_token(), clock.now()
        row = {"digest": digest(token), "account_id": account.id, "expires_at": now + SESSION_LASTS}
        async with self._database.write() as connection:
            for statement in (
                update(staff_accounts).where(staff_accounts.c.id == account.id).values(last_login=now),
                delete(login_attempts).where(login_attempts.c.subject == _by_name(account.name)),
                delete(staff_sessions).where(staff_sessions.c.expires_at <= now),
                insert(staff_sessions).values(row),
            ):
                await connection.execute(statement)
        return token

    async def end(self, token: str) -> None:
        async with self._database.write() as connection:
            await connection.execute(delete(staff_sessions).where(staff_sessions.c.digest == digest(token)))

    async def _count(self, subject: str, limit: int) -> None:
        now, tries = clock.now(), login_attempts.c
        used_up = select(tries.subject).where(
            tries.subject == subject, tries.attempts >= limit, tries.expires_at > now
        )
        locked = Problem("locked_out", 429, minutes=LOCKOUT_MINUTES)
        async with self._database.read() as connection:  # A flood must not queue for the writer.
            if await connection.scalar(used_up):
                raise locked
        async with self._database.write() as connection:
            await connection.execute(delete(login_attempts).where(tries.expires_at <= now))
            attempts = await connection.execute(
                upsert(connection, login_attempts)
                .values(subject=subject, attempts=1, expires_at=now + timedelta(minutes=LOCKOUT_MINUTES))
                .on_conflict_do_update(index_elements=["subject"], set_={"attempts": tries.attempts + 1})
                .returning(tries.attempts)
            )
            if attempts.scalar_one() > limit:
                raise locked


def _by_name(name: str) -> str:
    return digest(f"name {name_key(name)}")
