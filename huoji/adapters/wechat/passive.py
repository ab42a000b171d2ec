"""Answers in the callback's own response, using redeliveries as extra time when a push is not certain."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from wechatpy.replies import TextReply, TransferCustomerServiceReply

from huoji import clock
from huoji.adapters.ports import Gateway
from huoji.adapters.wechat.inbound import asks_for_more
from huoji.adapters.wechat.options import WeChatOptions
from huoji.adapters.wechat_common.callback import Callback
from huoji.adapters.wechat_common.limits import DELIVERIES, EVENT_GRANT, Timing
from huoji.adapters.wechat_common.packing import pack
from huoji.adapters.wechat_common.wording import WORDING
from huoji.messages import Incoming, Language, Outgoing, Packed, Receipt

# Moments in one delivery, as parts of WeChat's limit. What follows the last is for the network.
_MODEL_LOSES = 0.4
_STOP_WAITING = 0.7
_STOP_CLAIMING = 0.85
_RESPOND = 0.92


@dataclass(frozen=True)
class Delivery:
    callback: Callback
    arrived: datetime
    can_push: bool


@dataclass(frozen=True)
class Answer:
    xml: str
    """Empty to only acknowledge."""
    collected_for: Receipt | None = None


class Responder:
    def __init__(self, gateway: Gateway, timing: Timing, language: Language, options: WeChatOptions) -> None:
        self._gateway = gateway
        self._timing = timing
        self._language = language
        self._options = options
        self._collecting: set[asyncio.Task[Answer]] = set()

    async def respond(self, delivery: Delivery, messages: Sequence[Incoming]) -> Answer | None:
        """None leaves it to the next delivery."""
        deadlines = self._deadlines(delivery)
        receipts = [await self._gateway.submit(message.model_copy(update=deadlines)) for message in messages]
        receipt = receipts[-1]
        if receipt.collected is not None:
            return Answer(receipt.collected, receipt)
        ended = await self._gateway.wait(receipt, self._timing.after(delivery.arrived, _STOP_WAITING))
        # The stored deadline keeps every process to the plan that was made at the first delivery.
        until = receipt.message.collect_until or receipt.received_at
        if receipt.deliveries >= DELIVERIES or until < self._timing.after(delivery.arrived, 1.5):
            return await self._respond_last(delivery, receipt, ended)
        if not ended:
            return None
        # Should this response come too late, the next delivery gets the same one.
        return await self._collect(delivery, receipt, ended, self._timing.after(until, _STOP_CLAIMING - 1))

    async def close(self) -> None:
        await asyncio.gather(*self._collecting, return_exceptions=True)

    def _deadlines(self, delivery: Delivery) -> dict[str, datetime | None]:
        after, arrived = self._timing.after, delivery.arrived
        if not delivery.can_push:
            left = DELIVERIES - self._missed(delivery)
            return {
                "answer_by": after(arrived, left - 1 + _MODEL_LOSES),
                "collect_until": after(arrived, left),
            }
        short_window = delivery.callback.grant is EVENT_GRANT
        return {
            "answer_by": arrived + EVENT_GRANT.lasts * 0.75 if short_window else None,
            "collect_until": after(arrived, 1),
        }

    def _missed(self, delivery: Delivery) -> int:
        """How many deliveries went to a process that was down, judging by the message's age."""
        # Its time is in whole seconds. An age beyond the last delivery means that a clock is wrong.
        age = delivery.arrived.timestamp() - delivery.callback.create_time - 1
        missed = int(max(0, age) / self._timing.limit + 0.25)
        return min(missed, DELIVERIES - 1) if missed <= DELIVERIES else 0

    def _collected(self, collecting: asyncio.Task[Answer]) -> None:
        self._collecting.discard(collecting)
        if not collecting.cancelled():
            collecting.exception()  # too late to matter: the replies stay in the outbox

    async def _respond_last(self, delivery: Delivery, receipt: Receipt, ended: bool) -> Answer:
        """Respond in time even when the database is slow; replies that miss this response stay unclaimed."""
        claim_by = self._timing.after(delivery.arrived, _STOP_CLAIMING)
        collecting = asyncio.create_task(self._collect(delivery, receipt, ended, claim_by))
        self._collecting.add(collecting)
        collecting.add_done_callback(self._collected)
        patience = clock.seconds_until(self._timing.after(delivery.arrived, _RESPOND))
        await asyncio.wait([collecting], timeout=patience)
        if collecting.done():
            return collecting.result()
        return Answer(_text_xml(delivery.callback, self._still_working(delivery)))

    async def _collect(self, delivery: Delivery, receipt: Receipt, ended: bool, by: datetime) -> Answer:
        def packer(replies: Sequence[Outgoing]) -> Packed:
            if clock.now() > by:
                return Packed(_text_xml(delivery.callback, self._still_working(delivery)), {})
            return self._pack(delivery, receipt, ended, replies)

        return Answer(await self._gateway.collect(receipt, packer, can_send=delivery.can_push), receipt)

    def _pack(self, delivery: Delivery, receipt: Receipt, ended: bool, replies: Sequence[Outgoing]) -> Packed:
        callback = delivery.callback
        own = [outgoing.reply for outgoing in replies if outgoing.answers == receipt.id]
        if self._options.service_desk and not callback.is_event and any(reply.hands_over for reply in own):
            # A response holds one message, so the words follow as a push.
            transfer = TransferCustomerServiceReply(
                source=callback.to_user_name, target=callback.from_user_name
            )
            return Packed(transfer.render(), {})
        if delivery.can_push and not (ended or own):
            # Earlier answers are pushed. In a response that is lost, this turn's answer would overtake them.
            return Packed("", {})
        notice = "" if ended or own else self._still_working(delivery)
        packed = pack(
            [outgoing for outgoing in replies if not outgoing.reply.file],  # a picture is pushed
            answering=receipt.id,
            hint=not delivery.can_push,
            notice=notice,
            trusted=self._options.own_texts,
        )
        text = packed.body
        if not text and ended and asks_for_more(receipt.message):
            text = WORDING.text("en" if receipt.message.text.isascii() else "zh", "customer.nothing_more")
        return Packed(_text_xml(callback, text), packed.progress)

    def _still_working(self, delivery: Delivery) -> str:
        return "" if delivery.can_push else WORDING.text(self._language, "customer.still_working")


def _text_xml(callback: Callback, text: str) -> str:
    if not text:
        return ""
    content = text.replace("]]>", "]]]]><![CDATA[>")
    return str(
        TextReply(source=callback.to_user_name, target=callback.from_user_name, content=content).render()
    )
