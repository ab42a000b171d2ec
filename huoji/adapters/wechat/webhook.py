"""The HTTP end of WeChat's callbacks."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import structlog
from aiohttp import web
from tenacity import AsyncRetrying, stop_before_delay, wait_fixed

from huoji import clock
from huoji.adapters.intake_failures import IntakeFailures
from huoji.adapters.ports import Gateway
from huoji.adapters.wechat.inbound import Callback, interpret
from huoji.adapters.wechat.options import WeChatOptions
from huoji.adapters.wechat.passive import Answer, Delivery, Responder
from huoji.adapters.wechat_common.envelope import Envelope, Malformed, Refused, Unsigned
from huoji.adapters.wechat_common.limits import CALLBACK_BYTES, DELIVERIES, Timing
from huoji.adapters.wechat_common.push import Pusher
from huoji.messages import Incoming, Receipt

log = structlog.get_logger()


@dataclass(frozen=True)
class Webhook:
    gateway: Gateway
    envelope: Envelope
    responder: Responder
    pusher: Pusher | None
    options: WeChatOptions
    timing: Timing
    failures: IntakeFailures

    async def check_url(self, request: web.Request) -> web.Response:
        try:
            self.envelope.verify(request.query)
        except Refused as refusal:
            return _refuse(refusal)
        return web.Response(text=request.query.get("echostr", ""))

    async def take(self, request: web.Request) -> web.Response:
        arrived = clock.now()
        try:
            self.envelope.verify(request.query)
            callback = Callback.read(self.envelope.open(request.query, await self._read(request)))
        except Refused as refusal:
            if not isinstance(refusal, Unsigned):
                await self.failures.note(f"WeChat's messages are being refused. {refusal}")
            return _refuse(refusal)
        await self.failures.clear()
        messages = interpret(callback, self.options, has_api=self.pusher is not None)
        if not messages:
            return web.Response(text="success")
        # There are only three deliveries, so none is given up for a database that is back in a moment.
        limit = self.timing.limit
        trying = AsyncRetrying(wait=wait_fixed(limit / 20), stop=stop_before_delay(limit), reraise=True)
        try:
            answer: Answer | None = await trying(self._answer, request, callback, messages, arrived)
        except Exception as error:
            # Only the type: a database error quotes its parameters, which hold the customer's text.
            log.error("WeChat message left for redelivery", error=type(error).__name__)
            answer = None
            with suppress(Exception):
                await self.gateway.doubt(messages[-1])
        if answer is None:
            # Any response, even an error, may end the redeliveries. Only running out the limit brings one.
            await asyncio.sleep(clock.seconds_until(self.timing.after(arrived, 1.2)))
            return web.Response(status=503)
        response = web.Response(text="success")
        if answer.xml:
            response = web.Response(text=self.envelope.seal(answer.xml), content_type="application/xml")
        if answer.collected_for:
            await self._hand_over(request, response, answer.collected_for)
        return response

    async def _hand_over(self, request: web.Request, response: web.Response, receipt: Receipt) -> None:
        """Only a response that was written counts as delivered."""
        try:
            await response.prepare(request)
            await response.write_eof()
            await self.gateway.confirm(receipt)
        except Exception as error:
            log.warning("A WeChat reply may be sent again", error=type(error).__name__)

    async def _read(self, request: web.Request) -> bytes:
        if (request.content_length or 0) > CALLBACK_BYTES:
            raise web.HTTPRequestEntityTooLarge(CALLBACK_BYTES, request.content_length or 0)
        try:
            async with asyncio.timeout(self.timing.limit):
                return await request.clone(client_max_size=CALLBACK_BYTES).read()
        except TimeoutError:
            raise web.HTTPRequestTimeout from None

    async def _answer(
        self, request: web.Request, callback: Callback, messages: Sequence[Incoming], arrived: datetime
    ) -> Answer | None:
        if messages[0].kind == "unfollow":
            receipt = await self.gateway.submit(messages[0])
            if self.pusher and receipt.deliveries == 1:
                await self.pusher.note_unfollow(callback.from_user_name)
            return Answer("")
        can_push = self.pusher is not None and await self.pusher.note_action(callback)
        age = clock.now().timestamp() - callback.create_time
        if request.transport is None and age >= DELIVERIES * self.timing.limit:
            # WeChat has told the customer that it failed. Stored now, it would follow what they wrote next.
            await self.gateway.doubt(messages[-1])
            return Answer("")
        return await self.responder.respond(Delivery(callback, arrived, can_push), messages)


def _refuse(refusal: Refused) -> web.Response:
    log.warning("WeChat callback refused", reason=str(refusal))
    return web.Response(status=400 if isinstance(refusal, Malformed) else 403)
