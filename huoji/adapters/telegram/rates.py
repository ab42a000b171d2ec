"""Telegram's sending rates, which replies to customers and posts to staff share."""

from telegram.constants import FloodLimit

from huoji.adapters.ports import SharedState


async def take_slot(state: SharedState, chat: int | str) -> float:
    """0 if a message may go to the chat now, else how long to wait."""
    # A slot is spent even when a later one is refused, so the scarcest comes last.
    rates = [
        (f"chat:{chat}", FloodLimit.MESSAGES_PER_SECOND_PER_CHAT, 1),
        ("overall", FloodLimit.MESSAGES_PER_SECOND, 1),
    ]
    if str(chat).startswith("-"):
        rates.append((f"group:{chat}", FloodLimit.MESSAGES_PER_MINUTE_PER_GROUP, 60))
    for name, limit, seconds in rates:
        if wait := await state.pace(name, int(limit), seconds):
            return wait
    return 0
