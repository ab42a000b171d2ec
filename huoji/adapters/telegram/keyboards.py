"""A reply's buttons as Telegram shows them, and the data that comes back when one is pressed."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, Self

from telegram import InlineKeyboardButton, InlineKeyboardMarkup, KeyboardButton, ReplyKeyboardMarkup

from huoji.adapters.telegram.api import ShopBot
from huoji.adapters.telegram.reading import ANONYMOUS
from huoji.messages import Button, ConversationKey

Keyboard = InlineKeyboardMarkup | ReplyKeyboardMarkup

_PRESSABLE = ("choice", "confirm", "feedback")
_SIDE_BY_SIDE = ("confirm", "feedback")


class ButtonData(NamedTuple):
    """A button's callback data, of at most 64 bytes. A client can forge it, so the turn checks again."""

    kind: str
    member: str
    value: str

    def __str__(self) -> str:
        return ":".join(self)

    @classmethod
    def parse(cls, data: object) -> Self | None:
        fields = str(data).split(":")
        return cls(*fields) if len(fields) == len(cls._fields) and fields[0] in _PRESSABLE else None


def can_press(key: ConversationKey) -> bool:
    """A press carries the real user, who cannot be matched with an anonymous message."""
    return not key.member.startswith(ANONYMOUS)


async def keyboard_for(buttons: Sequence[Button], key: ConversationKey, bot: ShopBot) -> Keyboard | None:
    rows: list[list[InlineKeyboardButton]] = []
    for kind, run in groupby(buttons, key=lambda button: button.kind):
        if kind == "private":
            link = (await bot.identity()).link
            rows += [[InlineKeyboardButton(each.label, url=f"{link}?start={each.value}")] for each in run]
        elif kind in _PRESSABLE and can_press(key):
            row = [
                InlineKeyboardButton(each.label, callback_data=str(ButtonData(kind, key.member, each.value)))
                for each in run
            ]
            rows += [row] if kind in _SIDE_BY_SIDE else [[button] for button in row]
    if rows:
        return InlineKeyboardMarkup(rows)
    # A message has one kind of keyboard, and only a private chat can be asked for a number.
    asking = [
        [KeyboardButton(each.label, request_contact=True)] for each in buttons if each.kind == "contact"
    ]
    if asking and not key.is_group:
        return ReplyKeyboardMarkup(asking, resize_keyboard=True, one_time_keyboard=True)
    return None


def without_kind(keyboard: InlineKeyboardMarkup, kind: str) -> InlineKeyboardMarkup | None:
    """Rating an answer leaves its choices standing, and choosing leaves the rating."""
    rows = [row for row in keyboard.inline_keyboard if not str(row[0].callback_data).startswith(f"{kind}:")]
    return InlineKeyboardMarkup(rows) if rows else None
