"""PostgreSQL as providers give it: an address for libpq, TLS, and a pooler."""

import asyncio
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import text

from huoji.config.errors import SetupError
from huoji.ops.backup.repository import rows
from huoji.ops.backup.saving import back_up
from huoji.runtime.factories.database import open_database
from huoji.staff.assistant.repository.readonly import QueryFailed, run_read_only
from tests.servers import PgBouncer, PostgresServer
from tests.shops import make_shop_directory
from tests.store.queueing import accept, claim, message

IDLE = text("SHOW idle_in_transaction_session_timeout")


@pytest.fixture(scope="module")
def hosted():
    server = PostgresServer()
    server.certificate = server.require_tls()
    with server:
        server.url = f"postgres://huoji@127.0.0.1:{server.port}/postgres"
        yield server


@pytest.fixture
def opened(hosted, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))  # and so no ~/.postgresql

    def opening(query):
        url = f"{hosted.url}?{query.format(ca=hosted.certificate)}"
        return open_database(make_shop_directory(tmp_path / "shop", None, database_url=url))

    return opening


@pytest.mark.parametrize(
    "query",
    [
        "sslmode=require",
        "ssl=require",
        "sslmode=verify-full&sslrootcert={ca}&target_session_attrs=read-write",
        "sslmode=require&channel_binding=require&sslrootcert={ca}",
        "sslmode=require&channel_binding=prefer&connect_timeout=5&application_name=mine&keepalives=1",
        "sslmode=require&pgbouncer=true&schema=public&gssencmode=disable",
    ],
)
async def test_an_address_for_libpq_connects_with_tls(opened, query):
    async with opened(query) as database:
        assert await accept(database, message())
        encrypted = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
        assert (await run_read_only(database, encrypted, ZoneInfo("UTC"))).rows == ((True,),)


async def test_options_reach_the_server(opened):
    async with opened("options=-c%20work_mem%3D7MB") as database, database.read() as connection:
        assert [await connection.scalar(each) for each in (text("SHOW work_mem"), IDLE)] == ["7MB", "4s"]


@pytest.mark.parametrize("query", ["sslmode=verify-full", "sslrootcert=system", "channel_binding=require"])
async def test_a_certificate_counts_only_if_the_system_trusts_it(opened, hosted, monkeypatch, query):
    with pytest.raises(SetupError, match=r"certificate is not trusted.*sslrootcert="):
        await opened(query).__aenter__()
    monkeypatch.setenv("SSL_CERT_FILE", str(hosted.certificate))
    async with opened(query) as database:
        assert await accept(database, message())


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("sslmode=disable", "no encryption"),
        ("sslmod=require", "the parameter sslmod"),
        ("sslmode=required", "must be one of"),
        ("sslmode=verify-ca", "root certificate file"),
        ("sslmode=verify-ca&sslrootcert=missing.pem", "missing.pem, which cannot be read"),
        ("connect_timeout=soon", "number of seconds"),
    ],
)
async def test_a_mistake_is_named(opened, query, said):
    with pytest.raises(SetupError, match=said):
        await opened(query).__aenter__()


@pytest.mark.parametrize("mode", ["session", "transaction"])
async def test_everything_works_through_pgbouncer(postgres_server, postgres_url, tmp_path, monkeypatch, mode):
    monkeypatch.setattr(rows, "ROWS_AT_ONCE", 7)
    with PgBouncer(postgres_server, mode) as pooler:
        url = postgres_url.replace(f":{postgres_server.port}/", f":{pooler.port}/")
        directory = make_shop_directory(tmp_path, None, database_url=url)
        async with open_database(directory) as database:

            async def talk(chat):
                await accept(database, message(chat=chat), message(chat=chat))
                await database.end_frozen_transactions()

            await asyncio.gather(*(talk(str(chat)) for chat in range(20)))
            assert [len(each.waiting) for each in await claim(database)] == [2] * 20
            async with database.write() as connection:
                assert await connection.scalar(IDLE) == "4s"
            with pytest.raises(QueryFailed, match="read-only"):
                await run_read_only(database, "DELETE FROM inbox RETURNING id", ZoneInfo("UTC"))
            assert (await back_up(directory, database, tmp_path / "backup.zip")).rows["inbox"] == 40
            async with database.read() as connection:  # nothing is left in a session that others get
                assert await connection.scalar(IDLE) == "0"
