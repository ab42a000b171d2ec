"""The effects of /reset and /forget."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.agents.memory.repository import erasure
from huoji.messages import ConversationKey
from huoji.store.outbox import enqueue

Eraser = Callable[[AsyncConnection, Sequence[str]], Awaitable[None]]
"""Erases what another part of Huoji keeps about the conversations with these keys."""

HISTORY = "history"
"""The outbox destination whose handler is `Memory.clear_history`: it may have to be tried again."""


@dataclass(frozen=True)
class Reset:
    """An effect: the bot no longer recalls this conversation so far. The transcript and the profile stay."""

    key: ConversationKey

    async def apply(self, connection: AsyncConnection) -> None:
        await _clear_cache(connection, await erasure.reset(connection, self.key))


@dataclass(frozen=True)
class Forget:
    """An effect: erase this person's conversations, on every linked channel and in groups, and their profile.

    Messages that still wait for an answer stay, and so do the rows that recognise a redelivery.
    """

    key: ConversationKey
    customer_id: str | None = None
    erasers: Sequence[Eraser] = ()

    async def apply(self, connection: AsyncConnection) -> None:
        keys, customers = await erasure.find_person(connection, self.key, self.customer_id)
        await _clear_cache(connection, await erasure.erase(connection, keys, customers), erased=True)
        for erase in self.erasers:
            await erase(connection, keys)


async def _clear_cache(
    connection: AsyncConnection, last_lines: Mapping[str, int], *, erased: bool = False
) -> None:
    if last_lines:
        payload = {"through": dict(last_lines), "erased": erased}
        await enqueue(connection, HISTORY, f"{HISTORY} {min(last_lines)}", payload)
