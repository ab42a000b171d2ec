"""The HTTP client for providers, and their errors in words that are safe to log."""

import httpx2
import openai

MOST_CONNECTIONS = 2048
_ADVICE = {
    400: "it refused the request; check the preset, and that the model can call tools",
    401: "it refused the API key",
    402: "the account has no credit left",
    403: "the API key may not use this model, or not from this region",
    404: "it knows no such model or address; check the model's name, and that the base URL ends in /v1",
    429: "too many requests, or the account's quota is spent",
}


def http_client() -> httpx2.AsyncClient:
    # With a thousand calls at once, aiohttp takes half the CPU of the SDK's default transport.
    limits = httpx2.Limits(max_connections=MOST_CONNECTIONS, keepalive_expiry=30)
    return openai.DefaultAioHttpClient(limits=limits)


def explain(error: Exception) -> str:
    """The provider's own message is left out: it may quote the key or the customer."""
    if isinstance(error, TimeoutError):
        return "no answer in time"
    if isinstance(error, openai.APIStatusError):
        return f"HTTP {error.status_code}: {_ADVICE.get(error.status_code, 'the provider failed')}"
    if isinstance(error, openai.APIConnectionError):
        return "no connection; check the base URL and the network"
    return f"the answer is not in the OpenAI format ({type(error).__name__}); check the base URL"


def is_about_the_request(error: Exception) -> bool:
    """A content filter or a size limit: the provider is well, and the next customer may be answered."""
    return isinstance(error, openai.APIStatusError) and error.status_code in (400, 413, 422)
