"""Who is calling, and whether they may."""

import re
import secrets
from hashlib import sha256
from math import ceil
from typing import Literal

from aiohttp import web

from huoji.adapters.ports import SharedState
from huoji.adapters.web.addresses import caller_address
from huoji.messages import ConversationKey

CHANNEL = "web"
COOKIE = "huoji_visitor"
HEADER = "Huoji-Visitor"
"""The bubble sends its token in this, since a frame on another site may get no cookies."""
COOKIE_SECONDS = 30 * 24 * 3600
_TOKEN = re.compile(r"[\w-]{43}", re.ASCII)

Use = Literal["reads", "messages", "new_visitors", "photos"]
# How many in how many seconds, from one address: a visitor costs nothing to make.
LIMITS: dict[Use, tuple[int, int]] = {
    "reads": (600, 60),
    "messages": (200, 600),
    "new_visitors": (20, 3600),
    "photos": (30, 3600),
}


class Visitors:
    def __init__(self, public_url: str, pacing: SharedState | None) -> None:
        self._public_url = public_url
        self._pacing = pacing

    def welcome(self, request: web.Request, response: web.Response) -> None:
        response.set_cookie(
            COOKIE,
            _token(request) or secrets.token_urlsafe(32),
            max_age=COOKIE_SECONDS,
            path="/chat",
            httponly=True,
            samesite="Lax",
            secure=self._public_url.startswith("https://"),
        )

    def conversation(self, request: web.Request) -> ConversationKey:
        """Named by the token's digest, so that reading the database lets nobody pose as a visitor."""
        origin = request.headers.get("Origin")
        foreign = origin and origin != self._public_url and origin.partition("://")[2] != request.host
        site = request.headers.get("Sec-Fetch-Site")
        if site not in ("same-origin", "none") and (site or foreign):
            raise web.HTTPForbidden(text="Another site may not use this chat.")
        if not (token := _token(request)):
            raise web.HTTPUnauthorized(text="Open /chat first, with cookies allowed.")
        return ConversationKey(CHANNEL, sha256(token.encode()).hexdigest()[:32])

    async def limit(self, request: web.Request, use: Use) -> None:
        address = caller_address(request, self._public_url)
        if self._pacing and (pause := await self._pacing.pace(f"{use}:{address}", *LIMITS[use])):
            raise web.HTTPTooManyRequests(
                text=f"Too many {use.replace('_', ' ')} from this address.",
                headers={"Retry-After": str(ceil(pause))},
            )


def _token(request: web.Request) -> str | None:
    token = request.headers.get(HEADER) or request.cookies.get(COOKIE, "")
    return token if _TOKEN.fullmatch(token) else None
