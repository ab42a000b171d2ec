"""A customer on the chat page, without the browser."""

import secrets
from contextlib import asynccontextmanager

from aiohttp import ClientSession, CookieJar


class WebVisitor:
    def __init__(self, http):
        self.http = http

    async def post(self, headers=None, **body):
        body = {"id": secrets.token_hex(8)} | body
        async with self.http.post("/chat/messages", json=body, headers=headers) as response:
            await response.read()
            return response

    async def chat(self, **query):
        async with self.http.get("/chat/lines", params=query, raise_for_status=True) as response:
            return await response.json()

    async def until(self, condition):
        chat = await self.chat()
        while not condition(chat):
            chat = await self.chat(after=chat["position"])
        return chat

    async def say(self, text="", **body):
        """Gives the bot's answer."""
        assert (await self.post(text=text, **body)).status == 202
        return (await self.until(lambda chat: not chat["answering"]))["lines"][-1]


@asynccontextmanager
async def visiting(app):
    url = f"http://127.0.0.1:{app.directory.settings.huoji_port}"
    async with ClientSession(url, cookie_jar=CookieJar(unsafe=True, treat_as_secure_origin=[url])) as http:
        visitor = WebVisitor(http)
        async with http.get("/chat", raise_for_status=True) as response:
            visitor.response, visitor.page = response, await response.text()
        yield visitor


async def staff_reply(services, text):
    """To the one hand-off that there is."""
    (ticket,) = [each for each in await services.shop.tickets.listing() if each.kind == "handoff"]
    await services.staff_replies.send(ticket.reference, "amy", text, once_key=secrets.token_hex(8))
    services.signals.notify("outbox")
