"""Sends replies outside a callback's response, as customer-service messages."""

from collections.abc import Collection

import structlog

from huoji.adapters.ports import Misconfigured, SharedState
from huoji.adapters.wechat.inbound import Callback
from huoji.adapters.wechat_common import errors
from huoji.adapters.wechat_common.allowance import Ability, Allowance, Allowances
from huoji.adapters.wechat_common.api import Api
from huoji.adapters.wechat_common.errors import ApiError, WeChatError
from huoji.adapters.wechat_common.limits import TYPING_SECONDS
from huoji.adapters.wechat_common.packing import pack
from huoji.adapters.wechat_common.wording import WORDING
from huoji.messages import Hold, Language, Outgoing, RetryLater, Undeliverable

log = structlog.get_logger()


class Pusher:
    def __init__(
        self, api: Api, state: SharedState, app_id: str, language: Language, trusted: Collection[str]
    ) -> None:
        self.ability = Ability(state, app_id)
        self._allowances = Allowances(state)
        self._api = api
        self._state = state
        self._language = language
        self._trusted = trusted

    async def note_action(self, callback: Callback) -> bool:
        """Renew the customer's allowance, and say whether their answer can be trusted to a push."""
        allowance = await self._allowances.change(callback.from_user_name, lambda a: a.renew(callback))
        return allowance.left > 0 and not allowance.disputed and bool(await self.ability.get())

    async def note_unfollow(self, openid: str) -> None:
        await self._allowances.drop(openid)

    async def send(self, outgoing: Outgoing) -> int | None:
        openid = outgoing.key.chat
        allowance = await self._allowances.get(openid)
        if not allowance.left:
            raise Hold(self._reason("allowance_spent" if allowance.open_windows else "window_closed"))
        part = pack([outgoing], hint=allowance.left == 1, trusted=self._trusted)
        message = {"touser": openid, "msgtype": "text", "text": {"content": part.body}}
        try:
            await self._api.post("message/custom/send", message)
        except WeChatError as error:
            await self._learn_from(error, openid)
            if isinstance(error, ApiError) and (verdict := self._verdict(error.code)):
                raise verdict from error
            raise
        try:
            await self._allowances.change(openid, Allowance.spend)
            await self.ability.learn(True)
        except Exception as error:  # The customer has it: failing now would send it again.
            log.warning("A WeChat push went uncounted", error=type(error).__name__)
        return part.progress[outgoing.id]

    async def show_typing(self, openid: str) -> None:
        """Typing needs the same permission as a push, so it also finds out whether pushing works."""
        if await self.ability.get() is False or await self._state.pace(f"typing:{openid}", 1, TYPING_SECONDS):
            return
        try:
            await self._api.post("message/custom/typing", {"touser": openid, "command": "Typing"})
        except WeChatError as error:
            if not (isinstance(error, ApiError) and error.code in errors.NOT_TYPING_NOW):
                await self._learn_from(error, openid)
        else:
            if await self.ability.get() is None:
                await self.ability.learn(True)

    async def _learn_from(self, error: WeChatError, openid: str) -> None:
        code = error.code if isinstance(error, ApiError) else None
        if code == errors.ALLOWANCE_SPENT or code in errors.WINDOW_CLOSED:
            await self._allowances.change(openid, Allowance.dispute)
        elif code == errors.NOT_PERMITTED:
            if await self.ability.get() is not False:
                log.warning("WeChat allows passive replies only", reason=str(error))
            await self.ability.learn(False)
        elif code not in errors.BAD_MESSAGE:
            log.warning("WeChat push is failing", reason=str(error))
            # A hiccup changes nothing: the outbox tries that push again.
            if code not in (None, errors.BUSY) and await self.ability.get():
                await self.ability.learn(None)

    def _verdict(self, code: int) -> Exception | None:
        if code in errors.WINDOW_CLOSED:
            return Hold(self._reason("window_closed"))
        # The customer's next message mends neither, so these are tried again while the window is open.
        if code == errors.DAILY_LIMIT:
            return Misconfigured(self._reason("daily_limit"))
        if code in errors.ACCOUNT_PROBLEMS:
            return Misconfigured(self._reason("account_problem", code=code))
        if code in errors.BAD_MESSAGE:
            return Undeliverable(self._reason("refused", code=code))
        return {
            errors.ALLOWANCE_SPENT: Hold(self._reason("allowance_spent")),
            errors.NOT_PERMITTED: Hold(self._reason("unverified")),
            errors.MINUTE_LIMIT: RetryLater(60),
        }.get(code)

    def _reason(self, name: str, **values: object) -> str:
        return WORDING.text(self._language, f"staff.{name}", **values)
