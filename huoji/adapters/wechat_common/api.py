"""Calls to WeChat's API, with an access token that all processes share."""

import asyncio
import io
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import aiohttp

from huoji import clock
from huoji.adapters.ports import SharedState
from huoji.adapters.wechat_common.errors import STALE_TOKEN, ApiError, Unreachable
from huoji.adapters.wechat_common.names import SettingNames

T = TypeVar("T")

_UPLOAD_SECONDS = 40
_RENEW_SECONDS = 240
"""WeChat hands out the next token only in the last five minutes of the current one."""


@dataclass(frozen=True)
class Credentials:
    """The call that gets a token."""

    account: str
    call: str
    body: Mapping[str, str] | None = field(default=None, repr=False)
    query: Mapping[str, str] = field(default_factory=dict, repr=False)


def stable_token(app_id: str, secret: str) -> Credentials:
    """Never forced: that would revoke the token of everything else that uses the account."""
    body = {"grant_type": "client_credential", "appid": app_id, "secret": secret}
    return Credentials(app_id, "stable_token", body)


class Http:
    def __init__(self, names: SettingNames) -> None:
        self.names = names
        self._session: aiohttp.ClientSession | None = None

    @asynccontextmanager
    async def request(
        self, method: str, url: str, seconds: float, **options: Any
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        self._session = self._session or aiohttp.ClientSession()
        try:
            async with asyncio.timeout(seconds), self._session.request(method, url, **options) as response:
                if response.status != 200:
                    raise Unreachable(f"HTTP {response.status}", self.names)
                yield response
        except (aiohttp.ClientError, TimeoutError) as error:
            # aiohttp's own message may quote the URL, which holds the access token.
            raise Unreachable(type(error).__name__, self.names) from None

    async def close(self) -> None:
        if self._session:
            await self._session.close()


class Api:
    def __init__(self, http: Http, state: SharedState, url: str, credentials: Credentials, seconds: float):
        self.url = f"{url.rstrip('/')}/cgi-bin"
        self._http = http
        self._state = state
        self._seconds = seconds
        self._credentials = credentials
        self._note = f"token:{credentials.account}"
        self._token: dict[str, Any] | None = None
        self._renewal: asyncio.Task[str] | None = None

    async def post(self, name: str, body: Mapping[str, Any]) -> dict[str, Any]:
        return await self.with_token(lambda token: self._call(name, body, {"access_token": token}))

    async def upload(self, kind: str, name: str, mime: str, content: bytes) -> str:
        """The id of a temporary file, which WeChat keeps for three days."""

        async def post(token: str) -> str:
            form = aiohttp.FormData(quote_fields=False)
            form.add_field("media", io.BytesIO(content), filename=name, content_type=mime)
            query, url = {"access_token": token, "type": kind}, f"{self.url}/media/upload"
            async with self._http.request("POST", url, _UPLOAD_SECONDS, params=query, data=form) as response:
                return str(read_answer(await response.read(), self._http.names)["media_id"])

        return await self.with_token(post)

    async def with_token(self, call: Callable[[str], Awaitable[T]]) -> T:
        """Run `call`, and once more with a new token if WeChat rejects the first."""
        token = await self._current_token()
        try:
            return await call(token)
        except ApiError as error:
            if error.code not in STALE_TOKEN:
                raise
        return await call(await self._current_token(rejected=token))

    async def fetch_token(self) -> str:
        answer = await self._call(self._credentials.call, self._credentials.body, self._credentials.query)
        token = {"value": answer["access_token"], "expires": clock.now().timestamp() + answer["expires_in"]}
        self._token = await self._state.update(self._note, lambda _: token)
        return str(token["value"])

    async def _current_token(self, rejected: str | None = None) -> str:
        if token := self._usable_token(rejected):
            return token
        if self._renewal is None or self._renewal.done():
            self._renewal = asyncio.create_task(self._renew(rejected))
        return await asyncio.shield(self._renewal)

    async def _renew(self, rejected: str | None) -> str:
        self._token = await self._state.get(self._note)
        return self._usable_token(rejected) or await self.fetch_token()

    def _usable_token(self, rejected: str | None) -> str | None:
        if not self._token or self._token["expires"] - clock.now().timestamp() < _RENEW_SECONDS:
            return None
        return None if self._token["value"] == rejected else str(self._token["value"])

    async def _call(
        self, name: str, body: Mapping[str, Any] | None, query: Mapping[str, str]
    ) -> dict[str, Any]:
        method, data = "GET", None
        if body is not None:
            # WeChat does not understand \uXXXX escapes.
            raw = json.dumps(body, ensure_ascii=False).encode()
            method, data = "POST", aiohttp.BytesPayload(raw, content_type="application/json")
        async with self._http.request(
            method, f"{self.url}/{name}", self._seconds, params=query, data=data
        ) as response:
            return read_answer(await response.read(), self._http.names)


def read_answer(body: bytes, names: SettingNames) -> dict[str, Any]:
    try:
        answer = json.loads(body.decode(errors="replace"), strict=False)  # it may quote any customer
    except ValueError:
        answer = None
    if not isinstance(answer, dict):
        raise Unreachable("the answer is not WeChat's JSON", names)
    if answer.get("errcode"):
        raise ApiError(answer["errcode"], answer.get("errmsg", ""), names)
    return answer
