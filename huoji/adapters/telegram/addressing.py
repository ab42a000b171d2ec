"""Whether a message speaks to the bot, and what it says once the address is taken off."""

import re
from dataclasses import dataclass

from telegram import Message, MessageEntity, User

_LITERAL = (MessageEntity.CODE, MessageEntity.PRE, MessageEntity.URL, MessageEntity.EMAIL)
_COMMAND = re.compile(r"/(\w+)(?:@(\w+))?", re.ASCII)


@dataclass(frozen=True)
class Words:
    text: str
    command: str | None = None
    names_me: bool = False
    for_another_bot: bool = False


def words_of(message: Message, me: User) -> Words:
    text = message.text or message.caption or ""
    entities = message.entities or message.caption_entities
    rest = _without_mentions(text, entities, me)
    mentioned, rest = rest != text, rest.strip()
    if mentioned:
        rest = rest.lstrip(",:，： ")
    has_command = any(entity.type == MessageEntity.BOT_COMMAND for entity in entities)
    if not has_command or not (command := _COMMAND.match(rest)):
        return Words(rest, names_me=mentioned)
    name, addressee = command.groups()
    is_mine = addressee is not None and addressee.lower() == str(me.username).lower()
    return Words(
        rest[command.end() :].strip(),
        command=name.lower(),
        names_me=mentioned or is_mine,
        for_another_bot=addressee is not None and not is_mine,
    )


def replied_to(message: Message) -> Message | None:
    """The message that the sender chose to reply to. In a topic, all others point to its opening."""
    target = message.reply_to_message
    if target is None or (message.is_topic_message and target.message_id == message.message_thread_id):
        return None
    return target


def _without_mentions(text: str, entities: tuple[MessageEntity, ...], me: User) -> str:
    literal = [_span(text, entity) for entity in entities if entity.type in _LITERAL]
    # Found in the text itself, because Telegram may mark no mention that is glued to Chinese.
    by_name = re.finditer(rf"(?<![\w/])@{me.username}(?!\w) ?", text, re.ASCII | re.IGNORECASE)
    spans = [m.span() for m in by_name if not any(start <= m.start() < end for start, end in literal)]
    spans += [_span(text, entity) for entity in entities if entity.user and entity.user.id == me.id]
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + text[end:]
    return text


def _span(text: str, entity: MessageEntity) -> tuple[int, int]:
    """An entity's place in characters; Telegram counts in UTF-16 units."""
    units = text.encode("utf-16-le")
    start, end = entity.offset, entity.offset + entity.length
    return len(units[: 2 * start].decode("utf-16-le")), len(units[: 2 * end].decode("utf-16-le"))
