"""A customer's message or action, as WeChat posts it for an Official Account or a Mini Program."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError
from pydantic.alias_generators import to_pascal

from huoji import clock
from huoji.adapters.wechat_common.allowance import Action
from huoji.adapters.wechat_common.content import Meaning, attached, located, shared
from huoji.adapters.wechat_common.envelope import Malformed
from huoji.adapters.wechat_common.limits import EVENT_GRANT, MESSAGE_GRANT, Grant
from huoji.messages import Attachment, ConversationKey, Incoming


class Fields(BaseModel, frozen=True, alias_generator=to_pascal, coerce_numbers_to_str=True):
    """The body of a callback."""

    @classmethod
    def read(cls, fields: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate({name: value for name, value in fields.items() if value is not None})
        except ValidationError as error:
            names = ", ".join(str(problem["loc"][0]) for problem in error.errors())
            raise Malformed(f"These fields are missing or malformed: {names}.") from None


class Callback(Fields, frozen=True):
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
    page_path: str = ""
    event: str = ""
    event_key: str = Field("", max_length=1024)
    menu_item: str = Field("", alias="bizmsgmenuid")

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

    @property
    def action(self) -> Action:
        return Action(self.delivery_key, self.create_time, self.grant, clock.now())

    def as_incoming(self, channel: str, meaning: Meaning) -> Incoming:
        addressed = {
            "key": ConversationKey(channel, self.from_user_name),
            "account": self.to_user_name,
            "delivery_key": self.delivery_key,
            "sender": self.from_user_name,
            "message_id": self.msg_id,
        }
        return Incoming(**addressed | meaning)

    def attachment(self, *, has_api: bool) -> Meaning:
        """For a message that is not text."""
        media_id = self.media_id if has_api else ""
        match self.msg_type:
            case "image":
                ref = f"{media_id} {self.pic_url}".rstrip()
                return attached(Attachment(kind="photo", ref=ref, name="photo.jpg", mime="image/jpeg"))
            case "voice":
                codec = self.format.lower()
                return attached(
                    Attachment(kind="voice", ref=media_id, name=f"voice.{codec}", mime=f"audio/{codec}")
                )
            case "video" | "shortvideo" if has_api:
                return attached(Attachment(kind="video", ref=media_id, name="video.mp4", mime="video/mp4"))
            case "location":
                return located(self.label, self.latitude, self.longitude)
            case "link" | "miniprogrampage":
                return shared(self.title, self.url or self.page_path)
        return attached(Attachment(kind="other", name=self.title or self.msg_type))
