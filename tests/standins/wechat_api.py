"""The API half of the WeChat stand-in. As on the platform, an error is HTTP 200 with an `errcode`."""

import asyncio
import json
import secrets
from collections import defaultdict, deque
from datetime import timedelta

from aiohttp import web

from huoji import clock
from tests.standins.wechat_customer import Seen

TEXT_BYTES = 2048
ERRORS = {
    -1: "system error",
    40001: "invalid credential, access_token is invalid or not latest",
    40003: "invalid openid",
    40007: "invalid media_id",
    40013: "invalid appid",
    40016: "invalid button size",
    40018: "invalid button name size",
    40033: "invalid charset",
    40125: "invalid appsecret",
    40164: "invalid ip 203.0.113.7 ipv6 ::ffff:203.0.113.7, not in whitelist",
    42001: "access_token expired",
    44004: "empty content",
    45002: "content size out of limit",
    45009: "reach max api daily quota limit",
    45011: "api minute-quota reach limit",
    45015: "response out of time limit or subscription is canceled",
    45047: "out of response count limit",
    45072: "invalid command",
    45080: "need sending message to user in 30s",
    45081: "you are already typing",
    48001: "api unauthorized",
}


class Refusal(Exception):
    pass


class Api:
    TOKEN_CALL = "stable_token"
    NOT_ALLOW_LISTED = 40164

    def __init__(self, wechat):
        self.wechat = wechat
        self.calls = []
        """The name of every call, such as "message/custom/send", refused ones too."""
        self.menu = None
        self.uploaded = []
        self.tokens = {}
        self.faults = defaultdict(deque)
        self._files = {}

    def routes(self):
        return [web.route("*", "/cgi-bin/{name:.+}", self.call), web.get("/files/{id}", self._file)]

    def keep(self, data, mime):
        media_id = secrets.token_urlsafe(16)
        self._files[media_id] = (data, mime)
        return media_id

    def handlers(self):
        return {
            ("POST", "stable_token"): self._stable_token,
            ("POST", "message/custom/send"): self._push,
            ("POST", "message/custom/typing"): self._typing,
            ("POST", "menu/create"): self._create_menu,
            ("GET", "media/get"): self._media,
            ("POST", "media/upload"): self._upload,
        }

    async def call(self, request):
        name = request.match_info["name"]
        self.calls.append(name)
        handler = self.handlers().get((request.method, name))
        if handler is None:
            raise web.HTTPNotFound
        is_form = request.content_type == "multipart/form-data"
        raw = "" if is_form else await request.text()
        fields = {**request.query, **(await request.post() if is_form else {})}
        try:
            if self.faults[name]:
                await self._misbehave(self.faults[name].popleft(), request)
            if not self.wechat.allow_listed:
                raise Refusal(self.NOT_ALLOW_LISTED)
            if name != self.TOKEN_CALL:
                self._authorise(request.query.get("access_token"))
            if "\\u" in raw.replace("\\\\", ""):
                raise Refusal(40033)
            result = handler(json.loads(raw) if raw else fields) or {"errcode": 0, "errmsg": "ok"}
        except Refusal as refusal:
            [code] = refusal.args
            result = {"errcode": code, "errmsg": f"{ERRORS.get(code, 'error')} rid: {secrets.token_hex(8)}"}
        if isinstance(result, web.Response):
            return result
        return web.Response(text=json.dumps(result), content_type="text/plain")

    async def _misbehave(self, fault, request):
        if isinstance(fault, int):
            raise Refusal(fault)
        while fault == "hang" and request.transport:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        if fault == "disconnect":
            request.transport.abort()
        raise web.HTTPBadGateway

    def _authorise(self, token):
        if token not in self.tokens:
            raise Refusal(40001)
        if self.tokens[token] <= clock.now():
            raise Refusal(42001)
        if not self.wechat.verified:
            raise Refusal(48001)

    def _stable_token(self, body):
        if body["appid"] != self.wechat.app_id:
            raise Refusal(40013)
        if body["secret"] != self.wechat.app_secret:
            raise Refusal(40125)
        if body.get("force_refresh"):
            self.tokens.clear()
        token = next(reversed(self.tokens), None)
        if token is None or clock.seconds_until(self.tokens[token]) < 300:
            token = f"access-{secrets.token_hex(16)}"
            self.tokens[token] = clock.now() + timedelta(hours=2)
        return {"access_token": token, "expires_in": int(clock.seconds_until(self.tokens[token]))}

    def _push(self, body):
        customer = self._addressee(body)
        if body["msgtype"] == "image":
            picture = self.kept(body["image"]["media_id"])
            self._spend(customer)
            return customer.show(Seen("picture", content=picture))
        text = body["text"]["content"]
        if not text:
            raise Refusal(44004)
        if len(text.encode()) > TEXT_BYTES:
            raise Refusal(45002)
        self._spend(customer)
        return customer.show(Seen("push", text))

    def _typing(self, body):
        customer, now = self._addressee(body), clock.now()
        if body["command"] != "Typing":
            raise Refusal(45072)
        if customer.acted_at is None or now - customer.acted_at > timedelta(seconds=30):
            raise Refusal(45080)
        if customer.typing_until and now < customer.typing_until:
            raise Refusal(45081)
        if self.wechat.typing_spends_allowance:
            self._spend(customer)
        customer.typing_until = now + timedelta(seconds=15)

    def _addressee(self, body):
        if body["touser"] not in self.wechat.customers:
            raise Refusal(40003)
        return self.wechat.customers[body["touser"]]

    def _spend(self, customer):
        current = [grant for grant in customer.grants.values() if grant["until"] > clock.now()]
        if not current:
            raise Refusal(45015)
        if not (usable := [grant for grant in current if grant["left"]]):
            raise Refusal(45047)
        min(usable, key=lambda grant: grant["until"])["left"] -= 1

    def _create_menu(self, body):
        bar = body["button"]
        lists = [button.get("sub_button", []) for button in bar]
        if not 1 <= len(bar) <= 3 or any(len(items) > 5 for items in lists):
            raise Refusal(40016)
        names = [(button["name"], 16) for button in bar] + [(i["name"], 60) for items in lists for i in items]
        if any(len(name.encode()) > limit for name, limit in names):
            raise Refusal(40018)
        self.menu = bar

    def kept(self, media_id):
        if media_id not in self._files:
            raise Refusal(40007)
        return self._files[media_id][0]

    def _upload(self, form):
        media = form["media"]
        if form["type"] == "image" and not media.filename.endswith((".jpg", ".png")):
            raise Refusal(40005)
        self.uploaded.append(media.filename)
        with media.file:
            return {"media_id": self.keep(media.file.read(), media.content_type)}

    def _media(self, query):
        if query["media_id"] not in self._files:
            raise Refusal(40007)
        data, mime = self._files[query["media_id"]]
        if mime.startswith("video/"):
            return {"video_url": f"{self.wechat.url}/files/{query['media_id']}"}
        return web.Response(body=data, content_type=mime)

    async def _file(self, request):
        """Sent in chunks, so that its size is not known ahead."""
        data, mime = self._files[request.match_info["id"]]
        response = web.Response(body=data, content_type=mime)
        response.enable_chunked_encoding()
        return response
