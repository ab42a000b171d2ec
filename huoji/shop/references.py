"""Short references that can be read aloud, and that are never taken for an order number or a proof."""

import secrets
import unicodedata
from hashlib import sha256

LETTERS = "BCDFGHJKMNPQRSTVWXYZ"
_SIGNS = LETTERS + "23456789"


def new_reference(prefix: str) -> str:
    return f"{prefix}-" + "".join(secrets.choice(LETTERS) + secrets.choice(_SIGNS) for _ in range(4))


def as_stored(reference: str) -> str:
    return unicodedata.normalize("NFKC", reference).strip().upper()


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
