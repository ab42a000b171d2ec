"""WeChat Customer Service on loopback: it announces messages to the bot, and serves the API that reads them.

async with CustomerServiceStandIn() as kf:
    ...  # start the bot with kf.environment
    kf.callback_url = f"{bot_url}/wechat/kf"
    assert "7 天" in await kf.customer("zhang").ask("退货政策")
"""

import asyncio
import secrets
from dataclasses import dataclass, field
from datetime import timedelta

import aiohttp

from huoji import clock
from tests.standins.wechat import WeChatStandIn, to_xml
from tests.standins.wechat_crypto import encrypt, sign
from tests.standins.wechat_kf_api import CustomerServiceApi
from tests.standins.wechat_kf_customer import Customer


@dataclass
class CustomerServiceStandIn(WeChatStandIn):
    """Every field is a switch that may be changed while it runs. `app_id` is the CorpID."""

    app_id: str = "ww0123456789abcdef"
    app_secret: str = "stand-in-kf-secret"
    token: str = "standinkftoken"
    accounts: dict = field(default_factory=lambda: {"wkShop": "小店客服"})
    api_enabled: bool = True
    has_own_welcome: bool = False
    calls_back: bool = True
    page_size: int = 1000
    empty_pages: int = 0
    """So many pages that are empty, yet have more, come before each real one."""

    # What is not confirmed.
    token_seconds: int = 7200
    most_customers: int | None = None
    """About 100 for a company that is not verified."""
    reads_without_token: int = 5
    """In a minute."""
    refuses_stale_token: bool = True
    """With 95007. Otherwise it counts as no token."""
    repeat_error: int | None = 95033
    """For a `msgid` that was used before. With None, the message is shown again."""
    refuses_at_once: bool = False
    """With 95001, 95002 and 95013. Otherwise the call succeeds, and a failure event follows."""
    agents_take_new_sessions: bool = False
    tap_renews_allowance: bool = True
    lists_accounts: bool = True

    _api_type = CustomerServiceApi

    async def __aenter__(self):
        self.feeds = {}
        self.callback_tokens = {}
        self._callbacks = set()
        return await super().__aenter__()

    async def __aexit__(self, *details):
        for task in self._callbacks:
            task.cancel()
        await asyncio.gather(*self._callbacks, return_exceptions=True)
        await super().__aexit__(*details)

    @property
    def environment(self):
        return {
            "WECHAT_KF_CORP_ID": self.app_id,
            "WECHAT_KF_SECRET": self.app_secret,
            "WECHAT_KF_TOKEN": self.token,
            "WECHAT_KF_AES_KEY": self.aes_key,
            "WECHAT_KF_API_URL": self.url,
        }

    def customer(self, openid="customer", account="wkShop"):
        return self.customers.setdefault((account, openid), Customer(self, openid, account))

    def publish(self, account, origin, msgtype, details, *, ago=timedelta(0), **fields):
        """Add an item to the account's feed, and call back. Returns its `msgid`."""
        sent = int((clock.now() - ago).timestamp())
        item = {"msgid": secrets.token_urlsafe(18), "send_time": sent, "origin": origin, "msgtype": msgtype}
        self.feeds.setdefault(account, []).append(item | {msgtype: details} | fields)
        if self.calls_back and self.callback_url:
            task = asyncio.create_task(self.announce(account))
            self._callbacks.add(task)
            task.add_done_callback(self._callbacks.discard)
        return item["msgid"]

    async def announce(self, account, event="kf_msg_or_event"):
        """Whether one of the deliveries was acknowledged."""
        token = secrets.token_urlsafe(24)
        self.callback_tokens[token] = clock.now() + timedelta(minutes=10)
        created = int(clock.now().timestamp())
        xml = to_xml(
            ToUserName=self.app_id,
            CreateTime=created,
            MsgType="event",
            Event=event,
            Token=token,
            OpenKfId=account,
        )
        for _ in range(self.deliveries):
            try:
                async with asyncio.timeout(self.time_limit):
                    return await self.post(*self.wrap(xml)) == (200, "")
            except (TimeoutError, aiohttp.ClientError):
                continue
        return False

    async def check_url(self):
        echo = str(secrets.randbits(60))
        query, encrypted = self._sealed(echo)
        async with self._http.get(self.callback_url, params=query | {"echostr": encrypted}) as response:
            return response.status == 200 and await response.text() == echo

    def wrap(self, xml):
        query, encrypted = self._sealed(xml)
        return query, to_xml(ToUserName=self.app_id, AgentID="", Encrypt=encrypted)

    def _sealed(self, text):
        timestamp, nonce = str(int(clock.now().timestamp())), str(secrets.randbits(30))
        encrypted = encrypt(self.aes_key, self.app_id, text)
        signature = sign(self.token, timestamp, nonce, encrypted)
        return {"msg_signature": signature, "timestamp": timestamp, "nonce": nonce}, encrypted
