"""Acts out a dialogue's turns: customers through the inbox and outbox, staff through the shop's rules."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta

from huoji import clock
from huoji.adapters.ports import Channel
from huoji.agents.memory import HISTORY
from huoji.bot.app import App
from huoji.runtime.events import EventHandler
from huoji.runtime.staff_replies import reply_as_staff
from huoji.messages import ConversationKey, Incoming, Outgoing, Reply, typed_command
from huoji.ops.evaluation.dialogues import Dialogue, Turn
from huoji.bot.evaluation import take_orders
from huoji.runtime.sender import OutboxHandler, Sender
from huoji.shop import events
from huoji.shop.money import to_minor_units
from huoji.shop.refusal import Refusal

PATIENCE = timedelta(minutes=3)
STAFF = "staff"


class CannotPlay(Exception):
    """The turn needs something that the earlier ones did not bring about."""


class RecordingChannel(Channel):
    """Keeps what each customer was sent."""

    name = "dialogue"

    def __init__(self) -> None:
        self.replies: defaultdict[ConversationKey, list[Reply]] = defaultdict(list)

    async def send(self, outgoing: Outgoing) -> None:
        self.replies[outgoing.key].append(outgoing.reply)


class Player:
    def __init__(self, app: App, dialogue: Dialogue) -> None:
        self._app = app
        self._dialogue = dialogue
        self._channel = RecordingChannel()
        channels = {self._channel.name: self._channel}
        outbox_handlers: dict[str, OutboxHandler] = {
            events.DESTINATION: EventHandler(app, _tell_nobody),
            HISTORY: app.assistant.kit.memory.clear_history,
        }
        self._worker = app.worker(channels, _tell_nobody, limit_floods=False)
        self._sender = Sender(app.database, app.signals, channels, outbox_handlers)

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
                await take_orders(self._app, turn.imported)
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
        if not await self._app.gateway.wait(await self._app.gateway.submit(message), clock.now() + PATIENCE):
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
        tickets = self._app.shop.tickets
        if not (found := await tickets.listing(statuses=("waiting", "claimed"), conversation=str(key))):
            raise CannotPlay("this customer has no open ticket")
        reference = found[0].reference
        if turn.text:
            await reply_as_staff(self._app, reference, STAFF, turn.text, once_key=secrets.token_hex(12))
        else:
            await (tickets.close if turn.staff == "close" else tickets.hand_back)(reference, STAFF)

    async def _on_refund(self, turn: Turn, key: ConversationKey) -> None:
        refunds = self._app.shop.refunds
        theirs = (each for each in await refunds.listing() if each.is_open and each.conversation == str(key))
        if not (refund := next(theirs, None)):
            raise CannotPlay("this customer has no open refund")
        if turn.staff == "approve":
            amount = to_minor_units(turn.amount, refund.currency) if turn.amount else None
            await refunds.approve(refund.reference, STAFF, amount=amount)
            return
        actions = {
            "decline": refunds.decline,
            "stopped": refunds.mark_stopped,
            "returned": refunds.mark_returned,
            "paid": refunds.mark_paid,
        }
        await actions[str(turn.staff)](refund.reference, STAFF)


async def _tell_nobody(*_: object) -> None:
    """In place of the shop's real staff."""
