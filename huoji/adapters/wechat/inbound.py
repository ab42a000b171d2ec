"""What a callback means."""

import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError
from pydantic.alias_generators import to_pascal

from huoji.adapters.wechat.options import WeChatOptions
from huoji.adapters.wechat_common.envelope import Malformed
from huoji.adapters.wechat_common.limits import EVENT_GRANT, MESSAGE_GRANT, Grant
from huoji.adapters.wechat_common.wording import WORDING
from huoji.messages import COMMANDS, LANGUAGES, Attachment, ConversationKey, Incoming

CHANNEL = "wechat"

_STICKER = re.compile(
    r"[【\[](收到不支持的消息类型，暂无法显示|收到不支援的訊息類型，無法顯示|unsupported message)[】\]]", re.I
)
_COMMAND = re.compile(rf"[/／]({'|'.join(COMMANDS)})(?:(?u:\s)+((?s:.*)))?", re.I | re.A)
_OTHER_COMMAND = re.compile(r"[/／][A-Za-z]+")
_MORE_WORDS = {"繼續", *(WORDING.text(language, "customer.more_word") for language in LANGUAGES)}


class Callback(BaseModel, frozen=True, alias_generator=to_pascal):
    to_user_name: str = Field(pattern=r"^[\w-]{1,128}$")
    from_user_name: str = Field(pattern=r"^[\w-]{1,128}$")
    create_time: int = Field(ge=0, lt=2**63)
    msg_type: str
    msg_id: str = Field("", max_length=64)
    content: str = ""
    media_id: str = ""
    pic_url: str = ""
    format: str = Field("amr", pattern=r"^\w{1,16}$")
    label: str = ""
    latitude: str = Field("", alias="Location_X")
    longitude: str = Field("", alias="Location_Y")
    title: str = ""
    url: str = ""
    event: str = ""
    event_key: str = Field("", max_length=1024)
    menu_item: str = Field("", alias="bizmsgmenuid")

    @classmethod
    def read(cls, fields: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate({name: value for name, value in fields.items() if value is not None})
        except ValidationError as error:
            names = ", ".join(str(problem["loc"][0]) for problem in error.errors())
            raise Malformed(f"These fields are missing or malformed: {names}.") from None

    @property
    def is_event(self) -> bool:
        return self.msg_type == "event"

    @property
    def grant(self) -> Grant:
        return EVENT_GRANT if self.is_event or self.menu_item else MESSAGE_GRANT

    @property
    def delivery_key(self) -> str:
        identity = self.msg_id or f"{self.create_time}:{self.event}:{self.event_key}"
        return f"{self.from_user_name}:{identity}"


def interpret(callback: Callback, options: WeChatOptions, *, has_api: bool) -> list[Incoming]:
    """The messages to store, in order. There are none for an event that only reports something."""
    blank = Incoming(
        key=ConversationKey(CHANNEL, callback.from_user_name),
        account=callback.to_user_name,
        delivery_key=callback.delivery_key,
        sender=callback.from_user_name,
        message_id=callback.msg_id,
    )
    if callback.is_event:
        meanings = _event(callback, options)
    elif callback.msg_type == "text":
        meanings = [_typed(callback.content, options)]
    else:
        meanings = [{"attachments": (_attachment(callback, has_api),)}]
    return [blank.model_copy(update=meaning) for meaning in meanings]


def asks_for_more(message: Incoming) -> bool:
    return message.fixed_reply == ""


def _event(callback: Callback, options: WeChatOptions) -> list[dict[str, Any]]:
    start = {"kind": "command", "command": "start"}
    welcome = start | {"fixed_reply": options.welcome}
    match callback.event.lower():
        case "subscribe" if callback.event_key.startswith("qrscene_"):
            scan = start | {"text": callback.event_key.removeprefix("qrscene_")}
            if options.welcome:
                return [welcome | {"delivery_key": f"{callback.delivery_key}:welcome"}, scan]
            return [scan]
        case "subscribe":
            return [welcome]
        case "scan":
            return [start | {"text": callback.event_key}]
        case "click":
            return [_typed(callback.event_key, options)]
        case "unsubscribe":
            return [{"kind": "unfollow"}]
    return []


def _typed(text: str, options: WeChatOptions) -> dict[str, Any]:
    if not text or _STICKER.fullmatch(text):
        return {"attachments": (Attachment(kind="sticker"),)}
    if command := _COMMAND.fullmatch(text):
        return {"kind": "command", "command": command[1].lower(), "text": command[2] or ""}
    if _OTHER_COMMAND.fullmatch(text) and not options.keyword_reply(text):
        return {"kind": "command", "command": "help"}
    if text.casefold().strip('"“”.。!！') in _MORE_WORDS:
        # It needs no answer of its own: it only gives the waiting replies a response to travel in.
        return {"text": text, "fixed_reply": ""}
    return {"text": text, "fixed_reply": options.keyword_reply(text)}


def _attachment(callback: Callback, has_api: bool) -> Attachment:
    media_id = callback.media_id if has_api else ""
    match callback.msg_type:
        case "image":
            ref = f"{media_id} {callback.pic_url}".rstrip()
            return Attachment(kind="photo", ref=ref, name="photo.jpg", mime="image/jpeg")
        case "voice":
            codec = callback.format.lower()
            return Attachment(kind="voice", ref=media_id, name=f"voice.{codec}", mime=f"audio/{codec}")
        case "video" | "shortvideo" if has_api:
            return Attachment(kind="video", ref=media_id, name="video.mp4", mime="video/mp4")
        case "location":
            place = f"{callback.label} ({callback.latitude}, {callback.longitude})"
            return Attachment(kind="location", name=place.strip())
        case "link":
            return Attachment(kind="link", name=f"{callback.title} {callback.url}".strip())
    return Attachment(kind="other", name=callback.title or callback.msg_type)
