"""What the console's pages work with. The program fills it in."""

from dataclasses import dataclass

from huoji.agents.assistant import Assistant
from huoji.agents.models import Models
from huoji.config.shop import ShopConfig
from huoji.console.accounts import Accounts
from huoji.console.repository.inbox import InboxRepository
from huoji.console.repository.saved_replies import SavedReplies
from huoji.console.sessions import Sessions
from huoji.integrations.order_files.importer import OrderImporter
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.live import Live
from huoji.runtime.signals import Signals
from huoji.runtime.staff_replies import StaffReplies
from huoji.shop.shop import Shop
from huoji.staff.assistant.assistant import StaffAssistant
from huoji.store.database import Database


@dataclass(frozen=True)
class ConsoleServices:
    config: Live[ShopConfig]
    public_url: str
    database: Database
    signals: Signals
    shop: Shop
    knowledge: KnowledgeBase
    assistant: Assistant
    models: Models | None
    order_importer: OrderImporter
    staff_replies: StaffReplies
    staff_assistant: StaffAssistant

    @property
    def accounts(self) -> Accounts:
        return Accounts(self.database)

    @property
    def sessions(self) -> Sessions:
        return Sessions(self.database)

    @property
    def inbox(self) -> InboxRepository:
        return InboxRepository(self.database)

    @property
    def saved_replies(self) -> SavedReplies:
        return SavedReplies(self.database)
