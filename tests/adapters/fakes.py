"""The core as a channel sees it, in memory. Share one of each between channels to play several processes."""

import asyncio
import contextlib
import itertools
import json
from collections import defaultdict
from dataclasses import replace

from huoji import clock
from huoji.messages import Outgoing, Receipt, Reply


class FakeGateway:
    """Stores what is submitted. A turn ends when the test calls `finish`, or by `answer(message)` if set."""

    def __init__(self, answer=None):
        self.answer = answer
        self.failure = None
        """An exception for `submit` to raise."""
        self.receipts = {}
        self.outbox = {}
        self.doubted = []
        self._ended = defaultdict(asyncio.Event)
        self._bodies = {}
        self._reply_ids = itertools.count(1)
        self._arrived = asyncio.Condition()

    @property
    def messages(self):
        """Every stored message, oldest first, without redeliveries."""
        return [receipt.message for receipt in self.receipts.values()]

    async def received(self, count=1):
        """Wait until `count` messages are stored, and return them all."""
        async with asyncio.timeout(10), self._arrived:
            await self._arrived.wait_for(lambda: len(self.receipts) >= count)
        return self.messages

    def enqueue(self, key, reply, answers=None):
        reply = Reply(text=reply) if isinstance(reply, str) else reply
        outgoing = Outgoing(next(self._reply_ids), key, reply, answers=answers)
        self.outbox[outgoing.id] = outgoing
        return outgoing

    def finish(self, receipt, reply=None):
        """End a message's turn, with a `Reply`, a text or nothing to say."""
        if reply is not None:
            self.enqueue(receipt.message.key, reply, answers=receipt.id)
        self._ended[receipt.id].set()

    async def drain(self, channel):
        """Send what is in the outbox, part by part. What `send` raises comes through, and the rest stays."""
        while self.outbox:
            outgoing = next(iter(self.outbox.values()))
            self._advance(outgoing.id, await channel.send(outgoing))

    async def submit(self, message):
        if self.failure:
            raise self.failure
        identity = (message.key.channel, message.account, message.delivery_key)
        if known := self.receipts.get(identity):
            self.receipts[identity] = replace(known, deliveries=known.deliveries + 1)
            return self.receipts[identity]
        receipt = self.receipts[identity] = Receipt(len(self.receipts) + 1, message, clock.now(), 1)
        if self.answer:
            self.finish(receipt, self.answer(message))
        async with self._arrived:
            self._arrived.notify_all()
        return receipt

    async def wait(self, receipt, until):
        ended = self._ended[receipt.id]
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(clock.seconds_until(until)):
                await ended.wait()
        return ended.is_set()

    async def collect(self, receipt, pack, *, can_send=False):
        if receipt.id not in self._bodies:
            packed = pack([row for row in self.outbox.values() if row.key == receipt.message.key])
            for reply_id, progress in packed.progress.items():
                self._advance(reply_id, progress)
            self._bodies[receipt.id] = packed.body
        return self._bodies[receipt.id]

    async def confirm(self, receipt):
        assert receipt.id in self._bodies

    async def doubt(self, message):
        self.doubted.append(message.text)

    def _advance(self, reply_id, progress):
        if progress is None:
            del self.outbox[reply_id]
        else:
            self.outbox[reply_id] = replace(self.outbox[reply_id], progress=progress)


class FakeState:
    def __init__(self):
        self.values = {}
        self.leased_elsewhere = set()
        """Names of the roles that another process has."""
        self.leases = set()
        self.slots = defaultdict(list)

    async def get(self, name):
        return json.loads(json.dumps(self.values.get(name)))

    async def update(self, name, change):
        value = change(await self.get(name))
        if value is None:
            self.values.pop(name, None)
        else:
            self.values[name] = json.loads(json.dumps(value))
        return value

    async def lease(self, name, seconds):
        if name in self.leased_elsewhere:
            return False
        if seconds:
            self.leases.add(name)
        else:
            self.leases.discard(name)
        return True

    async def pace(self, name, limit, seconds):
        now = clock.now().timestamp()
        used = self.slots[name] = [moment for moment in self.slots[name] if moment > now - seconds]
        if len(used) >= limit:
            return used[0] + seconds - now
        used.append(now)
        return 0
