"""Has the vision model describe a turn's photos, for the chat model and for staff."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from huoji.agents.models import Models, ModelUnavailable
from huoji.agents.models.tokens import clip
from huoji.agents.prompts import LANGUAGE_NAMES
from huoji.agents.turn import InboundMessage
from huoji.messages import Language
from huoji.store.attachments import KeepAttachment

MOST_PHOTOS, LONGEST_WAIT, DESCRIPTION_TOKENS = 3, 15, 250
_SIGNATURES = {b"\x89PNG": "image/png", b"GIF8": "image/gif", b"RIFF": "image/webp"}


async def describe_photos(
    models: Models, messages: Sequence[InboundMessage], language: Language, seconds: float
) -> None:
    """Sets `photo` on each message. No rule or classifier reads it, so it can start or confirm nothing."""

    async def describe(message: InboundMessage, photo: bytes) -> None:
        with suppress(ModelUnavailable):
            mime = _SIGNATURES.get(photo[:4], "image/jpeg")
            seen = await models.describe_photo(photo, mime, LANGUAGE_NAMES[language])
            message.photo = f"{message.photo} {clip(' '.join(seen.split()), DESCRIPTION_TOKENS)}".strip()

    photos = [
        (message, kept.content)
        for message in messages
        for kept in message.kept
        if isinstance(kept, KeepAttachment) and kept.attachment.kind == "photo" and kept.content
    ]
    with suppress(TimeoutError):
        async with asyncio.timeout(min(seconds, LONGEST_WAIT)):
            await asyncio.gather(*(describe(*each) for each in photos[:MOST_PHOTOS]))
