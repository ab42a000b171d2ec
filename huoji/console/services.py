"""What the console's pages work with. The program fills it in."""

from dataclasses import dataclass

from huoji.agents.models import Models
from huoji.config.shop import ShopConfig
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
    models: Models | None
    staff_replies: StaffReplies
    staff_assistant: StaffAssistant
