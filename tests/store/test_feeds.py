import asyncio

from sqlalchemy import select

from huoji.messages import Bounce, ConversationKey, FeedPage, Incoming
from huoji.store import inbox, outbox
from huoji.store.feeds import accept_page
from huoji.store.tables import messaging

KEY = ConversationKey("desk", "mei")


def message(name, **fields):
    return Incoming(key=KEY, account="shop", delivery_key=name, sender="mei", **{"text": name} | fields)


async def write(database, change, *arguments):
    async with database.write() as connection:
        return await change(connection, *arguments)


async def column(database, column):
    async with database.read() as connection:
        return (await connection.scalars(select(column).order_by(column.table.c.id))).all()


async def test_of_two_readers_at_one_cursor_only_one_stores_its_page(any_database):
    for cursor, following in ((None, "1"), ("1", "2")):
        pages = [FeedPage("desk", "cursor", cursor, following, [message(following + each)]) for each in "ab"]
        accepted = await asyncio.gather(*(write(any_database, accept_page, page) for page in pages))
        assert sorted(accepted) == [False, True]
    assert len(await column(any_database, messaging.inbox.c.id)) == 2


async def test_a_bounce_outlasts_its_own_sending_and_no_hold_misses_a_message(any_database):
    async def bounce(cursor, key):
        page = FeedPage(
            "desk", "cursor", cursor, f"{cursor}+", [Bounce(key, sending.id, 0, "spent", held=True)]
        )
        await write(any_database, accept_page, page)

    async def statuses():
        return await column(any_database, messaging.outbox.c.status)

    await write(any_database, outbox.enqueue, "desk", str(KEY), {"text": "hi"})
    [sending] = await write(any_database, outbox.claim, ["desk"], 1, 8)
    await bounce(None, ConversationKey("desk", "another"))
    assert await statuses() == ["sending"]
    await bounce("None+", KEY)
    await write(any_database, outbox.settle, [outbox.Settlement(sending, "sent", 0, 0)])
    assert await statuses() == ["held"]

    await write(any_database, inbox.accept, [message("1")])
    [sending] = await write(any_database, outbox.claim, ["desk"], 1, 8)
    await write(any_database, inbox.accept, [message("2")])
    await write(any_database, outbox.settle, [outbox.Settlement(sending, "held", 0, 0)])
    assert await statuses() == ["pending"]


async def test_only_an_edit_that_changes_something_waits_for_a_turn(any_database):
    versions = [message(str(n), text=text, message_id="7", edited=n > 0) for n, text in enumerate("aabba")]
    await write(any_database, inbox.accept, versions[:2])
    for version in versions[2:]:
        await write(any_database, inbox.accept, [version])
    statuses = await column(any_database, messaging.inbox.c.status)
    assert statuses == ["waiting", "done", "waiting", "done", "waiting"]
