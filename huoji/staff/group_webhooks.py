"""Posts to WeCom's and DingTalk's group webhooks, whose refusals in an HTTP 200 Apprise would miss."""

from typing import Any
from urllib.parse import unquote

import aiohttp
from apprise.plugins.dingtalk import NotifyDingTalk
from apprise.plugins.wecombot import NotifyWeComBot

GROUP_WEBHOOKS = (NotifyWeComBot, NotifyDingTalk)


async def post_to_group(service: NotifyWeComBot | NotifyDingTalk, text: str, seconds: float) -> str | None:
    """Why it was not taken, without the address. None if it was."""
    message: dict[str, Any] = {"msgtype": "text", "text": {"content": text}}
    query = {}
    if isinstance(service, NotifyDingTalk):
        url = service.notify_url.format(token=service.token)
        message["at"] = {"atMobiles": service.targets, "isAtAll": False}
        if service.secret:
            timestamp, signature = service.get_signature()  # type: ignore[no-untyped-call]
            query = {"timestamp": timestamp, "sign": unquote(signature)}
    else:
        url = service.api_url
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(seconds), trust_env=True) as http,
            http.post(url, params=query, json=message, ssl=service.verify_certificate) as response,
        ):
            if response.status != 200:
                return f"HTTP {response.status}"
            code = int((await response.json(content_type=None))["errcode"])
    except (aiohttp.ClientError, TimeoutError) as error:
        return type(error).__name__
    except (ValueError, TypeError, KeyError):
        return "the answer is not the webhook's"
    return f"error {code}; check its key and its security settings" if code else None
