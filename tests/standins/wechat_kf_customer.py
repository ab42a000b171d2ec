"""A customer of the stand-in's service account, their session, and the agent in WeCom who may take it."""

import asyncio
import secrets
from dataclasses import dataclass, field
from datetime import timedelta

from huoji import clock

NEW, WITH_BOT, QUEUED, WITH_AGENT, ENDED = range(5)
WINDOW = timedelta(hours=48)


@dataclass(frozen=True)
class Shown:
    text: str = ""
    menu: dict = field(default_factory=dict)
    """Each item's id, by its label."""
    content: bytes = b""


class Customer:
    """Each action returns the `msgid` of its item at once. The callback follows by itself."""

    def __init__(self, wechat, openid, account):
        self.wechat, self.openid, self.account = wechat, openid, account
        self.seen = []
        self.state = NEW
        self.refuses = False
        self.left = 0
        self.wrote_at = self.greeted_at = None
        self._unread = asyncio.Queue()

    @property
    def texts(self):
        return [shown.text for shown in self.seen]

    async def next(self, within=30):
        """The next thing on the screen that this method has not returned yet."""
        return await asyncio.wait_for(self._unread.get(), within)

    async def ask(self, text):
        self.say(text)
        return (await self.next()).text

    def say(self, text, **when):
        return self.send("text", {"content": text}, **when)

    def tap(self, label):
        menu = next(shown.menu for shown in reversed(self.seen) if label in shown.menu)
        return self.send("text", {"content": label, "menu_id": menu[label]})

    def send_media(self, kind, data, mime):
        return self.send(kind, {"media_id": self.wechat.api.keep(data, mime)})

    def send(self, kind, details, ago=timedelta(0)):
        if self.wechat.tap_renews_allowance or "menu_id" not in details:
            self.left, self.wrote_at = 5, clock.now() - ago
        if self.state in (NEW, ENDED):
            self.state = WITH_AGENT if self.wechat.agents_take_new_sessions else NEW
        return self.wechat.publish(self.account, 3, kind, details, ago=ago, **self._names)

    def enter(self):
        details = {}
        if not self.wechat.has_own_welcome and not (
            self.greeted_at and clock.now() - self.greeted_at < WINDOW
        ):
            details["welcome_code"] = code = secrets.token_hex(8)
            self.wechat.api.codes[code] = self, clock.now() + timedelta(seconds=20)
        return self.event("enter_session", scene="", **details)

    def agent_joins(self, agent="amy"):
        self.state = WITH_AGENT
        self.event("session_status_change", change_type=1, new_servicer_userid=agent)

    def agent_says(self, text, agent="amy"):
        self.show(Shown(text))
        self.wechat.publish(self.account, 5, "text", {"content": text}, servicer_userid=agent, **self._names)

    def agent_leaves(self, agent="amy"):
        self.state = ENDED
        self.event("session_status_change", change_type=3, old_servicer_userid=agent)

    def event(self, name, **details):
        return self.wechat.publish(self.account, 4, "event", {"event_type": name, **self._names, **details})

    def show(self, shown):
        self.greeted_at = clock.now()
        self.seen.append(shown)
        self._unread.put_nowait(shown)

    @property
    def _names(self):
        return {"open_kfid": self.account, "external_userid": self.openid}
