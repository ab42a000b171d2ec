"""WeChat on loopback: it delivers customers' messages to the bot, and serves the API that the bot calls.

async with WeChatStandIn(mode="safe", verified=False) as wx:
    ...  # start the bot with wx.environment
    wx.callback_url = f"{bot_url}/wechat"
    assert "7 天" in await wx.customer("zhang").ask("退货政策")
"""

import asyncio
import secrets
from dataclasses import dataclass
from typing import Literal
from xml.etree import ElementTree

import aiohttp
from aiohttp import web

from huoji import clock
from tests.standins.wechat_api import TEXT_BYTES, Api
from tests.standins.wechat_crypto import decrypt, encrypt, sign
from tests.standins.wechat_customer import Customer, Exchange, Seen


@dataclass
class WeChatStandIn:
    """Every field is a switch that may be changed while it runs."""

    callback_url: str = ""
    mode: Literal["plain", "compatible", "safe"] = "safe"
    verified: bool = True
    """An unverified account gets a token, and 48001 for everything else."""
    deliveries: int = 3
    time_limit: float = 5.0
    allow_listed: bool = True
    resets_allowance: bool = True
    typing_spends_allowance: bool = False
    account: str = "gh_0123456789ab"
    app_id: str = "wx0123456789abcdef"
    app_secret: str = "stand-in-app-secret"
    token: str = "standintoken"
    aes_key: str = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFG"

    _api_type = Api

    async def __aenter__(self):
        self.api = self._api_type(self)
        self.customers = {}
        self.exchanges = []
        app = web.Application()
        app.add_routes(self.api.routes())
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self._http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, force_close=True))
        return self

    async def __aexit__(self, *_):
        await self._http.close()
        await self._runner.cleanup()

    @property
    def environment(self):
        """The settings that connect `huoji serve` to this account."""
        return {
            "WECHAT_APP_ID": self.app_id,
            "WECHAT_APP_SECRET": self.app_secret,
            "WECHAT_TOKEN": self.token,
            "WECHAT_API_URL": self.url,
        } | ({} if self.mode == "plain" else {"WECHAT_AES_KEY": self.aes_key})

    def customer(self, openid="customer"):
        if openid not in self.customers:
            self.customers[openid] = Customer(self, openid)
        return self.customers[openid]

    def fail(self, call, fault, times=1):
        """Spoil the next calls of an API, with an errcode, "hang", "disconnect" or "bad gateway"."""
        self.api.faults[call].extend([fault] * times)

    def revoke_tokens(self):
        self.api.tokens.clear()

    async def check_url(self):
        """Whether the bot passes the check that WeChat makes when the owner saves the server's address."""
        echo = str(secrets.randbits(60))
        async with self._http.get(self.callback_url, params=self.signed() | {"echostr": echo}) as response:
            return response.status == 200 and await response.text() == echo

    async def call_back(self, customer, **fields):
        created = int(clock.now().timestamp())
        xml = to_xml(ToUserName=self.account, FromUserName=customer.openid, CreateTime=created, **fields)
        return await self.deliver(xml)

    async def deliver(self, xml):
        """Deliver a payload until the bot responds or the deliveries run out. Call it again to repeat one."""
        fields, now = from_xml(xml), asyncio.get_running_loop().time
        exchange, started = Exchange(xml), now()
        self.exchanges.append(exchange)
        exchange.seen = Seen("failure", "no response in time")
        while exchange.deliveries < self.deliveries:
            exchange.deliveries += 1
            ends = now() + self.time_limit
            query, body = self.wrap(xml)
            try:
                async with asyncio.timeout(self.time_limit):
                    exchange.status, answer = await self.post(query, body)
            except (TimeoutError, aiohttp.ClientError):
                await asyncio.sleep(ends - now())
                continue
            try:
                exchange.seen = self._read(exchange.status, answer, fields)
            except (ValueError, KeyError, ElementTree.ParseError) as error:
                exchange.seen = Seen("failure", repr(error))
            break
        exchange.seconds = now() - started
        if exchange.seen:
            self.customer(fields["FromUserName"]).show(exchange.seen)
        return exchange

    def signed(self):
        timestamp, nonce = str(int(clock.now().timestamp())), str(secrets.randbits(30))
        return {"signature": sign(self.token, timestamp, nonce), "timestamp": timestamp, "nonce": nonce}

    def wrap(self, xml):
        """The query and body of one delivery."""
        fields = from_xml(xml)
        query = self.signed() | {"openid": fields["FromUserName"]}
        if self.mode == "plain":
            return query, xml
        encrypted = encrypt(self.aes_key, self.app_id, xml)
        signature = sign(self.token, query["timestamp"], query["nonce"], encrypted)
        clear = fields if self.mode == "compatible" else {"ToUserName": fields["ToUserName"]}
        return query | {"encrypt_type": "aes", "msg_signature": signature}, to_xml(**clear, Encrypt=encrypted)

    async def post(self, query, body):
        headers = {"Content-Type": "text/xml"}
        async with self._http.post(self.callback_url, params=query, data=body, headers=headers) as response:
            return response.status, await response.text()

    def _parse(self, text):
        return from_xml(text)

    def _read(self, status, body, asked):
        _require(status == 200, f"HTTP {status}")
        if body in ("", "success"):
            return None
        reply = self._parse(body)
        if "Encrypt" in reply:
            _require(self.mode != "plain", "an encrypted reply in plain mode")
            signature = sign(self.token, reply["TimeStamp"], reply["Nonce"], reply["Encrypt"])
            _require(reply["MsgSignature"] == signature, "wrong MsgSignature")
            reply = self._parse(decrypt(self.aes_key, self.app_id, reply["Encrypt"]))
        else:
            _require(self.mode != "safe", "a plaintext reply in safe mode")
        _require(reply["ToUserName"] == asked["FromUserName"], "wrong ToUserName")
        _require(reply["FromUserName"] == asked["ToUserName"], "wrong FromUserName")
        _require(reply["CreateTime"].isdigit(), "CreateTime is not whole seconds")
        if reply["MsgType"] == "transfer_customer_service":
            _require(asked["MsgType"] != "event", "an event cannot be transferred")
            return Seen("transfer")
        _require(reply["MsgType"] == "text", "unknown MsgType")
        _require(0 < len(reply["Content"].encode()) <= TEXT_BYTES, "empty or oversized Content")
        return Seen("passive", reply["Content"])


def to_xml(**fields):
    def content(value):
        return f"<![CDATA[{value.replace(']]>', ']]]]><![CDATA[>')}]]>" if isinstance(value, str) else value

    return (
        "<xml>" + "".join(f"<{name}>{content(value)}</{name}>" for name, value in fields.items()) + "</xml>"
    )


def from_xml(xml):
    return {child.tag: child.text or "" for child in ElementTree.fromstring(xml)}


def _require(condition, problem):
    if not condition:
        raise ValueError(problem)
