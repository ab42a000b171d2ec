"""The parts of the staff side that need the Telegram library, put together."""

from huoji.adapters.telegram.api import ShopBot
from huoji.bot.core import Core
from huoji.bot.runtime.sender import Courier
from huoji.bot.staff.alerts import Alerts
from huoji.bot.staff.deeds import DEEDS, QUESTIONS, courier_of
from huoji.bot.staff.desk import Desk
from huoji.bot.staff.group import StaffGroup
from huoji.bot.staff.listening import Listener
from huoji.bot.staff.news import TO_TELEGRAM, Newsroom
from huoji.bot.staff.posting import Poster
from huoji.bot.staff.questions import Questions
from huoji.bot.staff.receipts import RECEIPTS, ReceiptCourier
from huoji.bot.staff_assistant.assistant import StaffAssistant
from huoji.store.shared_values import SharedValues


def build_telegram_side(
    core: Core, bot: ShopBot, newsroom: Newsroom, alerts: Alerts, notes: SharedValues
) -> tuple[Listener, dict[str, Courier]]:
    group = StaffGroup(core.home.config.staff.telegram_group, notes)
    poster = Poster(core, bot, newsroom, group, notes)
    couriers: dict[str, Courier] = {
        TO_TELEGRAM: poster,
        DEEDS: courier_of(core.database, Desk(core, bot, newsroom, alerts, notes).handle),
        QUESTIONS: courier_of(core.database, Questions(core, StaffAssistant(core), poster).handle),
        RECEIPTS: ReceiptCourier(core, bot, newsroom),
    }
    return Listener(core, bot, group), couriers
