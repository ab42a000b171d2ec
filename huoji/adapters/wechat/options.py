"""The `[wechat]` section of huoji.toml."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, StringConstraints, field_validator, model_validator

from huoji.adapters.plugin import Options
from huoji.adapters.wechat_common.limits import TEXT_BYTES
from huoji.adapters.wechat_common.options import Text, at_most

MENU_BUTTONS = 3
SUBMENU_BUTTONS = 5
MENU_NAME_BYTES = 16
SUBMENU_NAME_BYTES = 60
KEY_BYTES = 128
URL_BYTES = 1024


class MenuButton(BaseModel, frozen=True, extra="forbid"):
    """A tap acts as if the customer had typed `text` (by default the name), or opens `url`."""

    name: Annotated[Text, at_most(SUBMENU_NAME_BYTES)]
    text: Annotated[Text, at_most(KEY_BYTES)] | None = None
    url: Annotated[Text, StringConstraints(pattern=r"^https?://"), at_most(URL_BYTES)] | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if self.text and self.url:
            raise ValueError(f"give the button {self.name!r} a text or a url, not both")
        return self


class MenuEntry(MenuButton, frozen=True):
    """A button of the bottom bar, which may open a list of `items` instead."""

    name: Annotated[Text, at_most(MENU_NAME_BYTES)]
    items: tuple[MenuButton, ...] = Field(default=(), max_length=SUBMENU_BUTTONS)

    @model_validator(mode="after")
    def _only_opens_its_items(self) -> Self:
        if self.items and (self.text or self.url):
            raise ValueError(f"the button {self.name!r} opens its items, so it cannot have a text or a url")
        return self


class WeChatOptions(Options, frozen=True):
    welcome: Annotated[Text, at_most(TEXT_BYTES)] | None = None
    keywords: dict[Text, Annotated[Text, at_most(TEXT_BYTES)]] = Field(default_factory=dict)
    menu: tuple[MenuEntry, ...] = Field(default=(), max_length=MENU_BUTTONS)
    service_desk: bool = False

    @field_validator("keywords")
    @classmethod
    def _ignore_letter_case(cls, keywords: dict[str, str]) -> dict[str, str]:
        folded: dict[str, str] = {}
        for keyword, reply in keywords.items():
            if folded.setdefault(keyword.casefold(), reply) != reply:
                raise ValueError(f"the keyword {keyword!r} has two replies; letter case is ignored")
        return folded

    @property
    def own_texts(self) -> frozenset[str]:
        return frozenset(filter(None, (self.welcome, *self.keywords.values())))

    def keyword_reply(self, text: str) -> str | None:
        return self.keywords.get(text.casefold())
