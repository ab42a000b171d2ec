"""WeCom's and DingTalk's group robots. They refuse inside an HTTP 200, which Apprise takes for success."""

from typing import Any
from urllib.parse import unquote

import aiohttp
from apprise.plugins.dingtalk import NotifyDingTalk
from apprise.plugins.wecombot import NotifyWeComBot

GROUP_WEBHOOKS = (NotifyWeComBot, NotifyDingTalk)


async def post_to_group(robot: NotifyWeComBot | NotifyDingTalk, text: str, seconds: float) -> str | None:
    """Why it was not taken, without the address. None if it was."""
    message: dict[str, Any] = {"msgtype": "text", "text": {"content": text}}
    query = {}
    if isinstance(robot, NotifyDingTalk):
        url = robot.notify_url.format(token=robot.token)
        message["at"] = {"atMobiles": robot.targets, "isAtAll": False}
        if robot.secret:
            timestamp, signature = robot.get_signature()  # type: ignore[no-untyped-call]
            query = {"timestamp": timestamp, "sign": unquote(signature)}
    else:
        url = robot.api_url
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(seconds), trust_env=True) as http,
            http.post(url, params=query, json=message, ssl=robot.verify_certificate) as response,
        ):
            if response.status != 200:
                return f"HTTP {response.status}"
            code = int((await response.json(content_type=None))["errcode"])
    except (aiohttp.ClientError, TimeoutError) as error:
        return type(error).__name__
    except (ValueError, TypeError, KeyError):
        return "the answer is not the robot's"
    return f"error {code}; check its key and its security settings" if code else None
