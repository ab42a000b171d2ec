"""Turns what happens on Telegram into `Incoming` messages, or into nothing when it is not for the bot."""

from collections import deque
from datetime import timedelta
from typing import Any

from telegram import Chat, ChatMember, Message, Update, User

from huoji.adapters.telegram.addressing import Words, replied_to, words_of
from huoji.adapters.telegram.attachments import attachment_of
from huoji.adapters.telegram.language import language_of
from huoji.messages import COMMANDS, ConversationKey, Incoming

CHANNEL = "telegram"
ANONYMOUS = "anonymous"
"""Begins the `member` of somebody who writes in the name of a group or channel."""

_GROUPS = (Chat.GROUP, Chat.SUPERGROUP)
_ERASING = ("reset", "forget")
_EDITABLE_FOR = timedelta(hours=48)


def key_of(chat: Chat, message: Message | None, member: str) -> ConversationKey:
    if chat.type == Chat.PRIVATE:
        return ConversationKey(CHANNEL, str(chat.id))
    # Outside forums, a thread id only marks a chain of replies.
    topic = str(message.message_thread_id) if message and message.is_topic_message else ""
    return ConversationKey(CHANNEL, str(chat.id), topic, member)


def envelope(update: Update, user: User, me: User) -> dict[str, Any]:
    """The fields of an `Incoming` that every kind of update has."""
    return {
        "account": str(me.id),
        "delivery_key": str(update.update_id),
        "sender": str(user.id),
        "sender_name": user.full_name,
        "language_hint": language_of(user),
    }


class Reader:
    def __init__(self) -> None:
        # Only one item of an album has the caption, and so the mention.
        self._addressed_albums: deque[str] = deque(maxlen=100)

    def read(self, update: Update, me: User) -> Incoming | None:
        if change := update.my_chat_member:
            if change.chat.type != Chat.PRIVATE or change.new_chat_member.status != ChatMember.BANNED:
                return None
            key = key_of(change.chat, None, "")
            return Incoming(key=key, kind="unfollow", **envelope(update, change.from_user, me))

        message = update.message or update.edited_message
        edited = update.message is None
        if not message or not (user := message.from_user) or _is_noise(message, edited):
            return None
        words = words_of(message, me)
        if message.chat.type != Chat.PRIVATE and not self._is_addressed(message, words, me):
            return None

        fields = envelope(update, user, me) | _content(message, words, me, edited)
        member = str(user.id)
        if chat := message.sender_chat:
            member = f"{ANONYMOUS}{chat.id}"
            fields |= {"sender": None, "sender_name": chat.title or ""}
        return Incoming(
            key=key_of(message.chat, message, member),
            message_id=str(message.message_id),
            album=message.media_group_id or "",
            edited=edited,
            **fields,
        )

    def _is_addressed(self, message: Message, words: Words, me: User) -> bool:
        if message.chat.type not in _GROUPS or words.for_another_bot:
            return False
        if words.names_me or _is_from(replied_to(message), me):
            if message.media_group_id:
                self._addressed_albums.append(message.media_group_id)
            return True
        return message.media_group_id in self._addressed_albums


def _is_noise(message: Message, edited: bool) -> bool:
    """Nobody said anything: a live location moved, a setting changed, or a program spoke."""
    return bool(
        (edited and not _may_be_reworded(message))
        or (message.from_user and message.from_user.is_bot and not message.sender_chat)
        or message.is_automatic_forward
        or message.pinned_message
        or message.message_auto_delete_timer_changed
        or message.write_access_allowed
        or message.chat_background_set
        or message.forum_topic_created
    )


def _may_be_reworded(message: Message) -> bool:
    """A first reaction comes as an edit too. Where dates do not show that, the inbox compares words."""
    in_time = message.edit_date and message.edit_date - message.date <= _EDITABLE_FOR
    return bool(in_time and (message.text or message.caption))


def _content(message: Message, words: Words, me: User, edited: bool) -> dict[str, Any]:
    private = message.chat.type == Chat.PRIVATE
    if private and (card := message.contact):
        # Anybody's card can be sent; only Telegram's own user id shows whose number it is.
        is_own = card.user_id == message.chat.id
        return {"kind": "contact", "text": card.phone_number if is_own else ""}

    if words.command not in (None, "ask"):
        if words.command not in COMMANDS or words.for_another_bot or (edited and words.command in _ERASING):
            return {"kind": "command", "command": "help"}
        # A start parameter can link a customer, which only a private chat may do.
        argument = "" if words.command == "start" and not private else words.text
        return {"kind": "command", "command": words.command, "text": argument}

    text, quoted = words.text, ""
    if target := replied_to(message):
        said = target.text or target.caption or ""
        if _is_from(target, me):
            quoted = said
        elif not private:
            text = f"{message.quote.text if message.quote else said}\n{text}".strip()
    attachment = attachment_of(message)
    if not text and not attachment:
        return {"kind": "command", "command": "help"}
    return {"text": text, "quoted": quoted, "attachments": (attachment,) if attachment else ()}


def _is_from(message: Message | None, user: User) -> bool:
    return message is not None and message.from_user == user
