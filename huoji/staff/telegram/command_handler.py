"""Does what staff asked for from Telegram, if they may, and tells them when it could not be done."""

from collections.abc import Sequence
from contextlib import suppress
from mimetypes import guess_extension

import structlog
from telegram.constants import CallbackQueryLimit
from telegram.error import TelegramError

from huoji.adapters.ports import TooLarge
from huoji.adapters.telegram.channel import TelegramChannel
from huoji.config.shop import ShopConfig
from huoji.live import Live
from huoji.runtime.signals import Signals
from huoji.runtime.staff_replies import MAX_STAFF_FILE, StaffReplies, Upload
from huoji.shop.money import BadAmount
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.pause_switches import PauseSwitch
from huoji.shop.refusal import Refusal
from huoji.shop.shop import Shop
from huoji.staff.alerts import Alerts
from huoji.staff.notifier import News, StaffNotifier
from huoji.staff.posts import clip, is_ticket
from huoji.staff.telegram.after_sales import EXCHANGE_VERBS, REFUND_VERBS, change_exchange, change_refund
from huoji.staff.telegram.commands import StaffCommand
from huoji.staff.telegram.receipts import follow_reply, reply_key
from huoji.staff.wording import WORDING
from huoji.store.database import Database, is_outage
from huoji.store.shared_values import SharedValues

TICKET_VERBS = ("claim", "back", "close", "reopen", "takeover", "note")
ADMIN_VERBS = (*REFUND_VERBS, "takeover", "pause", "resume")
_SWITCHES: dict[str, PauseSwitch] = {
    "bot": "bot",
    "机器人": "bot",
    "refunds": "refunds",
    "refund": "refunds",
    "退款": "refunds",
}

log = structlog.get_logger()


