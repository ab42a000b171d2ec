import asyncio
import json
import re

import pytest
from sqlalchemy import Engine, event

from huoji.agents.memory import Forget, Reset
from huoji.agents.models.tokens import count_tokens
from huoji.store.conversations import Conversation
from tests.standins.model import Call, Status


def size(recollection):
    return count_tokens(recollection.background) + sum(count_tokens(m.text) for m in recollection.recent)


async def test_over_500_turns_the_prompt_is_bounded_and_no_line_is_skipped(
    database, open_chat, provider, models
):
    too_long = "".join(map(chr, range(0x4E00, 0x4E00 + 3000)))  # one that repeated itself would be refused
    provider.script = json.dumps({"summary": too_long}, ensure_ascii=False)
    chat = open_chat(database, models=models)
    for turn in range(500):
        await chat.say(f"<{turn}>" + "这个键盘怎么样" * (turn % 9), "挺好的，" * (turn % 30 + 1))
        if turn % 20 == 19:
            recollection = await chat.recall("键盘")
            assert size(recollection) < 3500
    summarised = "".join(request.last for request in provider.requests)
    shown = "".join(message.text for message in recollection.recent)
    assert re.findall(r"<(\d+)>", summarised + shown) == [str(turn) for turn in range(500)]
    assert provider.calls < 100
    assert recollection.summary.startswith(too_long[:50])


@pytest.mark.parametrize("failure", [Status(500), '{"summary": ""}', '{"other": 1}', Call("x")], ids=str)
async def test_a_failed_summary_is_made_later_from_the_same_lines(
    database, open_chat, provider, models, skip_ahead, failure
):
    provider.say(failure)
    chat = open_chat(database, models=models)
    await chat.say("手机13800138000，键盘坏了")
    await chat.chatter(15)
    assert (provider.calls, (await chat.row()).summary_through) == (1, 0)
    skip_ahead(minutes=2)
    await chat.chatter(1)
    assert "手机[phone]，键盘坏了" in provider.requests[1].last
    assert (await chat.recall()).summary == "They asked things."


async def test_the_prompt_is_bounded_while_summaries_keep_failing(
    database, open_chat, provider, models, skip_ahead
):
    provider.script = lambda request: Status(400) if "禁词" in request.last else "A plain summary."
    chat = open_chat(database, models=models)
    await chat.say("禁词")
    for turn in range(12):
        await chat.say(f"{turn}" + "长" * 2000, "答" * 2000)
        recollection = await chat.recall()
        assert size(recollection) < 3500
        assert recollection.recent[0].type == "human"
        assert recollection.recent[-2].text.startswith(str(turn))
        skip_ahead(minutes=2)
    assert recollection.summary == "A plain summary."


async def test_without_a_model_the_summary_is_the_state(any_database, open_chat):
    chat = open_chat(any_database)
    await chat.chatter(13)
    recollection = await chat.recall()
    assert (recollection.summary, len(recollection.recent)) == ("Order in focus: A1", 8)


@pytest.fixture
async def summarising(any_database, open_chat, provider, models):
    """A chat whose summary is being written, and a function that lets the model finish."""
    asked, go_on = asyncio.Event(), asyncio.Event()

    async def slowly(_):
        asked.set()
        await go_on.wait()
        return '```json\n{"summary": "Old things.", "name": "Ann", "preferences": ["black"]}\n```'

    async def finish():
        go_on.set()
        await rolling

    provider.script = slowly
    chat = open_chat(any_database, models=models)
    await chat.chatter(12)
    rolling = asyncio.create_task(chat.say("last"))
    await asked.wait()
    return chat, finish


async def test_a_message_that_arrives_meanwhile_is_kept(summarising):
    chat, finish = summarising
    await chat.say("meanwhile")
    await finish()
    assert (await chat.recall()).summary == "Old things."
    assert (await chat.recent())[-4:] == ["last", "好的", "meanwhile", "好的"]
    assert await chat.profile() == [("name", "Ann"), ("preference", "black")]


@pytest.mark.parametrize("effect", [Reset, Forget])
async def test_a_late_summary_brings_nothing_back(summarising, effect):
    chat, finish = summarising
    await chat.say("clear", effects=[effect(chat.key)])
    await finish()
    assert (await chat.recall("随便问问")).background == ""
    assert await chat.recent() == ["clear", "好的"]


async def test_a_new_conversation_and_an_ordinary_turn_cost_no_sql(database, open_chat, redis):
    chat = open_chat(database, redis=redis)
    turns = [await chat.store("你好"), await chat.store("运费多少")]
    statements = []

    def note(*details):
        statements.append(details[2])

    event.listen(Engine, "before_cursor_execute", note)
    try:
        await chat.memory.recall(Conversation(chat.key), "你好")
        for turn in turns:
            await chat.memory.after_turn(*turn, "")
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    assert statements == []
    assert await redis.llen(f"message_store:{chat.key}") == 4
