"""The web chat as a channel. The page posts messages, and long-polls for the conversation."""

from base64 import b64decode
from collections.abc import Sequence
from functools import partial

from aiohttp import web
from aiohttp.typedefs import Handler

from huoji.adapters.chats import Chats
from huoji.adapters.ports import Channel, Gateway, SharedState, TooLarge
from huoji.adapters.web.page import STATIC, Storefront, is_embedded, render_page, render_widget
from huoji.adapters.web.posts import read_post
from huoji.adapters.web.rendering import chat_as_json
from huoji.adapters.web.visitors import CHANNEL, Visitors
from huoji.messages import Attachment, Outgoing

LONG_POLL_SECONDS = 25
MAX_UNANSWERED = 20
_FILES = {"chat.css": "text/css"} | {
    f"{name}.js": "text/javascript" for name in ("chat", "host", "lines", "links", "outgoing", "server")
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' blob: data: https:; "  # A product's picture is on the shop's own site.
    "base-uri 'none'; form-action 'none'; frame-ancestors {ancestors}"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY.format(ancestors="'none'"),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class WebChannel(Channel):
    name = CHANNEL

    def __init__(
        self, gateway: Gateway, chats: Chats, storefront: Storefront, pacing: SharedState | None
    ) -> None:
        """Without `pacing` there are no limits for an address."""
        self._gateway = gateway
        self._chats = chats
        self._storefront = storefront
        self._visitors = Visitors(storefront.public_url, pacing)

    def routes(self) -> Sequence[web.RouteDef]:
        return [
            web.get("/chat{slash:/?}", _with_headers(self._page)),
            web.get("/chat/lines", _with_headers(self._lines)),
            web.post("/chat/messages", _with_headers(self._message)),
            web.get("/chat/photos/{id:[0-9]{1,9}}", _with_headers(self._photo)),
            web.get("/chat/files/{id:[0-9]{1,9}}", _with_headers(self._file)),
            web.get("/chat/widget.js", _with_headers(self._widget)),
            *(web.get(f"/chat/static/{name}", _with_headers(partial(_static, name))) for name in _FILES),
        ]

    async def receive(self) -> None:
        await self._chats.watch()

    async def send(self, outgoing: Outgoing) -> None:
        """A stored reply is delivered: an open page reads it now, and a closed one when it is next opened."""

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        if len(content := b64decode(attachment.ref)) > max_bytes:
            raise TooLarge
        return content

    async def _page(self, request: web.Request) -> web.Response:
        await self._visitors.limit(request, "reads")
        response = web.Response(text=await render_page(request, self._storefront), content_type="text/html")
        if not is_embedded(request):
            self._visitors.welcome(request, response)
        elif origins := self._storefront.options.current.origins:
            response.headers["Content-Security-Policy"] = _POLICY.format(ancestors=" ".join(origins))
        return response

    async def _widget(self, _: web.Request) -> web.Response:
        """Every page of the shop's site loads it, so it is cached and counts against no limit."""
        headers = {"Cache-Control": "max-age=60", "Cross-Origin-Resource-Policy": "cross-origin"}
        return web.Response(
            text=render_widget(self._storefront), content_type="text/javascript", headers=headers
        )

    async def _lines(self, request: web.Request) -> web.Response:
        key = self._visitors.conversation(request)
        await self._visitors.limit(request, "reads")
        if (after := request.query.get("after")) is not None:
            if not (after.isdecimal() and len(after) < 20):
                raise web.HTTPBadRequest(text="after must be the position of an earlier answer.")
            if not await self._chats.wait(key, int(after), LONG_POLL_SECONDS):
                raise web.HTTPServiceUnavailable(text="The server is stopping.")
        return web.json_response(chat_as_json(await self._chats.read(key)))

    async def _message(self, request: web.Request) -> web.Response:
        key = self._visitors.conversation(request)
        await self._visitors.limit(request, "messages")
        post = await read_post(request)
        chat = await self._chats.read(key)
        if chat.unanswered >= MAX_UNANSWERED:
            raise web.HTTPTooManyRequests(text="Wait for the answers to your earlier messages.")
        if not chat.lines:
            await self._visitors.limit(request, "new_visitors")
        if post.photo:
            await self._visitors.limit(request, "photos")
        await self._gateway.submit(post.incoming(key, self._storefront.options.current.origins))
        return web.json_response(chat_as_json(await self._chats.read(key)), status=202)

    async def _photo(self, request: web.Request) -> web.Response:
        return web.Response(body=await self._attachment(request), content_type="image/jpeg")

    async def _file(self, request: web.Request) -> web.Response:
        """A browser saves it and never opens it. The page gives it its name."""
        return web.Response(
            body=await self._attachment(request), headers={"Content-Disposition": "attachment"}
        )

    async def _attachment(self, request: web.Request) -> bytes:
        key = self._visitors.conversation(request)
        await self._visitors.limit(request, "reads")
        if not (content := await self._chats.attachment(key, int(request.match_info["id"]))):
            raise web.HTTPNotFound
        return content


async def _static(name: str, _: web.Request) -> web.FileResponse:
    # The type is stated, since some systems' registries call a script plain text.
    return web.FileResponse(STATIC / name, headers={"Content-Type": f"{_FILES[name]}; charset=utf-8"})


def _with_headers(handler: Handler) -> Handler:
    async def handle(request: web.Request) -> web.StreamResponse:
        try:
            response = await handler(request)
        except web.HTTPException as refusal:
            refusal.headers.update(_HEADERS)
            raise
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return handle
