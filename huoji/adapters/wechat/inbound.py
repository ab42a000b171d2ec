"""What a callback means."""

from huoji.adapters.wechat.options import WeChatOptions
from huoji.adapters.wechat_common.callback import Callback
from huoji.adapters.wechat_common.content import Meaning, typed
from huoji.adapters.wechat_common.emoji import without_emoji
from huoji.messages import Incoming

CHANNEL = "wechat"


def interpret(callback: Callback, options: WeChatOptions, *, has_api: bool) -> list[Incoming]:
    """The messages to store, in order. There are none for an event that only reports something."""
    if callback.is_event:
        meanings = _event(callback, options)
    elif callback.msg_type == "text":
        meanings = [_typed(callback.content, options)]
    else:
        meanings = [callback.attachment(has_api=has_api)]
    return [callback.as_incoming(CHANNEL, meaning) for meaning in meanings]


def asks_for_more(message: Incoming) -> bool:
    return message.fixed_reply == ""


def _event(callback: Callback, options: WeChatOptions) -> list[Meaning]:
    start = {"kind": "command", "command": "start"}
    welcome = start | {"fixed_reply": options.welcome}
    match callback.event.lower():
        case "subscribe" if callback.event_key.startswith("qrscene_"):
            scan = start | {"text": callback.event_key.removeprefix("qrscene_")}
            if options.welcome:
                return [welcome | {"delivery_key": f"{callback.delivery_key}:welcome"}, scan]
            return [scan]
        case "subscribe":
            return [welcome]
        case "scan":
            return [start | {"text": callback.event_key}]
        case "click":
            return [_typed(callback.event_key, options)]
        case "unsubscribe":
            return [{"kind": "unfollow"}]
    return []


def _typed(text: str, options: WeChatOptions) -> Meaning:
    reply = options.keyword_reply(text) or options.keyword_reply(without_emoji(text))
    return typed(text, paging=True, keyword_reply=reply)
