"""The HTTP end of WeChat's callbacks."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import structlog
from aiohttp import web

from huoji import clock
from huoji.adapters.ports import Gateway
from huoji.adapters.wechat.inbound import interpret
from huoji.adapters.wechat.options import WeChatOptions
from huoji.adapters.wechat.passive import Answer, Delivery, Responder
from huoji.adapters.wechat_common.callback import Callback
from huoji.adapters.wechat_common.callback_reader import CallbackReader
from huoji.adapters.wechat_common.limits import Timing
from huoji.adapters.wechat_common.push import Pusher
from huoji.adapters.wechat_common.redelivery import bring_redelivery, was_given_up, within_this_delivery
from huoji.messages import Incoming, Receipt

log = structlog.get_logger()


@dataclass(frozen=True)
class Webhook:
    gateway: Gateway
    reader: CallbackReader
    responder: Responder
    pusher: Pusher | None
    options: WeChatOptions
    timing: Timing

    async def take(self, request: web.Request) -> web.Response:
        arrived = clock.now()
        callback = await self.reader.read(request, Callback.read)
        messages = interpret(callback, self.options, has_api=self.pusher is not None)
        if not messages:
            return web.Response(text="success")
        trying = within_this_delivery(self.timing)
        try:
            answer: Answer | None = await trying(self._answer, request, callback, messages, arrived)
        except Exception as error:
            # Only the type: a database error quotes its parameters, which hold the customer's text.
            log.error("WeChat message left for redelivery", error=type(error).__name__)
            answer = None
            with suppress(Exception):
                await self.gateway.doubt(messages[-1])
        if answer is None:
            return await bring_redelivery(self.timing, arrived)
        response = web.Response(text="success")
        if answer.xml:
            response = web.Response(
                text=self.reader.envelope.seal(answer.xml), content_type="application/xml"
            )
        if answer.collected_for:
            await self._hand_over(request, response, answer.collected_for, arrived)
        return response

    async def _hand_over(
        self, request: web.Request, response: web.Response, receipt: Receipt, arrived: datetime
    ) -> None:
        """Only a response that was written while WeChat still waited counts as delivered."""
        try:
            await response.prepare(request)
            await response.write_eof()
            if clock.now() > self.timing.after(arrived, 1):
                raise TimeoutError
            await self.gateway.confirm(receipt)
        except Exception as error:
            log.warning("A WeChat reply may be sent again", error=type(error).__name__)

    async def _answer(
        self, request: web.Request, callback: Callback, messages: Sequence[Incoming], arrived: datetime
    ) -> Answer | None:
        if messages[0].kind == "unfollow":
            receipt = await self.gateway.submit(messages[0])
            if self.pusher and receipt.deliveries == 1:
                await self.pusher.allowances.drop(callback.from_user_name)
            return Answer("")
        can_push = self.pusher is not None and await self.pusher.note_action(callback)
        if was_given_up(request, callback, self.timing):
            await self.gateway.doubt(messages[-1])
            return Answer("")
        return await self.responder.respond(Delivery(callback, arrived, can_push), messages)
