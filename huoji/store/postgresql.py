"""Connections to PostgreSQL, directly or through a pooler such as PgBouncer."""

from typing import Any

import asyncpg
from sqlalchemy import URL

from huoji.store.postgresql_url import split_url


class Connector:
    """Finds out whether a pooler is in between. If so, no connection relies on a session of its own."""

    def __init__(self, url: URL, name: str, idle_seconds: float, command_seconds: float) -> None:
        self.url, arguments = split_url(url)
        self._idle = f"{idle_seconds}s"
        self._is_pooled = False
        # A pooler refuses nearly every other setting at the start.
        self.arguments = arguments | {
            "server_settings": {"application_name": name},
            "command_timeout": command_seconds,
            "async_creator_fn": self._connect,
        }

    async def _connect(self, **arguments: Any) -> asyncpg.Connection:
        if not self._is_pooled:
            direct = await asyncpg.connect(**arguments)
            try:
                if await self._claim_session(direct):
                    return direct
            except BaseException:
                direct.terminate()
                raise
            self._is_pooled = True
            await direct.close()
        pooled = await asyncpg.connect(**arguments, connection_class=_Pooled, statement_cache_size=0)
        pooled.at_each_begin = f"SET LOCAL idle_in_transaction_session_timeout = '{self._idle}'"
        return pooled

    async def _claim_session(self, connection: asyncpg.Connection) -> bool:
        """A pooler greets its client with a made-up process id."""
        status = await connection.execute(
            f"SELECT set_config('idle_in_transaction_session_timeout', '{self._idle}', false) "
            f"WHERE pg_backend_pid() = {connection.get_server_pid():d}"
        )
        return bool(status == "SELECT 1")


class _Pooled(asyncpg.Connection):  # type: ignore[misc]
    """Each transaction may get another session, so statements have no names and settings are repeated."""

    at_each_begin = ""

    async def prepare(self, query: str, **options: Any) -> Any:
        return await super().prepare(query, **options | {"name": ""})

    async def execute(self, query: str, *values: Any, **options: Any) -> Any:
        if query.startswith("BEGIN"):
            query = f"{query.rstrip(';')}; {self.at_each_begin}"
        return await super().execute(query, *values, **options)
