"""Binding a sender to a customer or to their own phone number."""

import re
import secrets
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.identity import repository
from huoji.shop.identity.visitor import Visitor
from huoji.shop.locking import lock_shop
from huoji.shop.references import LETTERS, as_stored
from huoji.store.effects import Stale

# 20^12 codes are too many to guess, and letters alone are never taken for an order number or a proof.
_CODE_LENGTH = 12
_CODE = re.compile(rf"(?<![A-Z0-9])LINK[-_ ]?([{LETTERS}]{{{_CODE_LENGTH}}})(?![A-Z0-9])")


@dataclass(frozen=True)
class LinkCode:
    code: str
    """Fit for Telegram's `?start=`, and for typing."""
    expires_at: datetime


def new_code() -> str:
    return "LINK-" + "".join(secrets.choice(LETTERS) for _ in range(_CODE_LENGTH))


def find_link_code(text: str) -> str | None:
    found = _CODE.search(as_stored(text))
    return f"LINK-{found[1]}" if found else None


@dataclass(frozen=True)
class UseCode:
    channel: str
    sender: str
    code: str

    async def apply(self, connection: AsyncConnection) -> None:
        await lock_shop(connection)
        customer_id = await repository.use_code(connection, self.code)
        if customer_id is None:
            raise Stale("the link code was used meanwhile")
        await repository.save_link(connection, self.channel, self.sender, "code", customer_id=customer_id)


@dataclass(frozen=True)
class SavePhone:
    channel: str
    sender: str
    phone: str

    async def apply(self, connection: AsyncConnection) -> None:
        await lock_shop(connection)
        await repository.save_link(connection, self.channel, self.sender, "contact", phone=self.phone)


@dataclass(frozen=True)
class Linking:
    visitor: Visitor
    """As they are once the effect is applied."""
    effect: UseCode | SavePhone
