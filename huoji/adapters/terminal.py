"""The terminal as a channel: a line goes in, and the replies come back as its result."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from pydantic import TypeAdapter

from huoji import clock
from huoji.adapters.ports import Channel, Gateway
from huoji.messages import ConversationKey, Hold, Incoming, Outgoing, Packed, Reply, typed_command

PATIENCE = timedelta(minutes=3)
_REPLIES = TypeAdapter(list[Reply])


class TerminalChannel(Channel):
    name = "terminal"
    lockstep = True

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    async def exchange(self, user: str, line: str, customer_id: str | None = None) -> list[Reply]:
        """What was waiting for this user, and then the answer. Staff who have taken over answer later."""
        command, text = typed_command(line)
        until = clock.now() + PATIENCE
        receipt = await self._gateway.submit(
            Incoming(
                key=ConversationKey(self.name, user),
                account=self.name,
                delivery_key=secrets.token_hex(12),
                sender=user,
                kind="command" if command else "message",
                command=command,
                text=text,
                customer_id=customer_id,
                collect_until=until,
            )
        )
        if not await self._gateway.wait(receipt, until):
            raise TimeoutError("The message is stored, but nothing has answered it. See the log above.")
        body = await self._gateway.collect(receipt, _all_of_them)
        await self._gateway.confirm(receipt)
        return _REPLIES.validate_json(body)

    async def send(self, outgoing: Outgoing) -> None:
        raise Hold("A terminal shows it with the next reply.")


def _all_of_them(waiting: Sequence[Outgoing]) -> Packed:
    body = _REPLIES.dump_json([outgoing.reply for outgoing in waiting]).decode()
    return Packed(body, dict.fromkeys(outgoing.id for outgoing in waiting))
