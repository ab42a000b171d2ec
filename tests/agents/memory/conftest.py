from dataclasses import dataclass, replace
from itertools import count

import pytest
from redis.asyncio import Redis

from huoji.agents.memory import Memory
from huoji.agents.models import Endpoint, Models
from huoji.messages import ConversationKey, Incoming, Reply
from huoji.store import inbox
from huoji.store.conversations import find_conversation
from huoji.store.turns import Ending, Turns
from tests.standins.model import ModelStandIn

_deliveries = count()


@dataclass
class Chat:
    """One conversation, whose turns are stored as the worker stores them."""

    database: object
    memory: Memory
    key: ConversationKey
    customer_id: str | None = None

    async def receive(self, text):
        sender = self.key.member or self.key.chat
        message = Incoming(
            key=self.key, account="shop", delivery_key=str(next(_deliveries)), sender=sender, text=text
        )
        async with self.database.write() as connection:
            await inbox.accept(connection, [message])

    async def store(self, text, answer="好的", effects=()):
        await self.receive(text)
        async with self.database.write() as connection:
            (claim,) = await inbox.claim(connection, [self.key.channel], 1, 60)
        heard = [(claim.waiting[0], text)]
        ending = Ending(claim, heard, [Reply(text=answer)], {"order": "A1"}, self.customer_id, "Ann", effects)
        return claim.conversation, (await Turns(self.database).end(ending)).lines

    async def say(self, text, answer="好的", effects=()):
        await self.memory.after_turn(*await self.store(text, answer, effects), "Order in focus: A1")

    async def chatter(self, turns):
        for turn in range(turns):
            await self.say(f"随便问问第{turn}个问题")

    async def row(self):
        async with self.database.read() as connection:
            return await find_conversation(connection, self.key)

    async def recall(self, query=""):
        return await self.memory.recall(replace(await self.row(), customer_id=self.customer_id), query)

    async def recent(self):
        return [message.text for message in (await self.recall()).recent]

    async def profile(self):
        return [(note.kind, note.text) for note in (await self.recall()).profile]


@pytest.fixture
def open_chat():
    def open_chat(database, key="telegram:7", customer_id=None, **options):
        return Chat(database, Memory(database, **options), ConversationKey.parse(key), customer_id)

    return open_chat


@pytest.fixture
async def provider():
    async with ModelStandIn('{"summary": "They asked things."}') as provider:
        yield provider


@pytest.fixture
async def models(provider):
    models = Models(Endpoint("main", provider.url))
    yield models
    await models.close()


@pytest.fixture
async def redis(redis_url):
    async with Redis.from_url(redis_url) as redis:
        yield redis
