"""Several messages in quick succession, on a channel that lets customers send them."""

import asyncio
import secrets
from dataclasses import replace
from datetime import timedelta

import pytest

from huoji import clock
from huoji.agents.understanding import fragments
from huoji.messages import ConversationKey, Incoming, Receipt
from huoji.ops.evaluation.player import RecordingChannel
from huoji.runtime.sender import Sender
from huoji.store.conversations import Conversation
from tests.shops import open_shop, until

KEY = ConversationKey(RecordingChannel.name, "someone")


def incoming(text):
    return Incoming(
        key=KEY, account=KEY.channel, delivery_key=secrets.token_hex(), sender="someone", text=text
    )


@pytest.fixture
async def app(tmp_path):
    async with open_shop(tmp_path) as app:
        yield app


async def replies_to(app, *texts, one_by_one=False):
    """The texts wait together, or each is sent once the worker has looked at the one before."""
    channel = RecordingChannel()
    channel.lockstep = False
    worker = app.worker({channel.name: channel}, None, limit_floods=False)
    looked_at, patience = [], app.assistant.patience

    def watched(conversation, waiting):
        looked_at.append(len(waiting))
        return patience(conversation, waiting)

    app.assistant.patience = watched
    receipts = [await app.gateway.submit(incoming(text)) for text in (texts[:1] if one_by_one else texts)]
    working = asyncio.create_task(worker.run())
    for text in texts[len(receipts) :]:
        await until(lambda: len(receipts) in looked_at)
        receipts.append(await app.gateway.submit(incoming(text)))
    assert await app.gateway.wait(receipts[-1], clock.now() + timedelta(minutes=3))
    worker.stop()
    await working
    await Sender(app.database, app.signals, {channel.name: channel}, {}).finish()
    return channel.replies[KEY]


async def test_a_greeting_and_fragments_wait_for_the_question(app, monkeypatch):
    monkeypatch.setattr("huoji.agents.assistant.WAIT_FOR_THE_REST", timedelta(minutes=1))
    (reply,) = await replies_to(app, "你好", "那个键盘", "保修多久啊", one_by_one=True)
    assert "2年" in reply.text and "有什么可以帮您" not in reply.text


async def test_a_greeting_that_nothing_follows_is_answered(app):
    (reply,) = await replies_to(app, "你好")
    assert "有什么可以帮您" in reply.text


async def test_messages_that_arrive_together_fill_slots_as_they_would_apart(app):
    (reply,) = await replies_to(
        app, "oops i typed my old address", "order ORD-2024-005", "wangwu@example.com"
    )
    (ticket,) = await app.shop.tickets.listing()
    assert (ticket.kind, ticket.order_id) == (
        "change_address",
        "ORD-2024-005",
    ) and "new address" in reply.text


async def test_a_complaint_and_its_order_that_arrive_together_make_one_ticket(app):
    await replies_to(app, "你们客服态度真差", "我要投诉", "ORD-2024-001", "0001")
    assert [(ticket.kind, ticket.order_id) for ticket in await app.shop.tickets.listing()] == [
        ("complaint", "ORD-2024-001")
    ]


async def test_only_what_is_incomplete_waits(app):
    def patience(text, **state):
        return app.assistant.patience(
            replace(Conversation(KEY), **state), [Receipt(1, incoming(text), clock.now(), 1)]
        )

    assert all(
        0 < patience(text) <= 1.5
        for text in ("你好", "在吗", "hi there", "那个阔腿裤", "黑色的", "the blue one")
    )
    complete = (
        "L还有吗",
        "包邮不",
        "转人工",
        "我要退款",
        "确认",
        "谢谢",
        "ORD-2024-001",
        "0001",
        "do you ship abroad",
    )
    assert [text for text in complete if patience(text)] == []
    assert patience("黑色的", state={"version": 2, "question": {"kind": "slot"}}) == 0
    assert patience("你好", taken_by="amy") == 0


def test_fragments_join_the_words_that_complete_them():
    texts = ["你好", "那个阔腿裤", "黑色的", "L还有吗", "包邮吗"]
    assert fragments.joined(texts) == ["那个阔腿裤 黑色的 L还有吗", "包邮吗"]
