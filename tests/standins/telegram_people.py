"""The customers' side of the Telegram stand-in: what people do, and what they see."""

import asyncio
import itertools
import re
import time
from collections import deque
from dataclasses import dataclass, field

ANONYMOUS_ADMIN = {"id": 1087968824, "is_bot": True, "first_name": "Group", "username": "GroupAnonymousBot"}
_MARKED = re.compile(r"(?<![\w/])(?:(?P<bot_command>/\w+(?:@\w+)?)|(?P<mention>@\w{2,32}))", re.ASCII)


def utf16_length(text):
    return len(text.encode("utf-16-le")) // 2


def entities_in(text):
    return [
        {"type": m.lastgroup, "offset": utf16_length(text[: m.start()]), "length": len(m[0])}
        for m in _MARKED.finditer(text)
    ]


@dataclass
class Sent:
    """A message from the bot."""

    chat_id: int
    message_id: int
    text: str
    entities: list
    markup: dict
    topic: int | None
    reply_to: int | None
    file: bytes | None = None
    at: float = field(default_factory=time.perf_counter)

    @property
    def buttons(self):
        """Each button by its label."""
        rows = self.markup.get("inline_keyboard") or self.markup.get("keyboard") or []
        return {button["text"]: button for row in rows for button in row}


class Chat:
    def __init__(self, tg, info):
        self.tg = tg
        self.info = info
        self.id = info["id"]
        self.sent = []
        self.messages = {}
        self.message_ids = itertools.count(1)
        self.typing = []
        """The topic of each typing notice."""
        self.reactions = {}
        """The bot's emoji, by message id."""
        self.blocked = False
        self.migrated_to = None
        self.recent_sends = deque(maxlen=20)
        self._unread = asyncio.Queue()

    def show(self, sent):
        self.sent.append(sent)
        self._unread.put_nowait(sent)

    async def next_message(self, within=20):
        """The oldest message from the bot that this method has not returned yet."""
        async with asyncio.timeout(within):
            return await self._unread.get()


class Group(Chat):
    def member(self, customer=None, *, topic=None):
        """`customer` (or somebody new) as they write in this group."""
        return Person(self, (customer or self.tg.customer()).user, topic=topic)

    def anonymous_admin(self):
        return Person(self, ANONYMOUS_ADMIN)

    def open_topic(self, name):
        self.info["is_forum"] = True
        topic = next(self.message_ids)
        self.messages[topic] = {
            "message_id": topic,
            "date": int(time.time()),
            "chat": self.info,
            "from": self.tg.me,
            "forum_topic_created": {"name": name, "icon_color": 7322096},
        }
        return topic

    def migrate(self):
        """Become a supergroup, which has another id, and return it."""
        supergroup = self.tg.group()
        self.migrated_to = supergroup.id
        return supergroup


class Person:
    """One user in one chat. An action returns the message it made; its update is `last_update`."""

    def __init__(self, chat, user, topic=None):
        self.tg, self.chat, self.user, self.topic = chat.tg, chat, user, topic
        self.id = user["id"]
        self.last_update = None

    @property
    def received(self):
        return self.chat.sent

    async def next_message(self, within=20):
        return await self.chat.next_message(within)

    async def ask(self, text, *, reply_to=None, within=20):
        self.say(text, reply_to=reply_to)
        return await self.next_message(within)

    def say(self, text, *, reply_to=None):
        return self.send(text=text, entities=entities_in(text), reply_to=reply_to)

    def edit(self, message, text):
        edited = message | {"text": text, "entities": entities_in(text), "edit_date": int(time.time())}
        self.last_update = self.tg.push({"edited_message": edited})
        return edited

    def react(self, message, *, dated=True):
        """A first reaction is reported as an edit, perhaps without an `edit_date`."""
        dates = {"edit_date": int(time.time())} if dated else {}
        self.last_update = self.tg.push({"edited_message": dates | message})

    def send_photo(self, content=b"\xff\xd8\xff photo", *, caption="", album=None):
        photo = [self.tg.upload(content) | {"width": 1280, "height": 960}]
        return self.send(
            photo=photo, caption=caption, caption_entities=entities_in(caption), media_group_id=album
        )

    def send_document(self, content, name, mime="application/octet-stream"):
        return self.send(document=self.tg.upload(content) | {"file_name": name, "mime_type": mime})

    def send_voice(self, content=b"OggS voice"):
        return self.send(voice=self.tg.upload(content) | {"duration": 2, "mime_type": "audio/ogg"})

    def send_contact(self, phone, *, of=None):
        """Their own card, or that of the person `of`."""
        owner = of or self
        return self.send(contact={"phone_number": phone, "first_name": "Card", "user_id": owner.id})

    def send(self, *, reply_to=None, **content):
        """Any message, by its Bot API fields. `reply_to` is a `Sent` or another person's message."""
        chat = self.chat
        message = {"message_id": next(chat.message_ids), "date": int(time.time()), "chat": chat.info}
        message |= {"from": self.user} | {name: value for name, value in content.items() if value}
        if self.user is ANONYMOUS_ADMIN:
            message["sender_chat"] = chat.info
        if self.topic:
            message |= {"message_thread_id": self.topic, "is_topic_message": True}
            message["reply_to_message"] = chat.messages[self.topic]
        if reply_to:
            target = chat.messages[reply_to.message_id] if isinstance(reply_to, Sent) else reply_to
            message["reply_to_message"] = {k: v for k, v in target.items() if k != "reply_to_message"}
            if isinstance(chat, Group):
                message.setdefault("message_thread_id", target["message_id"])
        chat.messages[message["message_id"]] = message
        if not (self.tg.privacy and isinstance(chat, Group)) or self._passes_privacy(message):
            self.last_update = self.tg.push({"message": message})
        return message

    def press(self, label, message=None):
        """Press a button on `message`, or the latest that has it. Returns a future of the toast's text."""
        message = message or next(sent for sent in reversed(self.chat.sent) if label in sent.buttons)
        return self.press_data(message.buttons[label]["callback_data"], message)

    def press_data(self, data, message):
        """As a client does that still shows a button which has been removed."""
        query_id = str(len(self.tg.presses) + 1)
        self.tg.presses[query_id] = toast = asyncio.get_running_loop().create_future()
        query = {"id": query_id, "from": self.user, "chat_instance": str(self.chat.id), "data": data}
        query["message"] = dict(self.chat.messages[message.message_id])
        self.last_update = self.tg.push({"callback_query": query})
        return toast

    def open_link(self, url):
        """Follow a t.me link to the private chat, and return the person there."""
        prefix, _, parameter = url.partition("?start=")
        assert prefix == f"https://t.me/{self.tg.username}", url
        assert re.fullmatch(r"[\w-]{0,64}", parameter, re.ASCII), url
        private = self.tg.customer(self.id)
        private.say(f"/start {parameter}".strip())
        return private

    def block(self):
        self.chat.blocked = True
        change = {"chat": self.chat.info, "from": self.user, "date": int(time.time())}
        change["old_chat_member"] = {"user": self.tg.me, "status": "member"}
        change["new_chat_member"] = {"user": self.tg.me, "status": "kicked", "until_date": 0}
        self.last_update = self.tg.push({"my_chat_member": change})

    def _passes_privacy(self, message):
        is_reply = message.get("reply_to_message", {}).get("from") == self.tg.me
        return is_reply or re.match(rf"/\w+@{self.tg.username}\b", message.get("text", ""), re.IGNORECASE)
