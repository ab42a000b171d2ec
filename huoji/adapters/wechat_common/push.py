"""Sends replies outside a callback's response, as customer-service messages."""

from collections.abc import Collection
from contextlib import suppress

import structlog

from huoji.adapters.intake_failures import IntakeFailures
from huoji.adapters.ports import Misconfigured, SharedState
from huoji.adapters.wechat_common import errors
from huoji.adapters.wechat_common.allowance import Ability, Allowance, Allowances
from huoji.adapters.wechat_common.api import Api
from huoji.adapters.wechat_common.callback import Callback
from huoji.adapters.wechat_common.errors import ApiError, WeChatError
from huoji.adapters.wechat_common.limits import TYPING_SECONDS
from huoji.adapters.wechat_common.packing import pack
from huoji.adapters.wechat_common.uploads import upload
from huoji.adapters.wechat_common.wording import WORDING
from huoji.messages import Hold, Language, Outgoing, RetryLater, Undeliverable

log = structlog.get_logger()


class Pusher:
    def __init__(
        self, api: Api, state: SharedState, app_id: str, language: Language, trusted: Collection[str]
    ) -> None:
        self.ability = Ability(state, app_id)
        self.allowances = Allowances(state)
        self._suspension = IntakeFailures(state, times=1, quiet_seconds=3600, name="suspension")
        self._api = api
        self._state = state
        self._language = language
        self._trusted = trusted

    async def note_action(self, callback: Callback) -> bool:
        """Renew the customer's allowance, and say whether their answer can be trusted to a push."""
        allowance = await self.allowances.renew(callback.from_user_name, callback.action)
        return allowance.left > 0 and not allowance.disputed and bool(await self.ability.get())

    async def check(self) -> None:
        """Raises `Misconfigured` if WeChat refuses a token, or lately said that the account is suspended."""
        try:
            await self._api.fetch_token()
        except WeChatError as error:
            raise Misconfigured(str(error)) from None
        await self._suspension.check()

    async def send(self, outgoing: Outgoing) -> int | None:
        openid = outgoing.key.chat
        allowance = await self.allowances.get(openid)
        if allowance.obstacle:
            raise Hold(self._reason(allowance.obstacle))
        file, progress = outgoing.reply.file, None
        try:
            if file:
                content = await upload(self._api, file, outgoing.content or b"")
            else:
                part = pack([outgoing], hint=allowance.left == 1, trusted=self._trusted)
                content = {"msgtype": "text", "text": {"content": part.body}}
                progress = part.progress[outgoing.id]
            await self._api.post("message/custom/send", {"touser": openid, **content})
        except WeChatError as error:
            await self._learn_from(error, openid)
            if isinstance(error, ApiError) and (verdict := self._verdict(error.code, outgoing)):
                raise verdict from error
            raise
        await self.allowances.spend(openid, unfinished=progress is not None)
        await self._suspension.clear()
        with suppress(Exception):  # the next push teaches the same
            await self.ability.learn(True)
        return progress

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
        if code == errors.NOT_PERMITTED:
            if await self.ability.get() is not False:
                log.warning("WeChat does not let this account push", reason=str(error))
            await self.ability.learn(False)
        elif code in (None, errors.BUSY):  # It changes nothing: the outbox tries that push again.
            log.warning("WeChat push is failing", reason=str(error))
        elif code in errors.ACCOUNT_WIDE:
            log.warning("WeChat push is failing", reason=str(error))
            if code in errors.SUSPENDED:
                await self._suspension.note(str(error))
            if await self.ability.get():
                await self.ability.learn(None)
        elif code not in errors.BAD_MESSAGE:  # Any other refusal concerns this customer alone.
            await self.allowances.change(openid, Allowance.dispute)

    def _verdict(self, code: int, outgoing: Outgoing) -> Exception | None:
        if code == errors.NOT_PERMITTED and outgoing.reply.file:  # no response can carry it later
            return Undeliverable(self._reason("no_pictures"))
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
            errors.MUTED: Hold(self._reason("muted")),
            errors.BLOCKLISTED: Hold(self._reason("blocklisted")),
            errors.NOT_PERMITTED: Hold(self._reason("unverified")),
            errors.MINUTE_LIMIT: RetryLater(60),
        }.get(code)

    def _reason(self, name: str, **values: object) -> str:
        return WORDING.text(self._language, f"staff.{name}", **values)
