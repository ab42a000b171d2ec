"""Acts out a dialogue's turns: customers through the inbox and outbox, staff through the shop's rules."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta

from huoji import clock
from huoji.adapters.ports import Channel, Gateway
from huoji.config.shop import ShopConfig
from huoji.messages import ConversationKey, Incoming, Outgoing, Reply, typed_command
from huoji.ops.evaluation.dialogues import Dialogue, Turn
from huoji.ops.evaluation.sandbox import take_orders
from huoji.runtime.sender import Sender
from huoji.runtime.staff_replies import StaffReplies
from huoji.runtime.worker import Worker
from huoji.shop.money import to_minor_units
from huoji.shop.refusal import Refusal
from huoji.shop.shop import Shop
from huoji.store.database import Database

PATIENCE = timedelta(minutes=3)
STAFF = "staff"


class CannotPlay(Exception):
    """The turn needs something that the earlier ones did not bring about."""


class RecordingChannel(Channel):
    """Keeps what each customer was sent."""

    name = "dialogue"
    lockstep = True

    def __init__(self) -> None:
        self.replies: defaultdict[ConversationKey, list[Reply]] = defaultdict(list)

    async def send(self, outgoing: Outgoing) -> None:
        self.replies[outgoing.key].append(outgoing.reply)


@dataclass(frozen=True)
class BotUnderTest:
    """The real bot on a throwaway database, which the program builds for one dialogue."""

    config: ShopConfig
    database: Database
    shop: Shop
    staff_replies: StaffReplies
    gateway: Gateway
    channel: RecordingChannel
    worker: Worker
    sender: Sender


class Player:
    def __init__(self, bot: BotUnderTest, dialogue: Dialogue) -> None:
        self._bot = bot
        self._dialogue = dialogue
        self._channel, self._worker, self._sender = bot.channel, bot.worker, bot.sender

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        working = asyncio.create_task(self._worker.run())
        try:
            yield
        finally:
            self._worker.stop()
            await working

    async def play(self, turn: Turn) -> list[Reply]:
        """What the turn's customer is sent before all is quiet again."""
        customer = None if turn.stranger else turn.customer or self._dialogue.customer
        chat = f"customer-{customer}" if customer else f"stranger-{turn.stranger or ''}"
        key = ConversationKey(self._channel.name, chat)
        seen = len(self._channel.replies[key])
        try:
            if turn.imported is not None:
                await take_orders(self._bot.database, self._bot.config, turn.imported)
            elif turn.staff in ("reply", "close", "hand_back"):
                await self._on_ticket(turn, key)
            elif turn.staff:
                await self._on_refund(turn, key)
            else:
                await self._write(turn, key, customer)
        except (Refusal, ValueError) as refusal:
            raise CannotPlay(str(refusal)) from refusal
        await self._sender.finish()
        return self._channel.replies[key][seen:]

    async def _write(self, turn: Turn, key: ConversationKey, customer: str | None) -> None:
        command, text = typed_command(turn.say or "")
        message = Incoming(
            key=key,
            account=key.channel,
            delivery_key=secrets.token_hex(12),
            sender=key.chat,
            kind="button" if turn.press else "command" if command else "message",
            command=command,
            text=self._button(key, turn.press) if turn.press else text,
            customer_id=customer,
        )
        if not await self._bot.gateway.wait(await self._bot.gateway.submit(message), clock.now() + PATIENCE):
            raise CannotPlay("the message was never answered")
        await self._worker.finish()  # the summary, which is written after the reply

    def _button(self, key: ConversationKey, label: str) -> str:
        """As on a phone, the buttons of earlier replies can still be pressed."""
        for reply in reversed(self._channel.replies[key]):
            for button in reply.buttons:
                if button.label.casefold() == label.casefold():
                    return button.value
        raise CannotPlay(f"no reply had the button {label}")

    async def _on_ticket(self, turn: Turn, key: ConversationKey) -> None:
        tickets, staff = self._bot.shop.tickets, self._bot.shop.staff_tickets
        if not (found := await tickets.listing(statuses=("waiting", "claimed"), conversation=str(key))):
            raise CannotPlay("this customer has no open ticket")
        reference = found[0].reference
        if turn.text:
            await self._bot.staff_replies.send(reference, STAFF, turn.text, once_key=secrets.token_hex(12))
        else:
            await (staff.close if turn.staff == "close" else staff.hand_back)(reference, STAFF)

    async def _on_refund(self, turn: Turn, key: ConversationKey) -> None:
        refunds, staff = self._bot.shop.refunds, self._bot.shop.staff_refunds
        theirs = (each for each in await refunds.listing() if each.is_open and each.conversation == str(key))
        if not (refund := next(theirs, None)):
            await self._on_exchange(turn, key)
            return
        if turn.staff == "approve":
            amount = to_minor_units(turn.amount, refund.currency) if turn.amount else None
            await staff.approve(refund.reference, STAFF, amount=amount)
            return
        actions = {
            "decline": staff.decline,
            "stopped": staff.mark_stopped,
            "returned": staff.mark_returned,
            "paid": staff.mark_paid,
        }
        await actions[str(turn.staff)](refund.reference, STAFF)

    async def _on_exchange(self, turn: Turn, key: ConversationKey) -> None:
        staff = self._bot.shop.staff_exchanges
        tickets = await self._bot.shop.tickets.listing(statuses=("waiting", "claimed"), conversation=str(key))
        ticket = next((each for each in tickets if each.exchange), None)
        steps: dict[str | None, Callable[[str, str], Awaitable[object]]] = {
            "approve": staff.approve,
            "decline": staff.decline,
            "returned": staff.mark_returned,
        }
        if ticket is None or (step := steps.get(turn.staff)) is None:
            raise CannotPlay("this customer has no open refund")
        await step(ticket.reference, STAFF)
