"""Sends a reply as text, or as a menu where it has choices."""

import secrets
from dataclasses import dataclass
from typing import Any

import structlog

from huoji.adapters.ports import Misconfigured
from huoji.adapters.wechat_common import errors
from huoji.adapters.wechat_common.allowance import Allowances
from huoji.adapters.wechat_common.errors import ApiError, WeChatError
from huoji.adapters.wechat_common.limits import MESSAGE_GRANT
from huoji.adapters.wechat_common.packing import pack
from huoji.adapters.wechat_common.text import head, render, size, without_controls
from huoji.adapters.wechat_common.uploads import upload
from huoji.adapters.wechat_kf import codes
from huoji.adapters.wechat_kf.identifiers import MENU_PREFIX, message_id
from huoji.adapters.wechat_kf.plugin import KfContext
from huoji.adapters.wechat_kf.service import CustomerService, Session
from huoji.adapters.wechat_kf.wording import reason
from huoji.messages import ConversationKey, Hold, Outgoing, RetryLater, Undeliverable

MENU_HEAD_BYTES, MENU_ITEMS, MENU_LABEL_BYTES = 1024, 10, 128
RATE_PAUSE_SECONDS = 5

log = structlog.get_logger()


def allowance_name(key: ConversationKey) -> str:
    return f"{key.topic}:{key.chat}"


@dataclass(frozen=True)
class Sender:
    context: KfContext
    service: CustomerService
    allowances: Allowances

    async def send(self, outgoing: Outgoing) -> int | None:
        if not render(outgoing.reply):
            return None
        allowance = await self.allowances.get(name := allowance_name(outgoing.key))
        if allowance.obstacle:
            raise Hold(self._reason(allowance.obstacle))
        content, progress = await self._next_part(outgoing, is_last_allowed=allowance.left == 1)
        await self._deliver(outgoing, content, allowance.windows[MESSAGE_GRANT.name].opened_by)
        await self.allowances.spend(name, unfinished=progress is not None)
        if progress is None and outgoing.reply.hands_over and self.context.options.current.service_desk:
            await self._queue_for_agents(outgoing.key)
        return progress

    async def _next_part(
        self, outgoing: Outgoing, *, is_last_allowed: bool
    ) -> tuple[dict[str, Any], int | None]:
        """The message, and the reply's progress after it."""
        if file := outgoing.reply.file:
            try:
                return await upload(self.service.api, file, outgoing.content or b""), None
            except ApiError as error:
                raise self._verdict(error.code, outgoing) or error from None
        if menu := _menu(outgoing):
            return menu, None
        part = pack([outgoing], hint=is_last_allowed)
        return {"msgtype": "text", "text": {"content": part.body}}, part.progress[outgoing.id]

    async def _deliver(self, outgoing: Outgoing, content: dict[str, Any], window: str) -> None:
        """The error for a repeated id is not certain, so an unknown one gets a try under a new id."""
        for occasion in (window, secrets.token_hex(8)):
            try:
                return await self.service.send(outgoing.key, message_id(outgoing, occasion), content)
            except ApiError as error:
                if error.code == codes.ALREADY_SENT:
                    return None
                if error.code == errors.BUSY:
                    raise
                if verdict := self._verdict(code := error.code, outgoing):
                    raise verdict from error
        raise Undeliverable(self._reason("refused", code=code))

    def _verdict(self, code: int, outgoing: Outgoing) -> Exception | None:
        if code in codes.HELD:
            return Hold(self._reason(codes.HELD[code]))
        if code == codes.WRONG_STATE:
            # The agent answers in the bot's place, but staff's words and notices still have to arrive.
            if outgoing.answers is None:
                return Hold(self._reason("waits_for_agent"))
            return Undeliverable(self._reason("agent_has_it"))
        if code in codes.RATE_LIMITED:
            return RetryLater(RATE_PAUSE_SECONDS)
        if code in (*errors.ACCOUNT_WIDE, codes.API_FORBIDDEN):
            return Misconfigured(self._reason("account_problem", code=code))
        if code in (*errors.BAD_MESSAGE, *codes.NO_SUCH_ACCOUNT):
            return Undeliverable(self._reason("refused", code=code))
        return None

    async def _queue_for_agents(self, key: ConversationKey) -> None:
        try:
            await self.service.move_session(key, Session.QUEUED)
        except WeChatError as error:  # Huoji's own ticket still asks for a person.
            log.warning("A session was not passed to WeCom's agents", reason=str(error))

    def _reason(self, name: str, **values: object) -> str:
        return reason(self.context.shop.current.language, name, **values)


def _menu(outgoing: Outgoing) -> dict[str, Any] | None:
    """None where it does not fit. The choices are then numbered, which spends no second message of five."""
    buttons = [button for button in outgoing.reply.buttons if button.kind in ("choice", "confirm")]
    rest = render(outgoing.reply.model_copy(update={"buttons": ()}))[outgoing.progress :].strip()
    if not (0 < len(buttons) <= MENU_ITEMS and 0 < size(rest) <= MENU_HEAD_BYTES):
        return None
    items = [
        {"id": MENU_PREFIX + button.value, "content": head(without_controls(button.label), MENU_LABEL_BYTES)}
        for button in buttons
    ]
    listed = [{"type": "click", "click": item} for item in items]
    return {"msgtype": "msgmenu", "msgmenu": {"head_content": rest, "list": listed}}
