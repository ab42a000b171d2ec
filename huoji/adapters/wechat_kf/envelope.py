"""WeCom's callback. It is always encrypted, and says only that an account has something to read."""

from pydantic import Field

from huoji.adapters.wechat_common.callback import Fields
from huoji.adapters.wechat_common.envelope import Envelope, Malformed, Query, Unsigned, check_time


class Notification(Fields, frozen=True):
    event: str = ""
    token: str = Field("", max_length=512)
    open_kf_id: str = Field("", pattern=r"^[\w-]{0,128}$")

    @property
    def announces_messages(self) -> bool:
        """The app's other events come to the same address."""
        return self.event == "kf_msg_or_event" and bool(self.open_kf_id)


class WeComEnvelope(Envelope):
    def verify(self, query: Query) -> None:
        """The one signature covers the body, so `decrypt` checks it."""

    def echo(self, query: Query) -> str:
        # A `+` of the base64 that was not escaped has become a space.
        return self.decrypt(query, query.get("echostr", "").replace(" ", "+"))

    def open(self, query: Query, body: bytes) -> dict[str, object]:
        try:
            encrypted = self.parse(body.decode(errors="replace")).get("Encrypt")
        except Malformed:
            encrypted = None
        if not isinstance(encrypted, str):
            raise Unsigned("The body is not WeCom's encrypted XML.")
        return self.parse(self.decrypt(query, encrypted))

    def decrypt(self, query: Query, encrypted: str) -> str:
        message = super().decrypt(query, encrypted)
        check_time(query)
        return message
