import asyncio
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from huoji import clock
from huoji.store.effects import Stale
from huoji.store.outbox import enqueue
from huoji.store.tables.messaging import conversations, outbox, transcript
from huoji.store.turns import Turns
from tests.store.queueing import accept, claim, due, ending, message


async def test_turns_that_end_together_keep_their_own_lines_and_replies(any_database):
    await accept(any_database, *(message(f"ask {n}", chat=str(n)) for n in range(30)))
    turns = Turns(any_database)
    claims = await claim(any_database)
    written = await asyncio.gather(
        *(
            turns.end(ending(c, f"a {c.conversation.key.chat}", f"b {c.conversation.key.chat}"))
            for c in claims
        )
    )
    for taken, (lines, more_waiting) in zip(claims, written, strict=True):
        assert not more_waiting
        chat = taken.conversation.key.chat
        assert [line.text for line in lines] == [f"ask {chat}", f"a {chat}", f"b {chat}"]
    async with any_database.read() as connection:
        pairs = await connection.execute(
            select(transcript.c.text, outbox.c.payload).join(outbox, outbox.c.id == transcript.c.outbox_id)
        )
        assert [row.text == row.payload["text"] for row in pairs] == [True] * 60
    assert await claim(any_database) == []


async def test_a_turn_learns_of_a_message_that_came_meanwhile(any_database):
    await accept(any_database, message())
    (taken,) = await claim(any_database)
    await accept(any_database, message())
    assert (await Turns(any_database).end(ending(taken, "answer"))).more_waiting


async def test_a_worker_frozen_past_its_lease_writes_nothing(any_database, skip_ahead):
    await accept(any_database, message())
    (frozen,) = await claim(any_database)
    skip_ahead(seconds=9)
    (fresh,) = await claim(any_database)
    with pytest.raises(Stale):
        await Turns(any_database).end(ending(frozen, "late"))
    await Turns(any_database).end(ending(fresh, "in time"))
    assert [d.payload["text"] for d in await due(any_database)] == ["in time"]


async def test_a_turn_that_was_running_when_a_person_took_over_writes_nothing(any_database):
    await accept(any_database, message())
    (running,) = await claim(any_database)
    async with any_database.write() as connection:
        await connection.execute(update(conversations).values(taken_by="staff"))
    with pytest.raises(Stale):
        await Turns(any_database).end(ending(running, "over their head"))
    assert await due(any_database) == []


async def test_a_stale_effect_undoes_the_effects_before_it(any_database, skip_ahead):
    class Queues:
        async def apply(self, connection):
            await enqueue(connection, "test", "lane", {})

    class Objects:
        async def apply(self, connection):
            raise Stale

    await accept(any_database, message())
    (taken,) = await claim(any_database)
    with pytest.raises(Stale):
        await Turns(any_database).end(ending(taken, "done", effects=[Queues(), Objects()]))
    assert await due(any_database) == []
    skip_ahead(seconds=9)
    assert len(await claim(any_database)) == 1


async def test_a_reply_is_left_for_its_collector_until_that_gives_up(any_database, skip_ahead):
    await accept(any_database, message(collect_until=clock.now() + timedelta(seconds=15)))
    await Turns(any_database).end(ending((await claim(any_database))[0], "answer"))
    assert await due(any_database) == []
    skip_ahead(seconds=16)
    assert len(await due(any_database)) == 1
