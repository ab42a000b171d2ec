"""Lets in the callbacks that WeChat signed, and answers the others with a refusal."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import structlog
from aiohttp import web

from huoji.adapters.intake_failures import IntakeFailures
from huoji.adapters.wechat_common.envelope import Envelope, Malformed, Refused, Unsigned
from huoji.adapters.wechat_common.limits import CALLBACK_BYTES

T = TypeVar("T")

log = structlog.get_logger()


@dataclass(frozen=True)
class CallbackReader:
    envelope: Envelope
    failures: IntakeFailures
    seconds: float

    async def check_url(self, request: web.Request) -> web.Response:
        """WeChat asks this when the owner saves the server's address."""
        try:
            return web.Response(text=self.envelope.echo(request.query))
        except Refused as refusal:
            raise _response_to(refusal) from None

    async def read(self, request: web.Request, parse: Callable[[dict[str, Any]], T]) -> T:
        """Raises the HTTP error that refuses the callback."""
        try:
            self.envelope.verify(request.query)
            callback = parse(self.envelope.open(request.query, await self._body(request)))
        except Refused as refusal:
            if not isinstance(refusal, Unsigned):
                await self.failures.note(f"WeChat's messages are being refused. {refusal}")
            raise _response_to(refusal) from None
        await self.failures.clear()
        return callback

    async def _body(self, request: web.Request) -> bytes:
        if (request.content_length or 0) > CALLBACK_BYTES:
            raise web.HTTPRequestEntityTooLarge(CALLBACK_BYTES, request.content_length or 0)
        try:
            async with asyncio.timeout(self.seconds):
                return await request.clone(client_max_size=CALLBACK_BYTES).read()
        except TimeoutError:
            raise web.HTTPRequestTimeout from None


def _response_to(refusal: Refused) -> web.HTTPException:
    log.warning("WeChat callback refused", reason=str(refusal))
    return web.HTTPBadRequest(text="") if isinstance(refusal, Malformed) else web.HTTPForbidden(text="")
