"""Short ways to move messages through the database."""

import itertools

from huoji.messages import ConversationKey, Incoming, Reply
from huoji.store import inbox, outbox
from huoji.store.turns import Ending

_numbers = itertools.count()


def message(text="hello", chat="1", channel="test", **more):
    fields = {"account": "shop", "delivery_key": str(next(_numbers)), "sender": chat} | more
    return Incoming(key=ConversationKey(channel, chat), text=text, **fields)


async def accept(database, *messages):
    async with database.write() as connection:
        return await inbox.accept(connection, messages)


async def claim(database, channels=("test",)):
    async with database.write() as connection:
        return await inbox.claim(connection, channels, 50, 8)


async def due(database):
    async with database.write() as connection:
        return await outbox.claim(connection, ["test"], 50, 8)


async def settle(database, dispatch, status, **more):
    async with database.write() as connection:
        await outbox.settle(connection, [outbox.Settlement(dispatch, status, 0, 0, **more)])


def ending(claim, *texts, **more):
    heard = [(receipt, receipt.message.text) for receipt in claim.waiting]
    return Ending(claim, heard, [Reply(text=text) for text in texts], {"n": 1}, None, "", **more)
