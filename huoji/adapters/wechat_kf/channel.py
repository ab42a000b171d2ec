"""WeChat Customer Service as a channel."""

from collections.abc import Sequence

import structlog
from aiohttp import web

from huoji.adapters.intake_failures import IntakeFailures
from huoji.adapters.leases import Lease
from huoji.adapters.ports import Channel, Misconfigured
from huoji.adapters.wechat_common.allowance import Allowances
from huoji.adapters.wechat_common.api import Api, Credentials, Http
from huoji.adapters.wechat_common.callback_reader import CallbackReader
from huoji.adapters.wechat_common.errors import ACCOUNT_PROBLEMS, ApiError, WeChatError
from huoji.adapters.wechat_common.limits import Timing
from huoji.adapters.wechat_common.media import Media
from huoji.adapters.wechat_kf.accounts import Accounts
from huoji.adapters.wechat_kf.codes import API_FORBIDDEN
from huoji.adapters.wechat_kf.envelope import Notification, WeComEnvelope
from huoji.adapters.wechat_kf.intake import Intake
from huoji.adapters.wechat_kf.plugin import CHANNEL, NAMES, KfContext
from huoji.adapters.wechat_kf.polling import Poller
from huoji.adapters.wechat_kf.sending import Sender
from huoji.adapters.wechat_kf.service import CustomerService
from huoji.messages import Attachment, Outgoing

PATH = "/wechat/kf"
LEASE_SECONDS, RENEW_SECONDS = 8.0, 2.0
_NO_ACCOUNT = (
    "The app manages no service account. Under 微信客服 in WeCom's admin pages, "
    "list it in 可调用接口的应用 and put an account under API management."
)

log = structlog.get_logger()


class CustomerServiceChannel(Channel):
    """Any process takes a callback and notes it. The one that holds the lease reads the messages."""

    name = CHANNEL

    def __init__(self, context: KfContext, timing: Timing = Timing()) -> None:  # noqa: B008
        variables, state = context.variables, context.state
        self._corp_id, url = variables.wechat_kf_corp_id, variables.wechat_kf_api_url
        self._http = Http(NAMES)
        query = {"corpid": self._corp_id, "corpsecret": variables.wechat_kf_secret or ""}
        api = Api(
            self._http, state, url, Credentials(self._corp_id, "gettoken", query=query), timing.api_timeout
        )
        self._media = Media(self._http, api, url, timing.download_timeout)
        self._service, allowances = CustomerService(api), Allowances(state)
        self._sender = Sender(context, self._service, allowances)
        envelope = WeComEnvelope(
            self._corp_id, variables.wechat_kf_token or "", variables.wechat_kf_aes_key, NAMES
        )
        self._callbacks = CallbackReader(envelope, IntakeFailures(state, times=3), timing.limit)
        self._accounts = Accounts(state, self._corp_id)
        self._reading_failures = IntakeFailures(state, times=3, quiet_seconds=600, name="reading")
        intake = Intake(context, self._service, allowances)
        self._poller = Poller(self._service, self._accounts, intake, self._reading_failures)
        self._lease = Lease(state, "reader", LEASE_SECONDS, RENEW_SECONDS)

    def routes(self) -> Sequence[web.RouteDef]:
        return [web.get(PATH, self._callbacks.check_url), web.post(PATH, self._take_callback)]

    async def receive(self) -> None:
        await self._lease.run_while_held(self._poller.run)

    async def send(self, outgoing: Outgoing) -> int | None:
        return await self._sender.send(outgoing)

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        return await self._media.download(attachment.ref, max_bytes)

    async def check(self) -> str:
        await self._callbacks.failures.check()
        try:
            await self._service.api.fetch_token()
            accounts = await self._describe_accounts()
        except WeChatError as error:
            raise Misconfigured(str(error)) from None
        await self._reading_failures.check()
        return f"{self._corp_id}; {accounts}"

    async def close(self) -> None:
        await self._http.close()

    async def _take_callback(self, request: web.Request) -> web.Response:
        notification = await self._callbacks.read(request, Notification.read)
        if notification.announces_messages:
            try:
                await self._accounts.note_callback(notification.open_kf_id, notification.token)
            except Exception as error:  # The messages wait at WeCom, and the next reading finds them.
                log.warning("A WeChat callback was not noted", error=type(error).__name__)
                return web.Response(status=503)
            self._poller.wake()
        return web.Response()

    async def _describe_accounts(self) -> str:
        """Callbacks name the accounts too, so a list that fails for no known reason stops nothing."""
        try:
            accounts = await self._service.accounts()
        except WeChatError as error:
            code = error.code if isinstance(error, ApiError) else None
            if code in ACCOUNT_PROBLEMS:
                raise
            if code != API_FORBIDDEN:
                return f"its service accounts could not be listed. {error}"
            accounts = {}
        if not accounts:
            raise Misconfigured(_NO_ACCOUNT)
        return f"answers for {', '.join(name or id_ for id_, name in accounts.items())}"
