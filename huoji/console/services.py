"""What the console's pages work with. The program fills it in."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from typing import IO, Protocol

from huoji.agents.assistant import Assistant
from huoji.agents.models import Models
from huoji.config.directory import ShopDirectory
from huoji.config.shop import ShopConfig
from huoji.console.accounts import Accounts
from huoji.console.checklist import Checklist
from huoji.console.repository.inbox import InboxRepository
from huoji.console.repository.saved_replies import SavedReplies
from huoji.console.sessions import Sessions
from huoji.integrations.order_files.importer import OrderImporter
from huoji.integrations.product_files.importer import ProductImporter
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.live import Live
from huoji.ops.doctor.findings import Finding
from huoji.runtime.background_work import BackgroundWork
from huoji.runtime.settings.editor import SettingsEditor
from huoji.runtime.settings.follower import SettingsFollower
from huoji.runtime.signals import Signals
from huoji.runtime.staff_replies import StaffReplies
from huoji.shop.shop import Shop
from huoji.staff.assistant.assistant import StaffAssistant
from huoji.store.database import Database


class Maintenance(Protocol):
    async def examine(
        self, directory: ShopDirectory, only: Collection[str] | None = None
    ) -> list[tuple[str, Finding]]:
        """The doctor's findings, of every check or `only` some."""

    async def rehearse(self, directory: ShopDirectory) -> None:
        """Raises `SetupError` if a server could not start with these settings."""

    async def backup(self, directory: ShopDirectory) -> IO[bytes]:
        """An open file, for the caller to close."""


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
    product_importer: ProductImporter
    staff_replies: StaffReplies
    staff_assistant: StaffAssistant
    follower: SettingsFollower
    maintenance: Maintenance
    background_work: BackgroundWork
    publish_wechat_menu: Callable[[], Awaitable[None]]

    @property
    def settings_editor(self) -> SettingsEditor:
        return SettingsEditor(self.follower, self.database)

    @property
    def checklist(self) -> Checklist:
        return Checklist(self.database)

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
