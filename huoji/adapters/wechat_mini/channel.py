"""A Mini Program's customer messages as a channel."""

from collections.abc import Sequence

import structlog
from aiohttp import web

from huoji.adapters.intake_failures import IntakeFailures
from huoji.adapters.ports import Channel
from huoji.adapters.wechat_common.api import Api, Http, stable_token
from huoji.adapters.wechat_common.callback_reader import CallbackReader
from huoji.adapters.wechat_common.limits import Timing
from huoji.adapters.wechat_common.media import Media
from huoji.adapters.wechat_common.push import Pusher
from huoji.adapters.wechat_common.text import render
from huoji.adapters.wechat_mini.envelope import MiniEnvelope
from huoji.adapters.wechat_mini.plugin import CHANNEL, NAMES, MiniContext
from huoji.adapters.wechat_mini.webhook import Webhook
from huoji.messages import Attachment, Outgoing

PATH = "/wechat/mini"

log = structlog.get_logger()


class MiniProgramChannel(Channel):
    """Talks to those who tap a Mini Program's contact button. Every answer is a push."""

    name = CHANNEL

    def __init__(self, context: MiniContext, timing: Timing = Timing()) -> None:  # noqa: B008
        variables, state = context.variables, context.state
        self._app_id, url = variables.wechat_mini_app_id, variables.wechat_api_url
        self._encrypted = bool(variables.wechat_mini_aes_key)
        self._http = Http(NAMES)
        credentials = stable_token(self._app_id, variables.wechat_mini_app_secret or "")
        api = Api(self._http, state, url, credentials, timing.api_timeout)
        self._pusher = Pusher(api, state, self._app_id, context.shop.current.language, trusted=())
        self._media = Media(self._http, api, url, timing.download_timeout)
        envelope = MiniEnvelope(
            self._app_id, variables.wechat_mini_token or "", variables.wechat_mini_aes_key, NAMES
        )
        self._reader = CallbackReader(envelope, IntakeFailures(state, times=3), timing.limit)
        self._webhook = Webhook(
            context.gateway, self._reader, envelope, self._pusher.allowances, context.options, timing
        )

    def routes(self) -> Sequence[web.RouteDef]:
        return [web.get(PATH, self._reader.check_url), web.post(PATH, self._webhook.take)]

    async def receive(self) -> None:
        if not self._encrypted:
            log.warning(NAMES.plain_mode_warning)

    async def send(self, outgoing: Outgoing) -> int | None:
        return await self._pusher.send(outgoing) if render(outgoing.reply) else None

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        return await self._media.download(attachment.ref, max_bytes)

    async def check(self) -> str:
        await self._reader.failures.check()
        await self._pusher.check()
        return f"{self._app_id} in {'safe' if self._encrypted else 'plain'} mode"

    async def close(self) -> None:
        await self._http.close()
