"""A running shop with customers on both platforms, and staff who use its console over HTTP."""

from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

import aiohttp
from bs4 import BeautifulSoup
from yarl import URL

from huoji.console.accounts import Accounts
from huoji.console.sessions import Sessions
from tests.shops import open_shop, serving, until
from tests.standins.telegram import TelegramStandIn
from tests.standins.wechat import WeChatStandIn

PASSWORD = "correct horse battery"


@dataclass
class Page:
    status: int
    headers: object
    body: bytes

    @property
    def html(self):
        return BeautifulSoup(self.body.decode(errors="replace"), "lxml")

    @property
    def text(self):
        return " ".join(self.html.get_text(" ").split())

    def texts(self, selector):
        return [" ".join(each.get_text(" ").split()) for each in self.html.select(selector)]

    def value(self, name):
        return self.html.select_one(f"[name={name}]")["value"]


class Browser:
    """It follows no redirect, and sends forms as the console's script does."""

    def __init__(self, url, http):
        self.url, self.http, self.csrf = url, http, ""

    async def get(self, path, **options):
        return await self.request("GET", path, **options)

    async def post(self, path, file=None, **fields):
        pairs = [
            (name, each)
            for name, value in ({"csrf": self.csrf} | fields).items()
            for each in (value if isinstance(value, list) else [value])
        ]
        data = aiohttp.FormData(pairs, quote_fields=False)
        if file:
            data.add_field("file", file[1], filename=file[0])
        return await self.request("POST", path, data=data, headers={"Huoji-Script": "1"})

    async def request(self, method, path, **options):
        address = URL(self.url + path, encoded=True)
        async with self.http.request(method, address, allow_redirects=False, **options) as response:
            return Page(response.status, response.headers, await response.read())

    async def open(self, path):
        """Get a page, and take up its forms' token."""
        page = await self.get(path)
        self.csrf = page.value("csrf")
        return page

    async def log_in(self, name, password=PASSWORD):
        await self.open("/console/login")
        answer = await self.post("/console/login", name=name, password=password)
        if answer.status == 204:
            await self.open("/console")
        return answer


class RunningShop:
    def __init__(self, stack, app, told, telegram, wechat):
        self._stack = stack
        self.app, self.told, self.telegram, self.wechat = app, told, telegram, wechat
        self.url = f"http://127.0.0.1:{app.directory.settings.huoji_port}"
        self.accounts = Accounts(app.database)

    @property
    def setup_path(self):
        return URL(self.told[-1].split()[-1]).path

    async def browser(self):
        http = aiohttp.ClientSession(
            cookie_jar=aiohttp.CookieJar(unsafe=True), headers={"Accept-Language": "en"}
        )
        return Browser(self.url, await self._stack.enter_async_context(http))

    async def session(self, name, role):
        """A session's token. It has no password, which takes long to hash."""
        account = await self.accounts.named(name) or await self.accounts.add(name, role)
        return await Sessions(self.app.database).begin(account)

    async def staff(self, name="Ann", role="admin"):
        browser = await self.browser()
        browser.http.cookie_jar.update_cookies({"huoji_session": await self.session(name, role)})
        await browser.open("/console")
        return browser

    async def customer(self, name="Customer", linked_to=None):
        customer = self.telegram.customer(name=name)
        if linked_to:
            await customer.ask((await self.app.shop.identity.mint_link(linked_to)).code)
        return customer

    async def hand_off(self, customer):
        """The ticket that their request for a person opens."""
        await customer.ask("转人工")
        return (await self.app.shop.tickets.listing(kind="handoff", limit=1))[0]

    async def ask_refund(self, customer, order_id, words=""):
        await customer.ask(f"{order_id} 我要退款{words}")
        await customer.ask("确认")
        return (await self.app.shop.refunds.listing(order_id=order_id))[0]


@asynccontextmanager
async def running_shop(folder, sample="geek-mall", config=None, **settings):
    async with AsyncExitStack() as stack:
        telegram = await stack.enter_async_context(TelegramStandIn(rate_limits=False))
        wechat = await stack.enter_async_context(WeChatStandIn())
        settings |= {name.lower(): value for name, value in wechat.environment.items()}
        settings |= {"telegram_bot_token": telegram.token, "telegram_api_url": telegram.url}
        app = await stack.enter_async_context(open_shop(folder, sample, config, **settings))
        told = await stack.enter_async_context(serving(app))
        await until(lambda: told)
        shop = RunningShop(stack, app, told, telegram, wechat)
        wechat.callback_url = f"{shop.url}/wechat"
        yield shop


async def hears(customer, words):
    def heard():
        return customer.texts if hasattr(customer, "texts") else [each.text for each in customer.received]

    def said():
        return next((text for text in heard() if words in text), None)

    try:
        return await until(said, 15)
    except TimeoutError:
        raise AssertionError(f"{words!r} is not in {heard()}") from None
