"""huoji.toml: everything about a shop that is not a secret."""

import tomllib
from pathlib import Path
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field, PositiveFloat, StringConstraints, ValidationError

from huoji.adapters.wechat.options import WeChatOptions
from huoji.agents.understanding.intents.options import OwnExamples
from huoji.config.errors import SetupError, explain
from huoji.files import UnreadableFile, decode_text
from huoji.integrations.order_files.options import ImportOptions
from huoji.knowledge_base.options import KnowledgeOptions
from huoji.messages import Language
from huoji.shop.options import ComplaintOptions, IdentityOptions, OrderOptions, RefundOptions, StaffOptions

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class WebOptions(BaseModel, frozen=True, extra="forbid"):
    enabled: bool = False
    suggestions: dict[Language, tuple[Text, ...]] = {}
    show_sample_orders: bool = False
    """Lists orders with their proofs on the chat page. Only for a shop whose orders are made up."""


class ShopConfig(BaseModel, frozen=True, extra="forbid"):
    name: Text = "我的小店"
    assistant: Text = "小G"
    persona: str = ""
    language: Language = "zh"
    time_zone: ZoneInfo = ZoneInfo("Asia/Shanghai")
    currency: Annotated[str, StringConstraints(to_upper=True, pattern="^[A-Za-z]{3}$")] = "CNY"
    tools: Text | None = None
    blocked_words: tuple[Text, ...] = ()
    retention_days: PositiveFloat | None = None
    max_attachment_mb: PositiveFloat = 10

    web: WebOptions = WebOptions()
    knowledge: KnowledgeOptions = KnowledgeOptions()
    intents: OwnExamples = {}
    orders: OrderOptions = OrderOptions()
    importing: ImportOptions = Field(ImportOptions(), alias="import")
    refunds: RefundOptions = RefundOptions()
    identity: IdentityOptions = IdentityOptions()
    staff: StaffOptions = StaffOptions()
    complaints: ComplaintOptions = ComplaintOptions()
    wechat: WeChatOptions = WeChatOptions()

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate(tomllib.loads(decode_text(path.read_bytes())))
        except (OSError, UnreadableFile, tomllib.TOMLDecodeError) as error:
            raise SetupError(f"{path} cannot be read: {error}") from error
        except ValidationError as error:
            raise SetupError(f"{path} needs a change:\n{explain(error)}") from error
