"""The HTTP client for providers, and their errors in words that are safe to log."""

import asyncio
import json
import mimetypes
import re
from typing import Any

import aiohttp
import httpx2
from aiohttp_socks import ProxyConnectionError, ProxyConnector, ProxyError, ProxyTimeoutError
from pydantic_core import to_json
from yarl import URL

from huoji.agents.models.endpoint import Endpoint
from huoji.proxies import proxy_for, without_password

MOST_CONNECTIONS = 2048
CONNECT_SECONDS, KEEP_ALIVE_SECONDS = 5, 30
_NETWORK_ERRORS = (aiohttp.ClientError, OSError, ProxyError, ProxyConnectionError, ProxyTimeoutError)
_ADVICE = {
    400: "it refused the request; check the model's name, the account's balance, and that it can call tools",
    401: "it refused the API key",
    402: "the account has no credit left",
    403: "the API key may not use this model, or not from this region",
    404: "it knows no such model or address; check the model's name, and that the base URL ends in /v1",
    407: "the proxy wants a user name and a password",
    429: "too many requests, or the account's quota is spent",
}
_CODE = re.compile(r"[A-Za-z][\w.-]{1,47}|\d{1,6}")
_UNKNOWN_MODEL = re.compile(
    r"model.?not.?(?:found|exist)|model\b.{0,80}(?:not (?:found|exist)|deprecated|retired|decommissioned)"
    r"|(?:invalid|unknown|unsupported|no such|not found the) model|supported (?:api )?model names|模型不存在",
    re.IGNORECASE,
)
_CONTENT_FILTER = re.compile(r"content.?(?:filter|policy|exists risk)|inspection|敏感", re.IGNORECASE)


class HttpError(Exception):
    def __init__(self, status: int, body: Any) -> None:
        super().__init__(f"HTTP {status}")
        self.status, self.body = status, body


class NoConnection(Exception):
    pass


class Transport:
    """Requests to one endpoint, through the proxy that applies to it. Callers set the time-out."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._url = URL(endpoint.url)
        self._key = endpoint.key
        self._proxy = proxy_for(endpoint.url)
        if self._proxy and not re.match(r"(?i)(https?|socks5h?)://", self._proxy):
            raise ValueError(
                f"The proxy {without_password(self._proxy)} cannot be used. "
                "Give an http:// or socks5:// address in HTTPS_PROXY or ALL_PROXY."
            )
        self._tls = httpx2.create_ssl_context()  # which also knows the certificates of macOS and Windows
        self._session: aiohttp.ClientSession | None = None

    async def chat(self, request: dict[str, Any]) -> Any:
        body = to_json(request)  # in a tenth of the time that `json` takes for a whole shop
        return await self._ask(
            "chat/completions", aiohttp.BytesPayload(body, content_type="application/json")
        )

    async def transcribe(self, model: str, filename: str, audio: bytes) -> Any:
        form = aiohttp.FormData({"model": model})
        form.add_field("file", audio, filename=filename, content_type=mimetypes.guess_type(filename)[0])
        return await self._ask("audio/transcriptions", form)

    async def list_models(self, seconds: float) -> list[str]:
        """Empty if the endpoint does not say."""
        try:
            async with asyncio.timeout(seconds):
                page = await self._ask("models")
            return [model["id"].removeprefix("models/") for model in page["data"]]
        except Exception:  # A body in the wrong shape can raise anything.
            return []

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    def explain(self, error: Exception) -> str:
        """The provider's own message is left out: it may quote the key or the customer."""
        through = f" (through the proxy {without_password(self._proxy)})" if self._proxy else ""
        if isinstance(error, TimeoutError):
            return f"no answer in time{through}"
        if isinstance(error, HttpError):
            code = self._error_code(error.body)
            advice = _ADVICE.get(error.status, "the provider failed")
            if is_unknown_model(error):
                advice = "it knows no model of this name, which may have been retired"
            return f"HTTP {error.status}{f' ({code})' if code else ''}: {advice}{through}"
        if isinstance(error, NoConnection):
            return f"no connection; check the base URL and the network{through}"
        return f"the answer is not in the OpenAI format ({type(error).__name__}); check the base URL{through}"

    def _error_code(self, body: Any) -> str | None:
        match body:
            case [inner, *_] | {"error": inner}:  # Gemini wraps its error in a list.
                return self._error_code(inner)
            case dict():
                codes = (str(body.get(name) or "") for name in ("status", "code", "type"))
                return next((code for code in codes if _CODE.fullmatch(code) and self._key not in code), None)
        return None

    async def _ask(self, path: str, body: Any = None) -> Any:
        """The answer's JSON, or its text if it is none. Raises `HttpError` or `NoConnection`."""
        self._session = self._session or self._open_session()
        url = self._url.with_path(f"{self._url.path.rstrip('/')}/{path}", keep_query=True)
        try:
            async with self._session.request("GET" if body is None else "POST", url, data=body) as response:
                answer = _parsed(await response.read())
        except aiohttp.ClientHttpProxyError as refusal:
            raise HttpError(refusal.status, None) from None
        except _NETWORK_ERRORS as error:
            raise NoConnection from error
        if not response.ok:
            raise HttpError(response.status, answer)
        return answer

    def _open_session(self) -> aiohttp.ClientSession:
        pool: dict[str, Any] = {
            "limit": MOST_CONNECTIONS,
            "keepalive_timeout": KEEP_ALIVE_SECONDS,
            "ssl": self._tls,
        }
        socks = re.match(r"(?i)socks5h?://(.*)", self._proxy or "")
        return aiohttp.ClientSession(
            connector=ProxyConnector.from_url(f"socks5://{socks[1]}", rdns=True, **pool)
            if socks
            else aiohttp.TCPConnector(**pool),
            proxy=None if socks else self._proxy,
            # A user and a password in the address take the key's place.
            headers={} if self._url.user else {"Authorization": f"Bearer {self._key}"},
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
        )


def _parsed(body: bytes) -> Any:
    try:
        return json.loads(body)
    except ValueError:
        return body.decode(errors="replace")


def is_about_the_request(error: Exception) -> bool:
    """A content filter or a size limit: the provider may be well, and answer the next customer."""
    return isinstance(error, HttpError) and error.status in (400, 413, 422)


def is_unknown_model(error: Exception) -> bool:
    refused = isinstance(error, HttpError) and error.status in (400, 404, 410, 422)
    return refused and bool(_UNKNOWN_MODEL.search(providers_words(error)))


def is_content_filter(error: Exception) -> bool:
    return bool(_CONTENT_FILTER.search(providers_words(error)))


def providers_words(error: Exception) -> str:
    """To be searched, and never to be logged."""
    return str(error.body) if isinstance(error, HttpError) else ""
