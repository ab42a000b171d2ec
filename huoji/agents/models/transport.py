"""The HTTP client for providers, and their errors in words that are safe to log."""

import asyncio
import re
from typing import Any

import httpx2
import openai

from huoji.agents.models.endpoint import Endpoint
from huoji.proxies import proxy_for, without_password

MOST_CONNECTIONS = 2048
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


class Transport:
    """An OpenAI client for one endpoint, through the proxy that applies to it."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._key = endpoint.key
        self._proxy = proxy_for(endpoint.url)
        self.client = openai.AsyncOpenAI(
            base_url=endpoint.url, api_key=endpoint.key, max_retries=0, http_client=self._http_client()
        )

    async def list_models(self, seconds: float) -> list[str]:
        """Empty if the endpoint does not say."""
        try:
            async with asyncio.timeout(seconds):
                page = await self.client.models.list()
            return [model.id.removeprefix("models/") for model in page.data]
        except Exception:  # A body in the wrong shape can raise anything in the parser.
            return []

    def explain(self, error: Exception) -> str:
        """The provider's own message is left out: it may quote the key or the customer."""
        through = f" (through the proxy {without_password(self._proxy)})" if self._proxy else ""
        if isinstance(error, TimeoutError):
            return f"no answer in time{through}"
        if isinstance(error, openai.APIStatusError):
            code = self._error_code(error.body)
            advice = _ADVICE.get(error.status_code, "the provider failed")
            if is_unknown_model(error):
                advice = "it knows no model of this name, which may have been retired"
            return f"HTTP {error.status_code}{f' ({code})' if code else ''}: {advice}{through}"
        if isinstance(error, openai.APIConnectionError):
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

    def _http_client(self) -> httpx2.AsyncClient:
        scheme = (self._proxy or "http://").partition("://")[0].lower()
        if scheme not in ("http", "https", "socks5", "socks5h"):
            raise ValueError(
                f"The proxy {without_password(self._proxy or '')} cannot be used. "
                "Give an http:// or socks5:// address in HTTPS_PROXY or ALL_PROXY."
            )
        # With a thousand calls at once aiohttp takes half the CPU, but it does not speak SOCKS.
        kind = openai.DefaultAsyncHttpxClient if scheme.startswith("socks") else openai.DefaultAioHttpClient
        return kind(
            limits=httpx2.Limits(max_connections=MOST_CONNECTIONS, keepalive_expiry=30),
            proxy=self._proxy,
            trust_env=False,
            verify=httpx2.create_ssl_context(),  # which still reads SSL_CERT_FILE
        )


def is_about_the_request(error: Exception) -> bool:
    """A content filter or a size limit: the provider may be well, and answer the next customer."""
    return isinstance(error, openai.APIStatusError) and error.status_code in (400, 413, 422)


def is_unknown_model(error: Exception) -> bool:
    refused = isinstance(error, openai.APIStatusError) and error.status_code in (400, 404, 410, 422)
    return refused and bool(_UNKNOWN_MODEL.search(providers_words(error)))


def is_content_filter(error: Exception) -> bool:
    return bool(_CONTENT_FILTER.search(providers_words(error)))


def providers_words(error: Exception) -> str:
    """To be searched, and never to be logged."""
    return str(error.body) if isinstance(error, openai.APIStatusError) else ""
