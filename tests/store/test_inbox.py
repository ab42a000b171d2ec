import asyncio

import pytest
from sqlalchemy import func, select

from huoji.store import inbox
from huoji.store.batching import Batched
from huoji.store.database import Database, is_outage
from huoji.store.tables import messaging
from tests.servers import PostgresServer
from tests.store.queueing import accept, claim, message


async def test_a_redelivery_is_counted_and_gets_the_first_receipt(any_database):
    first, again = message("first", delivery_key="k"), message("changed", delivery_key="k")
    one, two = await accept(any_database, first, again)
    (three,) = await accept(any_database, again)
    assert one.id == two.id == three.id
    assert (three.message.text, three.received_at, three.deliveries) == ("first", one.received_at, 3)


async def test_the_same_key_on_another_account_is_another_message(any_database):
    one, two = await accept(
        any_database, message(delivery_key="k"), message(delivery_key="k", account="other")
    )
    assert one.id != two.id


@pytest.mark.parametrize("text, kept", [("a\0b", "a\0b"), ("a\ud83db", "a?b"), ("😀'; --", "😀'; --")])
async def test_any_text_can_be_stored(any_database, text, kept):
    await accept(any_database, message(text))
    assert (await claim(any_database))[0].waiting[0].message.text == kept


async def test_concurrent_submits_keep_their_order(any_database):
    submit = Batched(any_database, inbox.accept)
    await asyncio.gather(*(submit(message(str(n))) for n in range(450)))
    (taken,) = await claim(any_database)
    assert [receipt.message.text for receipt in taken.waiting] == [str(n) for n in range(450)]


async def test_one_bad_item_does_not_fail_its_batch(any_database):
    async def write(connection, messages):
        receipts = await inbox.accept(connection, messages)
        if any(m.text == "bad" for m in messages):
            raise ValueError("bad")
        return receipts

    submit = Batched(any_database, write)
    results = await asyncio.gather(*(submit(message(t)) for t in ("a", "bad", "c")), return_exceptions=True)
    assert [isinstance(result, ValueError) for result in results] == [False, True, False]
    async with any_database.read() as connection:
        assert await connection.scalar(select(func.count()).select_from(messaging.inbox)) == 2


async def test_each_conversation_goes_to_one_claimant(any_database):
    await accept(any_database, *(message(chat=str(n)) for n in range(120)))
    claims = [c for batch in await asyncio.gather(*(claim(any_database) for _ in range(6))) for c in batch]
    assert sorted(int(c.conversation.key.chat) for c in claims) == list(range(120))


async def test_a_worker_takes_only_the_channels_that_it_serves(any_database):
    await accept(any_database, message(channel="telegram"))
    assert await claim(any_database, ["terminal"]) == []
    assert len(await claim(any_database, ["telegram"])) == 1


@pytest.mark.usefixtures("stopped_clock")
async def test_a_lease_lasts_while_it_is_renewed(any_database, skip_ahead):
    await accept(any_database, message())
    claims = await claim(any_database)
    skip_ahead(seconds=6)
    async with any_database.write() as connection:
        await inbox.renew(connection, claims, 8)
    skip_ahead(seconds=6)
    assert await claim(any_database) == []
    skip_ahead(seconds=3)
    assert [c.attempt for c in await claim(any_database)] == [2]


async def test_a_stopped_postgresql_is_an_outage_at_every_stage_and_a_bad_statement_is_not():
    async def failure(statement="SELECT 1"):
        try:
            async with database.write() as connection:
                await connection.exec_driver_sql(statement)
        except Exception as error:
            return error

    with PostgresServer() as server:
        database = Database(server.create_database("restarting"))
        assert not is_outage(await failure("SELECT nonsense"))
        restart = asyncio.create_task(asyncio.to_thread(lambda: (server.stop(), server.start())))
        failures = []
        while not restart.done():
            failures.append(await failure())
        await database.close()
    assert any(failures) and [error for error in failures if error and not is_outage(error)] == []
