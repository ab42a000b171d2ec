"""The parts of the staff side that need the Telegram library, put together."""

from huoji.adapters.telegram.api import ShopBot
from huoji.bot.core import Core
from huoji.runtime.sender import Courier
from huoji.staff.alerts import Alerts
from huoji.staff.assistant.assistant import StaffAssistant
from huoji.staff.deeds import DEEDS, QUESTIONS, courier_of
from huoji.staff.desk import Desk
from huoji.staff.group import StaffGroup
from huoji.staff.listening import Listener
from huoji.staff.news import TO_TELEGRAM, Newsroom
from huoji.staff.posting import Poster
from huoji.staff.questions import Questions
from huoji.staff.receipts import RECEIPTS, ReceiptCourier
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
