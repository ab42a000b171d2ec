"""The parts of the staff side that need the Telegram library, put together."""

from huoji.adapters.telegram.api import ShopBot
from huoji.bot.app import App
from huoji.runtime.sender import OutboxHandler
from huoji.staff.alerts import Alerts
from huoji.staff.assistant.assistant import StaffAssistant
from huoji.staff.commands import DEEDS, QUESTIONS, courier_of
from huoji.staff.desk import Desk
from huoji.staff.group import StaffGroup
from huoji.staff.listening import Listener
from huoji.staff.notifier import TO_TELEGRAM, StaffNotifier
from huoji.staff.posting import Poster
from huoji.staff.questions import Questions
from huoji.staff.receipts import RECEIPTS, ReceiptHandler
from huoji.store.shared_values import SharedValues


def build_telegram_side(
    app: App, bot: ShopBot, notifier: StaffNotifier, alerts: Alerts, notes: SharedValues
) -> tuple[Listener, dict[str, OutboxHandler]]:
    group = StaffGroup(app.directory.config.staff.telegram_group, notes)
    poster = Poster(app, bot, notifier, group, notes)
    outbox_handlers: dict[str, OutboxHandler] = {
        TO_TELEGRAM: poster,
        DEEDS: courier_of(app.database, Desk(app, bot, notifier, alerts, notes).handle),
        QUESTIONS: courier_of(app.database, Questions(app, StaffAssistant(app), poster).handle),
        RECEIPTS: ReceiptHandler(app, bot, notifier),
    }
    return Listener(app, bot, group), outbox_handlers
