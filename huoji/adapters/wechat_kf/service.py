"""The calls of the Customer Service API."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from huoji.adapters.wechat_common.api import Api
from huoji.adapters.wechat_common.errors import BUSY, ApiError, WeChatError
from huoji.adapters.wechat_kf.codes import STALE_CALLBACK_TOKEN
from huoji.messages import ConversationKey

_AMR = 0
_ACCOUNTS_LISTED = 100


class Session(IntEnum):
    NEW = 0
    WITH_BOT = 1
    QUEUED = 2
    WITH_AGENT = 3


@dataclass(frozen=True)
class CustomerService:
    """A conversation's `chat` is the customer, and its `topic` the service account."""

    api: Api

    async def accounts(self) -> dict[str, str]:
        """The name of each account that this app manages, by its id."""
        answer = await self.api.post("kf/account/list", {"offset": 0, "limit": _ACCOUNTS_LISTED})
        listed = answer.get("account_list", ())
        return {
            each["open_kfid"]: each.get("name", "") for each in listed if each.get("manage_privilege", True)
        }

    async def read(self, account: str, cursor: str | None, token: str) -> dict[str, Any]:
        """Without the token of a recent callback this works too, but far less often."""
        body = {"open_kfid": account, "voice_format": _AMR, **({"cursor": cursor} if cursor else {})}
        try:
            return await self.api.post("kf/sync_msg", body | ({"token": token} if token else {}))
        except ApiError as error:
            if not (token and error.code == STALE_CALLBACK_TOKEN):
                raise
        return await self.api.post("kf/sync_msg", body)

    async def take_session(self, key: ConversationKey) -> bool:
        """Marks a new session as the bot's. False if it is with WeCom's agents, or queued for them."""
        try:
            state = (await self.api.post("kf/service_state/get", _session(key))).get("service_state")
        except ApiError as error:
            if error.code == BUSY:
                raise
            return (
                True  # One customer must not hold up the rest, and WeCom refuses a reply that is out of turn.
            )
        if state == Session.NEW:
            with suppress(WeChatError):  # a new session takes replies as it is
                await self.move_session(key, Session.WITH_BOT)
        return state not in (Session.QUEUED, Session.WITH_AGENT)

    async def move_session(self, key: ConversationKey, state: Session) -> None:
        await self.api.post("kf/service_state/trans", _session(key) | {"service_state": state})

    async def send(self, key: ConversationKey, message_id: str, content: Mapping[str, Any]) -> None:
        body = {"touser": key.chat, "open_kfid": key.topic, "msgid": message_id, **content}
        await self.api.post("kf/send_msg", body)

    async def welcome(self, code: str, text: str) -> None:
        await self.api.post(
            "kf/send_msg_on_event", {"code": code, "msgtype": "text", "text": {"content": text}}
        )


def _session(key: ConversationKey) -> dict[str, Any]:
    return {"open_kfid": key.topic, "external_userid": key.chat}
