"""A Mini Program's customer messages on loopback: the Official Account's stand-in, with what differs."""

import json
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Literal

from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.standins.wechat import WeChatStandIn, from_xml
from tests.standins.wechat_api import Api
from tests.standins.wechat_crypto import encrypt, sign
from tests.standins.wechat_customer import Customer, Seen


class MiniApi(Api):
    def handlers(self):
        absent = ("menu/create", *(() if self.wechat.has_typing else ("message/custom/typing",)))
        return {call: handler for call, handler in super().handlers().items() if call[1] not in absent}


class MiniCustomer(Customer):
    async def enter(self, session_from=""):
        if self.wechat.entering_allows:
            self._grant("event")
            self.grants["event"]["left"] = self.wechat.entering_allows
        return await self.wechat.call_back(
            self, MsgType="event", Event="user_enter_tempsession", SessionFrom=session_from
        )

    async def send_card(self, title, path):
        return await self.send(
            "miniprogrampage",
            Title=title,
            AppId=self.wechat.app_id,
            PagePath=path,
            ThumbUrl="",
            ThumbMediaId="",
        )

    async def send_voice(self, data):
        return await super().send_voice(data) if self.wechat.delivers_voice else None


@dataclass
class MiniProgramStandIn(WeChatStandIn):
    format: Literal["xml", "json"] = "json"
    account: str = "gh_ba9876543210"
    app_id: str = "wxfedcba9876543210"
    app_secret: str = "stand-in-mini-secret"
    token: str = "standinminitoken"

    # What is not confirmed.
    entering_allows: int = 0
    """Pushes within a minute of entering the chat."""
    delivers_voice: bool = False
    has_typing: bool = False

    _api_type = MiniApi

    @property
    def environment(self):
        return {
            name if name == "WECHAT_API_URL" else name.replace("WECHAT", "WECHAT_MINI"): value
            for name, value in super().environment.items()
        }

    def customer(self, openid="customer"):
        return self.customers.setdefault(openid, MiniCustomer(self, openid))

    def wrap(self, xml):
        if self.format == "xml":
            return super().wrap(xml)
        fields = from_xml(xml)
        fields |= {name: int(fields[name]) for name in ("CreateTime", "MsgId") if name in fields}
        query, body = self.signed(), json.dumps(fields, ensure_ascii=False)
        if self.mode == "plain":
            return query, body
        encrypted = encrypt(self.aes_key, self.app_id, body)
        signature = sign(self.token, query["timestamp"], query["nonce"], encrypted)
        clear = fields if self.mode == "compatible" else {"ToUserName": fields["ToUserName"]}
        return query | {"encrypt_type": "aes", "msg_signature": signature}, json.dumps(
            clear | {"Encrypt": encrypted}
        )

    def _parse(self, text):
        if self.format == "xml":
            return super()._parse(text)
        return {name: str(value) for name, value in json.loads(text).items()}

    def _read(self, status, body, asked):
        seen = super()._read(status, body, asked)
        return (
            Seen("failure", "a response cannot carry a message") if seen and seen.how == "passive" else seen
        )


@asynccontextmanager
async def one_api(*services):
    """Gives an address that serves the API of all the stand-ins, each by its AppID and its tokens."""

    async def call(request):
        if token := request.query.get("access_token"):
            owners = (each for each in services if token in each.api.tokens)
        else:
            app_id = (await request.json())["appid"]
            owners = (each for each in services if each.app_id == app_id)
        return await next(owners, services[0]).api.call(request)

    app = web.Application()
    app.add_routes([web.route("*", "/cgi-bin/{name:.+}", call)])
    async with TestServer(app) as server:
        yield str(server.make_url(""))