class CommandHandler:
    def __init__(
        self,
        config: Live[ShopConfig],
        database: Database,
        signals: Signals,
        shop: Shop,
        channel: TelegramChannel,
        notifier: StaffNotifier,
        alerts: Alerts,
        notes: SharedValues,
    ) -> None:
        self._config = config
        self._database = database
        self._signals = signals
        self._shop = shop
        self._replies = StaffReplies(config, database, shop.tickets, shop.staff_tickets)
        self._channel = channel
        self._notifier = notifier
        self._alerts = alerts
        self._notes = notes

    def _words(self, key: str, /, **values: object) -> str:
        return WORDING.text(self._config.current.language, key, **values)

    async def handle(self, command: StaffCommand) -> None:
        answer = await self._outcome(command)
        if command.press and await self._toast(command.press, answer):
            answer = None
        if answer:
            news = News(kind="words", reference=command.reference, text=answer, reply_to=command.message)
            async with self._database.write() as connection:
                await self._notifier.post(connection, news, command.key, [command.chat])
        self._signals.notify("outbox")

    async def _outcome(self, command: StaffCommand) -> str | None:
        """What to tell whoever asked. None when the post that follows the change says it all."""
        try:
            return await self._do(command)
        except Refusal as refusal:
            return self._words(f"refusal.{refusal.code}")
        except BadAmount:
            return self._words("refusal.bad_amount")
        except SourceUnavailable:
            return self._words("answer.orders_unavailable")
        except Exception as error:
            if is_outage(error):
                raise
            # Tried again and again, it would hold up everything else about its ticket.
            log.exception("A staff action failed", verb=command.verb)
            return self._words("answer.failed")

    async def _do(self, command: StaffCommand) -> str | None:
        words, verb, staff = self._words, command.verb, self._config.current.staff
        is_admin = command.user in staff.telegram_admin_ids
        if command.user is None:
            return words("answer.anonymous")
        if verb == "id":
            return words("ids" if command.chat > 0 else "ids_in_group", user=command.user, chat=command.chat)
        if not is_admin and command.user not in staff.telegram_ids:
            return words("answer.not_listed", user=command.user)
        shop = self._shop
        if verb in EXCHANGE_VERBS and is_ticket(command.reference):  # it moves no money, so any staff may
            await change_exchange(shop.staff_exchanges, command, await self._name_of(command))
            return self._confirmation(command)
        if verb == "sent":
            return words("answer.which_ticket", verb=verb)
        if verb in ADMIN_VERBS and not is_admin:
            return words("answer.admins_only")
        if verb in TICKET_VERBS:
            if not is_ticket(command.reference):
                return words("answer.which_ticket", verb=verb)
            return await self._change_ticket(command, await self._name_of(command), is_admin)
        if verb in REFUND_VERBS:
            if not command.reference or is_ticket(command.reference):
                return words("answer.which_refund", verb=verb)
            await change_refund(shop.refunds, shop.staff_refunds, command, await self._name_of(command))
            return self._confirmation(command)
        if command.press:
            return words("answer.unknown_button")
        match verb:
            case "say":
                return await self._say(command)
            case "pause" | "resume":
                return await self._switch(command)
            case "status":
                return await self._status()
            case "edit":
                return words("answer.edited")
            case "attach":
                return await self._attach(command)
        return words("help")

    async def _attach(self, command: StaffCommand) -> str | None:
        attachment = command.attachment
        if attachment is None or not attachment.ref:
            return self._words("answer.not_sendable")
        try:
            content = await self._channel.download(attachment, MAX_STAFF_FILE)
        except TooLarge:
            return self._words("refusal.file_too_large")
        except TelegramError:
            return self._words("answer.not_fetched")
        name = attachment.name or f"{attachment.kind}{guess_extension(attachment.mime) or ''}"
        return await self._say(command, [(name, content)])

    async def _say(self, command: StaffCommand, files: Sequence[Upload] = ()) -> str | None:
        if not is_ticket(command.reference):
            return self._words("answer.not_a_ticket")
        staff = await self._name_of(command)
        once_key = reply_key(command.key)
        await self._replies.send(command.reference, staff, command.text, files=files, once_key=once_key)
        async with self._database.write() as connection:
            await follow_reply(connection, command)
        return None

    async def _change_ticket(self, command: StaffCommand, staff: str, is_admin: bool) -> str | None:
        tickets, reference = self._shop.staff_tickets, command.reference
        match command.verb:
            case "claim":
                await tickets.claim(reference, staff)
            case "back":
                await tickets.hand_back(reference, staff, as_admin=is_admin)
            case "close":
                await tickets.close(reference, staff, as_admin=is_admin)
            case "reopen":
                await tickets.reopen(reference, staff)
            case "note":
                await tickets.add_note(reference, staff, command.text)
                return self._words("answer.done")
            case "takeover":
                if (ticket := await self._shop.tickets.get(reference)) is None:
                    return self._words("refusal.no_such_ticket")
                await tickets.take_over(ticket.conversation or "", staff)
        return self._confirmation(command)

    async def _switch(self, command: StaffCommand) -> str | None:
        if (switch := _SWITCHES.get(command.text.lower())) is None:
            return self._words("answer.which_switch", verb=command.verb)
        if command.verb == "pause":
            await self._shop.pause_switches.pause(switch, await self._name_of(command))
        else:
            await self._shop.pause_switches.resume(switch)
        return self._confirmation(command) if await self._alerts.follow_pauses() else await self._status()

    async def _status(self) -> str:
        statuses = [ticket.status for ticket in await self._shop.tickets.queue()]
        refunds = await self._shop.refunds.listing(statuses=["awaiting_approval"])
        counts = {status: statuses.count(status) for status in ("waiting", "claimed")}
        await self._alerts.follow_pauses()
        running = [] if await self._shop.pause_switches.paused() else [self._words("status.running")]
        active = (await self._alerts.active()).values()
        return "\n".join([self._words("status.queue", refunds=len(refunds), **counts), *running, *active])

    def _confirmation(self, command: StaffCommand) -> str | None:
        sees_the_post = command.chat < 0 or command.chat in self._notifier.chats
        return None if sees_the_post else self._words("answer.done")

    async def _name_of(self, command: StaffCommand) -> str:
        """As first seen, since tickets are held by name. The id keeps namesakes apart."""
        name = f"{clip(command.name, 30)} ({command.user})"
        return str(await self._notes.update(f"name:{command.user}", lambda known: known or name))

    async def _toast(self, press: str, answer: str | None) -> bool:
        """Telegram takes an answer to a press for a short while only."""
        text = clip(
            answer or self._words("answer.done"), CallbackQueryLimit.ANSWER_CALLBACK_QUERY_TEXT_LENGTH
        )
        with suppress(TelegramError):
            return await self._channel.bot.answer_callback_query(press, text, show_alert=answer is not None)
        return False
