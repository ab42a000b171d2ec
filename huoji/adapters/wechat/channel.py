"""A WeChat Official Account as a channel."""

from collections.abc import Sequence
from typing import Any

import structlog
from aiohttp import web

from huoji.adapters.intake_failures import IntakeFailures
from huoji.adapters.ports import Channel, Gateway, Misconfigured, SharedState
from huoji.adapters.wechat.inbound import CHANNEL
from huoji.adapters.wechat.options import MenuButton, MenuEntry, WeChatOptions
from huoji.adapters.wechat.passive import Responder
from huoji.adapters.wechat.webhook import Webhook
from huoji.adapters.wechat_common.api import Api, Http, stable_token
from huoji.adapters.wechat_common.callback_reader import CallbackReader
from huoji.adapters.wechat_common.envelope import Envelope
from huoji.adapters.wechat_common.errors import WeChatError
from huoji.adapters.wechat_common.limits import Timing
from huoji.adapters.wechat_common.media import Media
from huoji.adapters.wechat_common.names import OFFICIAL_ACCOUNT
from huoji.adapters.wechat_common.push import Pusher
from huoji.adapters.wechat_common.text import render
from huoji.adapters.wechat_common.wording import WORDING
from huoji.messages import Attachment, ConversationKey, Hold, Language, Outgoing, Undeliverable

log = structlog.get_logger()

_ABILITY = {
    True: "pushes work",
    False: "passive replies only, as WeChat does not let this account push",
    None: "whether it may push shows with the first slow answer or staff reply",
}


class WeChatChannel(Channel):
    """Talks to an Official Account's followers. Without an app secret it only answers callbacks."""

    name = CHANNEL

    def __init__(
        self,
        gateway: Gateway,
        state: SharedState,
        options: WeChatOptions,
        *,
        app_id: str,
        app_secret: str | None = None,
        token: str,
        aes_key: str | None = None,
        api_url: str = "https://api.weixin.qq.com",
        language: Language = "zh",
        timing: Timing = Timing(),  # noqa: B008
    ) -> None:
        self._options = options
        self._app_id = app_id
        self._language = language
        self._encrypted = bool(aes_key)
        self._http = Http(OFFICIAL_ACCOUNT)
        self._api = (
            Api(self._http, state, api_url, stable_token(app_id, app_secret), timing.api_timeout)
            if app_secret
            else None
        )
        self._pusher = Pusher(self._api, state, app_id, language, options.own_texts) if self._api else None
        self._media = Media(self._http, self._api, api_url, timing.download_timeout)
        self._responder = Responder(gateway, timing, language, options)
        self._failures = IntakeFailures(state, times=3)
        self._reader = CallbackReader(Envelope(app_id, token, aes_key), self._failures, timing.limit)
        self._webhook = Webhook(gateway, self._reader, self._responder, self._pusher, options, timing)

    def routes(self) -> Sequence[web.RouteDef]:
        return [web.get("/wechat", self._reader.check_url), web.post("/wechat", self._webhook.take)]

    async def receive(self) -> None:
        if not (self._options.welcome or self._options.keywords or self._options.menu):
            log.warning(
                "Connecting a server switches off the WeChat account's own menu and automatic replies. "
                "Keep them under [wechat] in huoji.toml, and publish the menu with `huoji wechat menu`."
            )
        if not self._encrypted:
            log.warning(OFFICIAL_ACCOUNT.plain_mode_warning)

    async def send(self, outgoing: Outgoing) -> int | None:
        if not render(outgoing.reply):
            return None
        if not self._pusher and outgoing.reply.file:
            raise Undeliverable(WORDING.text(self._language, "staff.no_pictures"))
        if not self._pusher:
            raise Hold(WORDING.text(self._language, "staff.no_secret"))
        return await self._pusher.send(outgoing)

    async def show_typing(self, key: ConversationKey) -> None:
        if self._pusher:
            await self._pusher.show_typing(key.chat)

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        return await self._media.download(attachment.ref, max_bytes)

    async def check(self) -> str:
        await self._failures.check()
        account = f"{self._app_id} in {'safe' if self._encrypted else 'plain'} mode"
        if not self._pusher:
            return f"{account}; passive replies only, as WECHAT_APP_SECRET is not set"
        await self._pusher.check()
        return f"{account}; {_ABILITY[await self._pusher.ability.get()]}"

    async def publish_menu(self) -> None:
        """Replace the account's menu with the configured one, or raise `Misconfigured`."""
        if not self._options.menu:
            raise Misconfigured("There is no menu to publish. Add [[wechat.menu]] buttons to huoji.toml.")
        if not self._api:
            raise Misconfigured("Publishing a menu needs WECHAT_APP_SECRET.")
        try:
            await self._api.post("menu/create", {"button": [_button(entry) for entry in self._options.menu]})
        except WeChatError as error:
            raise Misconfigured(str(error)) from None

    async def close(self) -> None:
        await self._responder.close()
        await self._http.close()


def _button(button: MenuButton) -> dict[str, Any]:
    if isinstance(button, MenuEntry) and button.items:
        return {"name": button.name, "sub_button": [_button(item) for item in button.items]}
    if button.url:
        return {"type": "view", "name": button.name, "url": button.url}
    return {"type": "click", "name": button.name, "key": button.text or button.name}
