import asyncio
from datetime import timedelta

import pytest

from huoji import clock
from huoji.messages import ConversationKey, Packed, Reply
from huoji.store import collecting, inbox, outbox
from huoji.store.collecting import Collection
from huoji.store.transcript import say
from huoji.store.turns import Turns
from tests.store.queueing import accept, claim, due, ending, message, settle


async def tell(database, *texts, chat="1", **more):
    async with database.write() as connection:
        return [await say(connection, ConversationKey("test", chat), Reply(text=t), **more) for t in texts]


async def collect(database, receipt, limit=9, behind_a_push="overtake"):
    def pack(waiting):
        taken = waiting[:limit]
        return Packed("+".join(o.reply.text for o in taken), dict.fromkeys(o.id for o in taken))

    async with database.write() as connection:
        return (await collecting.collect(connection, [Collection(receipt, pack, behind_a_push)]))[0]


async def confirm(database, receipt):
    async with database.write() as connection:
        await collecting.confirm(connection, [receipt])


def texts(dispatches):
    return sorted(dispatch.payload["text"] for dispatch in dispatches)


async def test_a_lane_leaves_in_order_and_holds_up_no_other(any_database):
    await accept(any_database, message(chat="1"), message(chat="2"))
    await tell(any_database, "first", "second")
    (first,) = await due(any_database)
    await settle(any_database, first, "pending", pause=60)
    await tell(any_database, "other", chat="2")
    assert texts(await due(any_database)) == ["other"]


async def test_a_failed_reply_does_not_block_the_next(any_database):
    await accept(any_database, message())
    await tell(any_database, "first", "second")
    await settle(any_database, (await due(any_database))[0], "failed")
    assert texts(await due(any_database)) == ["second"]


async def test_a_dead_senders_reply_is_sent_again(any_database, skip_ahead):
    await accept(any_database, message())
    await tell(any_database, "reply")
    (lost,) = await due(any_database)
    skip_ahead(seconds=9)
    (retaken,) = await due(any_database)
    await settle(any_database, retaken, "sent")
    await settle(any_database, lost, "pending")
    assert await due(any_database) == []


async def test_a_held_reply_waits_for_the_customer_to_write(any_database, skip_ahead):
    await accept(any_database, message())
    await tell(any_database, "held", "behind it")
    await settle(any_database, (await due(any_database))[0], "held")
    skip_ahead(days=1)
    assert await due(any_database) == []
    await accept(any_database, message())
    assert texts(await due(any_database)) == ["held"]


async def test_a_notice_is_said_once_and_only_to_someone(any_database):
    await accept(any_database, message())
    said = await tell(any_database, "a", "a", once_key="event") + await tell(any_database, "b", chat="nobody")
    assert [line is not None for line in said] == [True, False, False]


async def test_a_redelivery_collects_the_same_body_and_the_rest_is_sent(any_database):
    (receipt,) = await accept(any_database, message())
    await tell(any_database, "a", "b", "c")
    assert await asyncio.gather(*(collect(any_database, receipt, limit=2) for _ in range(3))) == ["a+b"] * 3
    assert await due(any_database) == []
    await confirm(any_database, receipt)
    assert texts(await due(any_database)) == ["c"]


async def test_a_collected_reply_whose_response_was_never_written_is_sent(any_database, skip_ahead):
    (receipt,) = await accept(any_database, message())
    await tell(any_database, "reply")
    assert await collect(any_database, receipt) == "reply"
    skip_ahead(seconds=13)
    assert texts(await due(any_database)) == ["reply"]


@pytest.mark.parametrize("written_again", [True, False])
async def test_a_redelivery_shows_that_a_written_response_was_lost(any_database, skip_ahead, written_again):
    sent = message()
    (receipt,) = await accept(any_database, sent)
    await tell(any_database, "reply")
    await collect(any_database, receipt)
    await confirm(any_database, receipt)
    await accept(any_database, sent)
    assert await due(any_database) == []
    if written_again:
        await confirm(any_database, receipt)
    skip_ahead(seconds=13)
    assert texts(await due(any_database)) == ([] if written_again else ["reply"])


async def test_a_redelivery_that_is_not_stored_shows_the_loss_too(any_database, skip_ahead):
    lost, seen, unknown = message(chat="1"), message(chat="2"), message(chat="3")
    for receipt in await accept(any_database, lost, seen):
        chat = receipt.message.sender
        await tell(any_database, f"to {chat}", chat=chat)
        await collect(any_database, receipt)
        await confirm(any_database, receipt)
    async with any_database.write() as connection:
        await inbox.doubt_responses(connection, [lost, unknown])
    skip_ahead(seconds=13)
    assert texts(await due(any_database)) == ["to 1"]
    assert (await accept(any_database, unknown))[0].deliveries == 1


async def test_the_next_response_repeats_one_that_was_never_written(any_database):
    first, second = await accept(any_database, message(), message())
    await tell(any_database, "lost")
    await collect(any_database, first)
    await tell(any_database, "next")
    assert await collect(any_database, second) == "lost+next"


async def test_a_reply_collected_in_part_goes_on_from_there(any_database):
    (receipt,) = await accept(any_database, message())
    await tell(any_database, "a long reply")
    async with any_database.write() as connection:
        await collecting.collect(connection, [Collection(receipt, lambda rows: Packed("a", {rows[0].id: 2}))])
        await collecting.confirm(connection, [receipt])
    assert [dispatch.progress for dispatch in await due(any_database)] == [2]


async def test_a_reply_is_collected_or_sent_but_never_both(any_database):
    for chat in map(str, range(15)):
        (receipt,) = await accept(any_database, message(chat=chat))
        await tell(any_database, "reply", chat=chat)
        calls = [collect(any_database, receipt), due(any_database)]
        results = await asyncio.gather(*(calls if int(chat) % 2 else reversed(calls)))
        assert sum(map(bool, results)) == 1


async def test_a_collector_can_wait_for_a_push_or_go_round_it(any_database):
    (receipt,) = await accept(any_database, message())
    await tell(any_database, "being pushed", "answer")
    await due(any_database)
    assert await collect(any_database, receipt, behind_a_push="wait") is None
    assert await collect(any_database, receipt) == "answer"


async def test_a_collector_can_leave_its_replies_to_follow_a_push(any_database):
    (receipt,) = await accept(any_database, message())
    await tell(any_database, "being pushed", "answer")
    (pushing,) = await due(any_database)
    assert await collect(any_database, receipt, behind_a_push="follow") == ""
    await settle(any_database, pushing, "sent")
    assert texts(await due(any_database)) == ["answer"]


async def test_an_acknowledged_message_gets_its_reply_sent_at_once(any_database):
    (receipt,) = await accept(any_database, message(collect_until=clock.now() + timedelta(seconds=15)))
    assert await collect(any_database, receipt) == ""
    await Turns(any_database).end(ending((await claim(any_database))[0], "answer"))
    assert texts(await due(any_database)) == ["answer"]


async def test_a_reply_counts_as_delivered_only_from_when_it_left(any_database):
    async def delivered(before):
        async with any_database.read() as connection:
            return await outbox.was_delivered(connection, "test:1", receipt.id, before)

    (receipt,) = await accept(any_database, message())
    await Turns(any_database).end(ending((await claim(any_database))[0], "confirm?"))
    early = clock.now()
    assert not await delivered(early)
    await settle(any_database, (await due(any_database))[0], "sent")
    assert (await delivered(early), await delivered(clock.now())) == (False, True)
