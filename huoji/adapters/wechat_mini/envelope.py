"""A Mini Program's callbacks, which are XML or JSON as its owner chose."""

import json
from typing import Any

import xmltodict  # type: ignore[import-untyped]

from huoji.adapters.wechat_common.callback import Callback
from huoji.adapters.wechat_common.envelope import Envelope, Malformed
from huoji.adapters.wechat_common.text import without_controls


class MiniCallback(Callback, frozen=True):
    is_json: bool = False


class MiniEnvelope(Envelope):
    def parse(self, text: str) -> dict[str, Any]:
        if not text.lstrip().startswith("{"):
            return super().parse(text)
        try:
            fields = json.loads(text, strict=False)
        except (ValueError, RecursionError):
            raise Malformed("The body is not WeChat's JSON.") from None
        texts = {name: without_controls(value) for name, value in fields.items() if isinstance(value, str)}
        return {**fields, **texts, "IsJson": True}

    def respond(self, callback: MiniCallback, message_type: str) -> str:
        """In the callback's own format."""
        fields = {
            "ToUserName": callback.from_user_name,
            "FromUserName": callback.to_user_name,
            "CreateTime": callback.create_time,
            "MsgType": message_type,
        }
        if not callback.is_json:
            return self.seal(xmltodict.unparse({"xml": fields}, full_document=False))
        plain = json.dumps(fields)
        if (sealed := self.seal(plain)) == plain:
            return plain
        outer = super().parse(sealed)
        return json.dumps(outer | {"TimeStamp": int(outer["TimeStamp"])})
