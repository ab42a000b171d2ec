"""huoji.toml: everything about a shop that is not a secret."""

import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import (
    BaseModel,
    Field,
    PositiveFloat,
    StringConstraints,
    ValidationError,
    create_model,
    model_validator,
)

from huoji.adapters.plugin import ChannelPlugin, Options, OwnOptions
from huoji.adapters.registry import plugins
from huoji.agents.understanding.intents.options import OwnExamples
from huoji.config.errors import SetupError, explain
from huoji.files import UnreadableFile, decode_text
from huoji.integrations.order_files.options import ImportOptions
from huoji.knowledge_base.options import KnowledgeOptions
from huoji.messages import LANGUAGES, Language
from huoji.shop.options import ComplaintOptions, IdentityOptions, OrderOptions, RefundOptions, StaffOptions
from huoji.shop.parcels.options import ParcelOptions
from huoji.shop.products.options import ProductOptions
from huoji.shop.products.promotions import Promotion

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
ENGLISH_NAMES = {"name": "My shop", "assistant": "Huoji"}


class ShopConfig(BaseModel, frozen=True, extra="allow"):
    """One snapshot of the file. The sections that are not fields here belong to channels."""

    name: Text = "我的小店"
    assistant: Text = "小G"
    persona: str = ""
    welcome: Text | dict[Language, Text] | None = None
    """In place of the built-in one: one text, or one for each language."""
    language: Language = "zh"
    time_zone: ZoneInfo = ZoneInfo("Asia/Shanghai")
    currency: Annotated[str, StringConstraints(to_upper=True, pattern="^[A-Za-z]{3}$")] = "CNY"
    tools: Text | None = None
    blocked_words: tuple[Text, ...] = ()
    retention_days: PositiveFloat | None = None
    max_attachment_mb: PositiveFloat = 10

    knowledge: KnowledgeOptions = KnowledgeOptions()
    intents: OwnExamples = {}
    orders: OrderOptions = OrderOptions()
    importing: ImportOptions = Field(ImportOptions(), alias="import")
    parcels: ParcelOptions = ParcelOptions()
    products: ProductOptions = ProductOptions()
    promotions: tuple[Promotion, ...] = ()
    refunds: RefundOptions = RefundOptions()
    identity: IdentityOptions = IdentityOptions()
    staff: StaffOptions = StaffOptions()
    complaints: ComplaintOptions = ComplaintOptions()

    @model_validator(mode="after")
    def _read_channel_sections(self) -> Self:
        """Also refuses every name that is neither a field nor a channel's."""
        if given := self.model_extra:
            sections: dict[str, Any] = {each.name: (each.options, each.options()) for each in plugins()}
            read = create_model("Channels", __base__=Options, **sections).model_validate(given)
            given.update({name: getattr(read, name) for name in given})
        return self

    @model_validator(mode="after")
    def _name_in_its_language(self) -> Self:
        """They stay unset, and so follow a later change of language."""
        if self.language == "en":
            vars(self).update(
                {key: name for key, name in ENGLISH_NAMES.items() if key not in self.model_fields_set}
            )
        return self

    @property
    def welcomes(self) -> dict[Language, str]:
        return dict.fromkeys(LANGUAGES, self.welcome) if isinstance(self.welcome, str) else self.welcome or {}

    def section_of(self, plugin: ChannelPlugin[Any, OwnOptions]) -> OwnOptions:
        return (self.model_extra or {}).get(plugin.name) or plugin.options()

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.parse(path.read_bytes(), path)
        except OSError as error:
            raise SetupError(f"{path} cannot be read: {error}") from error

    @classmethod
    def salvage(cls, path: Path) -> Self:
        """From a file with mistakes, what a backup needs: where the shop's own tools are."""
        with suppress(OSError, UnreadableFile):
            for line in decode_text(path.read_bytes()).splitlines():
                with suppress(tomllib.TOMLDecodeError, KeyError, ValidationError):
                    return cls(tools=tomllib.loads(line)["tools"])
        return cls()

    @classmethod
    def parse(cls, content: bytes, path: Path) -> Self:
        try:
            return cls.model_validate(tomllib.loads(decode_text(content)))
        except (UnreadableFile, tomllib.TOMLDecodeError) as error:
            raise SetupError(f"{path} cannot be read: {error}") from error
        except ValidationError as error:
            raise SetupError(f"{path} needs a change:\n{explain(error)}") from error
