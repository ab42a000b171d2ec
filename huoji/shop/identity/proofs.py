"""Proving one order by its phone or e-mail address, with a limit on guessing."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.shop.identity import repository
from huoji.shop.identity.visitor import Visitor
from huoji.shop.locking import lock_shop
from huoji.shop.options import IdentityOptions
from huoji.shop.orders.model import Order
from huoji.shop.phones import real_phone
from huoji.store.effects import Stale

_EMAIL = re.compile(r"(?<![\w.+*'-])[\w.+'-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)
_LINK = re.compile(r"https?://[!-~]+", re.IGNORECASE)
_DATE = re.compile(r"(?<!\d)(?:(?:19|20)\d\d[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d)(?!\d)")
_PHONE = re.compile(r"(?<![\w*])\+?\(?\d(?:[ ()-]{0,2}\d){7,14}(?![\w*])", re.ASCII)
_NAMED_DIGITS = re.compile(
    r"(?:尾号|尾號|尾数|[后後末][四4]位(?:数字?)?|ending(?: in| with)?|ends (?:in|with)|digits?)"
    r"[\s:是为為]*+(?:is|are)?\s*+(\d{4})(?!\d)",
    re.IGNORECASE,
)
_LONE_DIGITS = re.compile(
    r"(?<![\w¥$£€])(?<!\d[.,/-])(\d{4})(?![\w年元块塊个件]|[.,/-]\d| ?(?:yuan|rmb|元))",
    re.ASCII | re.IGNORECASE,
)


def find_proof(text: str) -> str | None:
    """One proof at most, so that a list of guesses is a single guess. Remove order numbers first."""
    plain = _DATE.sub(" ", _LINK.sub(" ", unicodedata.normalize("NFKC", text)))
    if email := _EMAIL.search(plain):
        return email[0].lower()
    if named := _NAMED_DIGITS.search(plain):
        return named[1]
    if phone := next(filter(None, map(real_phone, _PHONE.findall(plain))), None):
        return phone
    lone = _LONE_DIGITS.search(plain)
    return lone[1] if lone else None


def proves(proof: str, order: Order) -> bool:
    proof = unicodedata.normalize("NFKC", proof).strip()
    if "@" in proof:
        return bool(_EMAIL.fullmatch(proof)) and proof.lower() == order.email.strip().lower()
    phone = real_phone(order.phone).lstrip("+")
    if len(proof) == 4:
        return proof == phone[-4:]
    # People leave the country code out, or put their country's 0 in its place.
    shorter, longer = sorted((real_phone(proof).lstrip("+0"), phone.lstrip("0")), key=len)
    return len(shorter) >= 7 and longer.endswith(shorter)


async def is_locked_out(
    connection: AsyncConnection, options: IdentityOptions, visitor: Visitor, loose_keys: Collection[str]
) -> bool:
    return (
        await repository.wrong_proofs_by(connection, visitor.fingerprint) >= options.wrong_proofs_per_sender
        or await repository.most_wrong_proofs_on(connection, loose_keys) >= options.wrong_proofs_per_order
    )


@dataclass(frozen=True)
class RecordAttempt:
    """A right proof checks the limit too, or guesses sent all at once would get past it."""

    options: IdentityOptions
    visitor: Visitor
    tried: tuple[str, ...]
    """The loose key of each order that the proof was tried on."""
    opened: str | None = None
    """The key of the order that it opened."""

    async def apply(self, connection: AsyncConnection) -> None:
        await lock_shop(connection)
        visitor, now = self.visitor, clock.now()
        if await is_locked_out(connection, self.options, visitor, self.tried):
            raise Stale("too many wrong proofs meanwhile")
        if self.opened:
            until = now + timedelta(hours=self.options.proof_hours)
            await repository.add_proof(connection, visitor.channel, visitor.sender, self.opened, until)
        else:
            until = now + timedelta(hours=self.options.lockout_hours)
            await repository.add_wrong_proof(connection, visitor.fingerprint, self.tried, until)
