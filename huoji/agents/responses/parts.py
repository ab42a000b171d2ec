"""The pieces of a reply. Flows return them as data, and they are worded when the reply is rendered."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol, runtime_checkable

from huoji.agents.responses.wording import WORDING, describe
from huoji.messages import Language
from huoji.shop.money import format_money
from huoji.shop.shop import Shop


@dataclass(frozen=True)
class Locale:
    """What wording needs to know: the customer's language, and the shop's time zone and terms."""

    language: Language
    shop: Shop
    shop_name: str
    assistant_name: str

    def text(self, key: str, /, **values: object) -> str:
        return WORDING.text(self.language, key, **{name: self.word(value) for name, value in values.items()})

    def word(self, value: object) -> object:
        if isinstance(value, datetime):
            return describe.moment(self.shop, self.language, value)
        return value.words(self) if isinstance(value, Part) else value


@runtime_checkable
class Part(Protocol):
    def words(self, locale: Locale) -> str: ...


class Message:
    """A key of the catalogue. Its values may be other parts."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key = key
        self.values = values

    def words(self, locale: Locale) -> str:
        return locale.text(self.key, **self.values)

    def __repr__(self) -> str:
        return f"Message({self.key!r}, **{self.values!r})"


@dataclass(frozen=True)
class Verbatim:
    """Words that are not the catalogue's: the owner's, a document's, or a model's once checked."""

    text: str
    markdown: bool = False

    def words(self, locale: Locale) -> str:
        return self.text


class ShopName:
    def words(self, locale: Locale) -> str:
        return locale.shop_name


class AssistantName:
    def words(self, locale: Locale) -> str:
        return locale.assistant_name


@dataclass(frozen=True)
class Money:
    amount: int
    currency: str

    def words(self, locale: Locale) -> str:
        return format_money(self.amount, self.currency)


@dataclass(frozen=True)
class Listed:
    values: Sequence[object]

    def words(self, locale: Locale) -> str:
        return locale.text("comma").join(str(locale.word(value)) for value in self.values)
