"""A follower of the stand-in account: what they can do, and what appears on their screen."""

import asyncio
import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from huoji import clock

GRANTS = {"message": (5, timedelta(hours=48)), "event": (3, timedelta(minutes=1))}


@dataclass(frozen=True)
class Seen:
    how: Literal["passive", "push", "picture", "transfer", "failure"]
    text: str = ""
    """For a failure (WeChat's "service unavailable" notice), its cause."""
    content: bytes = b""


@dataclass
class Exchange:
    """One callback with all its deliveries."""

    xml: str
    deliveries: int = 0
    seconds: float = 0
    status: int | None = None
    seen: Seen | None = None
    """None when the bot only acknowledged."""

    @property
    def text(self):
        return self.seen.text if self.seen and self.seen.how == "passive" else None


class Customer:
    """Each action returns its `Exchange` once WeChat has stopped delivering it."""

    def __init__(self, wechat, openid):
        self.wechat = wechat
        self.openid = openid
        self.seen = []
        self.grants = {}
        self.acted_at = None
        self.typing_until = None
        self._unread = asyncio.Queue()

    @property
    def texts(self):
        return [seen.text for seen in self.seen if seen.how in ("passive", "push")]

    @property
    def failures(self):
        return [seen.text for seen in self.seen if seen.how == "failure"]

    async def next(self, within=30):
        """The next thing on the screen that this method has not returned yet."""
        return await asyncio.wait_for(self._unread.get(), within)

    async def ask(self, text, within=30):
        """Say something and return the first text that appears after it, passive or pushed."""
        while not self._unread.empty():
            self._unread.get_nowait()
        await self.say(text)
        seen = await self.next(within)
        assert seen.how in ("passive", "push"), seen
        return seen.text

    async def say(self, text):
        return await self.send("text", Content=text)

    async def send_image(self, data):
        media_id = self.wechat.api.keep(data, "image/jpeg")
        return await self.send("image", MediaId=media_id, PicUrl=f"{self.wechat.url}/files/{media_id}")

    async def send_voice(self, data):
        return await self.send("voice", MediaId=self.wechat.api.keep(data, "audio/amr"), Format="amr")

    async def send_video(self, data):
        return await self.send("video", MediaId=self.wechat.api.keep(data, "video/mp4"), ThumbMediaId="thumb")

    async def follow(self, scene=None):
        return await self.event("subscribe", f"qrscene_{scene}" if scene else "")

    async def scan(self, scene):
        return await self.event("SCAN", scene)

    async def click(self, key):
        return await self.event("CLICK", key)

    async def unfollow(self):
        return await self.event("unsubscribe")

    async def send(self, message_type, **fields):
        self._grant("event" if "bizmsgmenuid" in fields else "message")
        return await self.wechat.call_back(self, MsgType=message_type, MsgId=secrets.randbits(63), **fields)

    async def event(self, name, key=""):
        if name in ("subscribe", "SCAN", "CLICK"):
            self._grant("event")
        elif name == "unsubscribe":
            self.grants.clear()
        return await self.wechat.call_back(self, MsgType="event", Event=name, EventKey=key)

    def show(self, seen):
        self.typing_until = None
        self.seen.append(seen)
        self._unread.put_nowait(seen)

    def _grant(self, kind):
        pushes, lasts = GRANTS[kind]
        self.acted_at = clock.now()
        if self.wechat.resets_allowance or kind not in self.grants:
            self.grants[kind] = {"left": pushes, "until": clock.now() + lasts}
