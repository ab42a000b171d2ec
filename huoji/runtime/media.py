"""Fetches what a customer attached, and turns voice into words."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import structlog

from huoji import clock
from huoji.adapters.ports import Channel, TooLarge
from huoji.agents.turn import InboundMessage
from huoji.live import Live
from huoji.messages import Attachment, Receipt
from huoji.store.attachments import KeepAttachment

FETCH_SECONDS = 45

log = structlog.get_logger()


@dataclass(frozen=True)
class Media:
    max_bytes: Live[int]
    transcribe: Callable[[bytes, str], Awaitable[str]] | None = None
    """From the audio and its MIME type."""

    async def fetch(self, channel: Channel, receipt: Receipt) -> InboundMessage:
        """Never fails: the customer is told what could not be had."""
        message = receipt.message
        inbound = InboundMessage(receipt, message.text)
        for attachment in message.attachments:
            content = None
            try:
                seconds = clock.seconds_until(message.answer_by) if message.answer_by else FETCH_SECONDS
                # A late message is still worth a short try: the platform's copy does not last.
                async with asyncio.timeout(min(max(seconds, 3), FETCH_SECONDS)):
                    if attachment.ref:
                        content = await self._download(channel, attachment)
                    if content and attachment.kind == "voice" and self.transcribe:
                        inbound.text = await self.transcribe(content, attachment.mime) or inbound.text
            except TooLarge:
                inbound.problem = "too_large"
            except Exception as error:
                log.warning("Could not take in an attachment", kind=attachment.kind, error=repr(error))
                inbound.problem = None if content else "not_fetched"
            inbound.kept.append(KeepAttachment(receipt, attachment, content))
        return inbound

    async def _download(self, channel: Channel, attachment: Attachment) -> bytes:
        if attachment.size and attachment.size > self.max_bytes.current:
            raise TooLarge
        return await channel.download(attachment, self.max_bytes.current)
