import asyncio

import pytest
from redis.asyncio import Redis
from sqlalchemy import update

from huoji.messages import Reply
from huoji.store.tables.messaging import transcript
from huoji.store.transcript import say
from tests.servers import free_port

KEY = "message_store:telegram:7"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
async def test_langchains_own_class_reads_the_masked_history(database, open_chat, redis, redis_url):
    from langchain_community.chat_message_histories import RedisChatMessageHistory

    chat = open_chat(database, redis=redis)
    await chat.say("电话13800138000", "顺丰 SF1234567890")
    await chat.say("谢谢")
    theirs = RedisChatMessageHistory("telegram:7", redis_url)
    assert [(message.type, message.content) for message in theirs.messages] == [
        ("human", "电话[phone]"),
        ("ai", "顺丰 SF1234567890"),
        ("human", "谢谢"),
        ("ai", "好的"),
    ]
    theirs.redis_client.close()


async def test_history_is_read_from_redis_which_stays_small_and_expires(database, open_chat, redis):
    chat = open_chat(database, redis=redis)
    await chat.chatter(25)
    async with database.write() as connection:
        await connection.execute(update(transcript).values(text="from the record"))
    assert (await chat.recent())[-1] == "好的"
    assert await redis.llen(KEY) == 40
    assert await redis.ttl(KEY) > 0


@pytest.mark.parametrize("then_a_turn", [False, True])
@pytest.mark.parametrize("damage", ["missing", "behind", "unreadable"])
async def test_it_is_rebuilt_from_the_record(database, open_chat, redis, damage, then_a_turn):
    chat = open_chat(database, redis=redis)
    await chat.say("one")
    async with database.write() as connection:
        await say(connection, chat.key, Reply(text="补发给您"), staff="amy")
    if damage == "missing":
        await redis.flushall()
    elif damage == "unreadable":
        await redis.lpush(KEY, "{")
    expected = ["one", "好的", "[A member of staff wrote] 补发给您"]
    if then_a_turn:
        await chat.say("two")
        expected += ["two", "好的"]
    assert await chat.recent() == expected
    assert await redis.llen(KEY) == len(expected)


async def test_without_redis_the_record_answers(database, open_chat):
    async with Redis(host="127.0.0.1", port=free_port()) as absent:
        chat = open_chat(database, redis=absent)
        await chat.say("one")
        assert await chat.recent() == ["one", "好的"]


async def test_a_frozen_redis_is_waited_for_once(database, open_chat):
    connections = []
    server = await asyncio.start_server(lambda _, writer: connections.append(writer), "127.0.0.1")
    async with server, Redis(host="127.0.0.1", port=server.sockets[0].getsockname()[1]) as frozen:
        chat = open_chat(database, redis=frozen)
        await chat.say("one")
        assert await chat.recent() == ["one", "好的"]
        assert len(connections) == 1
        connections[0].close()
