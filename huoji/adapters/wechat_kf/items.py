"""One item of what `sync_msg` returns, and what it means."""

from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field

from huoji import clock
from huoji.adapters.wechat_common.allowance import Action
from huoji.adapters.wechat_common.content import Meaning, attached, located, shared, typed
from huoji.adapters.wechat_common.limits import MESSAGE_GRANT
from huoji.adapters.wechat_common.text import without_controls
from huoji.adapters.wechat_kf import codes
from huoji.adapters.wechat_kf.identifiers import MENU_PREFIX, part_of
from huoji.adapters.wechat_kf.plugin import CHANNEL
from huoji.adapters.wechat_kf.wording import reason
from huoji.messages import AgentMessage, Attachment, Bounce, ConversationKey, Incoming, Language

_CUSTOMER, _AGENT = 3, 5
_FILES = {
    "image": Attachment(kind="photo", name="photo.jpg", mime="image/jpeg"),
    "voice": Attachment(kind="voice", name="voice.amr", mime="audio/amr"),
    "video": Attachment(kind="video", name="video.mp4", mime="video/mp4"),
    "file": Attachment(kind="file", name="file", mime="application/octet-stream"),
}

Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else without_controls(str(value)))]


class Details(BaseModel, frozen=True):
    """The object that is named after the item's type. Each type fills a few of these."""

    content: Text = ""
    menu_id: Text = ""
    media_id: Text = ""
    title: Text = ""
    url: Text = ""
    pagepath: Text = ""
    name: Text = ""
    address: Text = ""
    latitude: Text = ""
    longitude: Text = ""
    event_type: Text = ""
    external_userid: Text = ""
    welcome_code: Text = ""
    fail_msgid: Text = ""
    fail_type: int = 0


class Item(BaseModel, frozen=True):
    account: str
    msgid: Text = Field(min_length=1)
    send_time: int = Field(ge=0, lt=2**35)
    origin: int
    msgtype: Text
    external_userid: Text = ""
    servicer_userid: Text = ""
    details: Details

    @classmethod
    def read(cls, account: str, raw: Any) -> "Item":
        return cls.model_validate({**raw, "account": account, "details": raw.get(raw.get("msgtype")) or {}})

    @property
    def key(self) -> ConversationKey:
        return ConversationKey(CHANNEL, self.external_userid or self.details.external_userid, self.account)

    @property
    def is_from_customer(self) -> bool:
        return self.origin == _CUSTOMER and self.msgtype != "event" and bool(self.external_userid)

    @property
    def shows_an_agent(self) -> bool:
        return self.origin == _AGENT or self.details.event_type == "session_status_change"

    @property
    def action(self) -> Action:
        """It may be read long after it was sent, and the 48 hours do not wait for that."""
        sent = min(datetime.fromtimestamp(self.send_time, UTC), clock.now())
        return Action(self.msgid, self.send_time, MESSAGE_GRANT, sent)

    def as_incoming(self, *, paging: bool, outside_agent: bool) -> Incoming:
        return Incoming(
            key=self.key,
            account=self.account,
            delivery_key=self.msgid,
            sender=self.external_userid,
            message_id=self.msgid,
            outside_agent=outside_agent,
            **self._meaning(paging),
        )

    def as_report(self, language: Language) -> AgentMessage | Bounce | None:
        """For an item that is not a customer's message. None for one that changes nothing."""
        details = self.details
        if self.origin == _AGENT:
            return AgentMessage(
                self.key, self.servicer_userid or "WeCom", details.content or f"[{self.msgtype}]"
            )
        if part := part_of(details.fail_msgid):
            held = codes.HELD_LATER.get(details.fail_type)
            name = held or codes.FAILED_LATER.get(details.fail_type, "not_delivered")
            return Bounce(self.key, *part, reason(language, name, type=details.fail_type), held=bool(held))
        return None

    def _meaning(self, paging: bool) -> Meaning:
        details = self.details
        match self.msgtype:
            case "text" if details.menu_id.startswith(MENU_PREFIX):
                return {"kind": "button", "text": details.menu_id.removeprefix(MENU_PREFIX)}
            case "text":
                return typed(details.content, paging=paging)
            case "location":
                return located(
                    f"{details.name} {details.address}".strip(), details.latitude, details.longitude
                )
            case "link" | "miniprogram":
                return shared(details.title, details.url or details.pagepath)
            case kind if kind in _FILES:
                return attached(_FILES[kind].model_copy(update={"ref": details.media_id}))
        if details.title:  # such as goods from a Channels shop
            return shared(details.title, details.url)
        return attached(Attachment(kind="other", name=self.msgtype))
