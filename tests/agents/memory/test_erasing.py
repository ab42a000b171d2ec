from datetime import timedelta

from sqlalchemy import insert, select, update

from huoji import clock
from huoji.agents.memory import HISTORY, Forget, purge
from huoji.agents.memory.history import as_message
from huoji.agents.memory.redis_history import RedisChatMessageHistory
from huoji.store.outbox import enqueue
from huoji.store.tables import metadata
from huoji.store.tables.messaging import attachments, inbox, outbox


async def everything(database):
    async with database.read() as connection:
        return str([(await connection.execute(select(table))).all() for table in metadata.tables.values()])


async def deliver_and_attach(database):
    async with database.write() as connection:
        await connection.execute(update(outbox).values(status="sent"))
        for row in (await connection.execute(select(inbox))).all():
            text = row.message["text"]
            await connection.execute(update(inbox).where(inbox.c.id == row.id).values(collected=text))
            photo = {"kind": "photo", "name": text, "mime": "", "created_at": clock.now()}
            await connection.execute(
                insert(attachments).values(conversation=row.conversation, inbox_id=row.id, **photo)
            )


async def test_forget_erases_one_person_everywhere(any_database, open_chat, redis):
    people = {"telegram:7": "1", "wechat:a": "1", "telegram:-100::7": None, "web:x": "1"}
    telegram, wechat, group, web = (open_chat(any_database, *who, redis=redis) for who in people.items())
    other = open_chat(any_database, "telegram:8", "2", redis=redis)
    for chat in (telegram, wechat, group, web):
        await chat.say("call me Secret", "Hello Secret")
    await other.say("call me Bob")
    await deliver_and_attach(any_database)
    await web.receive("still waiting")
    erased = []
    assert await wechat.profile() == [("name", "Secret")]
    assert len(await redis.keys("message_store:*")) == 5

    async def erase_tickets(_, keys):
        erased.extend(keys)

    await group.say("/forget", effects=[Forget(group.key, erasers=[erase_tickets])])
    async with any_database.read() as connection:
        payload = await connection.scalar(select(outbox.c.payload).where(outbox.c.destination == HISTORY))
    await group.memory.clear_history(payload)

    stored = await everything(any_database)
    assert "Secret" not in stored
    assert "still waiting" in stored
    assert erased == sorted(people)
    assert (await wechat.row()).state == {}
    assert await redis.keys("message_store:*") == [b"message_store:telegram:8"]
    assert await other.profile() == [("name", "Bob")]
    await telegram.say("again")
    assert await telegram.recent() == ["again", "好的"]


async def test_work_left_over_from_before_brings_nothing_back(database, open_chat, redis):
    chat = open_chat(database, redis=redis)
    before, lines = await chat.store("call me Secret")
    await chat.store("/forget", effects=[Forget(chat.key)])
    await chat.memory.clear_history({"through": {str(chat.key): lines[-1].id}})
    await chat.memory.after_turn(before, lines, "")
    cache = RedisChatMessageHistory(str(chat.key), redis)
    await cache.areplace([as_message(line) for line in lines])
    assert await cache.aget_messages() == []
    assert await chat.profile() == []
    await chat.say("call me Bob")
    assert await chat.profile() == [("name", "Bob")]
    assert [message.text for message in await cache.aget_messages()] == [
        "/forget",
        "好的",
        "call me Bob",
        "好的",
    ]


async def test_purge_deletes_what_is_old_and_finished(any_database, open_chat, skip_ahead, monkeypatch):
    monkeypatch.setattr("huoji.agents.memory.repository.erasure.PURGE_BATCH", 7)
    old, new = open_chat(any_database), open_chat(any_database, "wechat:a")
    await old.say("call me Secret", "Hello Secret")
    await old.chatter(13)
    async with any_database.write() as connection:
        await enqueue(connection, "webhook", "lane", {"text": "Secret"}, once_key="once")
    await deliver_and_attach(any_database)
    await old.say("bye", "not sent yet")
    await old.receive("still waiting")
    skip_ahead(days=31)
    await new.say("call me Bob")

    old_words = ["Secret", "随便", "Order in focus"]
    stored = await everything(any_database)
    assert [words for words in old_words if words in stored] == old_words
    assert await purge(any_database, timedelta(days=30)) > 50
    stored = await everything(any_database)
    assert [words for words in old_words if words in stored] == []
    assert "not sent yet" in stored and "still waiting" in stored
    assert (await new.recent(), await new.profile()) == (["call me Bob", "好的"], [("name", "Bob")])
    async with any_database.write() as connection:
        assert await enqueue(connection, "webhook", "lane", {}, once_key="once") is None
    assert await purge(any_database, timedelta(days=30)) == 0
