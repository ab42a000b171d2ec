"""Stores a Mini Program's messages. A response cannot carry an answer, so it only acknowledges."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import structlog
from aiohttp import web

from huoji import clock
from huoji.adapters.ports import Gateway
from huoji.adapters.wechat_common.allowance import Allowances
from huoji.adapters.wechat_common.callback_reader import CallbackReader
from huoji.adapters.wechat_common.content import typed
from huoji.adapters.wechat_common.limits import Timing
from huoji.adapters.wechat_common.redelivery import bring_redelivery, was_given_up, within_this_delivery
from huoji.adapters.wechat_mini.envelope import MiniCallback, MiniEnvelope
from huoji.adapters.wechat_mini.plugin import CHANNEL, MiniOptions
from huoji.live import Live
from huoji.messages import Outgoing, Packed, Receipt

_STOP_WAITING = 0.6
"""The part of WeChat's limit that a response waits to learn whether the customer asked for a person."""

log = structlog.get_logger()


@dataclass(frozen=True)
class Webhook:
    gateway: Gateway
    reader: CallbackReader
    envelope: MiniEnvelope
    allowances: Allowances
    options: Live[MiniOptions]
    timing: Timing

    async def take(self, request: web.Request) -> web.Response:
        arrived = clock.now()
        callback = await self.reader.read(request, MiniCallback.read)
        # Entering the chat may allow no message at all, and a Mini Program's other events are not for us.
        if callback.is_event:
            return web.Response(text="success")
        try:
            transfer: str = await within_this_delivery(self.timing)(self._store, request, callback, arrived)
        except Exception as error:
            # Only the type: a database error quotes its parameters, which hold the customer's text.
            log.error("Mini Program message left for redelivery", error=type(error).__name__)
            return await bring_redelivery(self.timing, arrived)
        if not transfer:
            return web.Response(text="success")
        return web.Response(
            text=transfer, content_type=f"application/{'json' if callback.is_json else 'xml'}"
        )

    async def _store(self, request: web.Request, callback: MiniCallback, arrived: datetime) -> str:
        """Returns the response that passes the customer to WeChat's own desk, or nothing."""
        allowance = await self.allowances.renew(callback.from_user_name, callback.action)
        if was_given_up(request, callback, self.timing):
            return ""
        if callback.msg_type == "text":
            meaning = typed(callback.content, paging=allowance.cut_short)
        else:
            meaning = callback.attachment(has_api=True)
        if not self.options.current.service_desk:
            await self.gateway.submit(callback.as_incoming(CHANNEL, meaning))
            return ""
        reserved = {"collect_until": self.timing.after(arrived, 1)}
        receipt = await self.gateway.submit(callback.as_incoming(CHANNEL, meaning | reserved))
        await self.gateway.wait(receipt, self.timing.after(arrived, _STOP_WAITING))
        return await self._transfer(callback, receipt)

    async def _transfer(self, callback: MiniCallback, receipt: Receipt) -> str:
        def look(replies: Sequence[Outgoing]) -> Packed:
            """Takes no reply, so all of them are pushed."""
            wanted = any(each.answers == receipt.id and each.reply.hands_over for each in replies)
            return Packed("transfer_customer_service" if wanted else "", {})

        message_type = await self.gateway.collect(receipt, look, can_send=True)
        await self.gateway.confirm(receipt)
        return message_type and self.envelope.respond(callback, message_type)
