"""The parts of the staff side that need the Telegram library, put together."""

from huoji.adapters.telegram.api import ShopBot
from huoji.bot.app import App
from huoji.runtime.sender import OutboxHandler
from huoji.staff.alerts import Alerts
from huoji.staff.assistant.assistant import StaffAssistant
from huoji.staff.telegram.commands import COMMANDS, QUESTIONS, outbox_handler_for
from huoji.staff.telegram.command_handler import CommandHandler
from huoji.staff.telegram.group import StaffGroup
from huoji.staff.telegram.listener import Listener
from huoji.staff.notifier import TO_TELEGRAM, StaffNotifier
from huoji.staff.telegram.poster import Poster
from huoji.staff.telegram.questions import QuestionHandler
from huoji.staff.telegram.receipts import RECEIPTS, ReceiptHandler
from huoji.store.shared_values import SharedValues


def build_telegram_staff(
    app: App, bot: ShopBot, notifier: StaffNotifier, alerts: Alerts, notes: SharedValues
) -> tuple[Listener, dict[str, OutboxHandler]]:
    group = StaffGroup(app.directory.config.staff.telegram_group, notes)
    poster = Poster(app, bot, notifier, group, notes)
    outbox_handlers: dict[str, OutboxHandler] = {
        TO_TELEGRAM: poster,
        COMMANDS: outbox_handler_for(app.database, CommandHandler(app, bot, notifier, alerts, notes).handle),
        QUESTIONS: outbox_handler_for(app.database, QuestionHandler(app, StaffAssistant(app), poster).handle),
        RECEIPTS: ReceiptHandler(app, bot, notifier),
    }
    return Listener(app, bot, group), outbox_handlers
