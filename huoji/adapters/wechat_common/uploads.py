"""Staff's pictures and files, which are uploaded first and then sent by their id."""

import re
from typing import Any

from huoji.adapters.wechat_common.api import Api
from huoji.messages import OutgoingFile

_BREAKS_A_HEADER = re.compile(r'["\\\x00-\x1f\x7f]')


async def upload(api: Api, file: OutgoingFile, content: bytes) -> dict[str, Any]:
    """The part of a message that shows the file."""
    if file.kind == "photo":  # WeChat goes by the name's ending
        kind, name = "image", "photo.png" if file.mime == "image/png" else "photo.jpg"
    else:
        kind, name = "file", _BREAKS_A_HEADER.sub("_", file.name)
    return {"msgtype": kind, kind: {"media_id": await api.upload(kind, name, file.mime, content)}}
