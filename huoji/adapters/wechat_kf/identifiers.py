"""The ids that Huoji gives its messages and menu items, and which come back in WeCom's events."""

import hashlib
import re

from huoji.messages import Outgoing

MENU_PREFIX = "huoji-"
"""Tells a button of ours from an item of a menu that the owner made in WeCom."""

_MESSAGE_ID = re.compile(r"([0-9]{1,12})-([0-9]{1,7})-[0-9a-f]{10}")


def message_id(outgoing: Outgoing, occasion: str) -> str:
    """The same for a retry on the same `occasion`, so that WeCom can refuse the repeat."""
    digest = hashlib.sha256(f"{outgoing.key} {occasion}".encode()).hexdigest()
    return f"{outgoing.id}-{outgoing.progress}-{digest[:10]}"


def part_of(message_id: str) -> tuple[int, int] | None:
    """The reply's id and its progress before this part. None for a message that is not ours."""
    found = _MESSAGE_ID.fullmatch(message_id)
    return (int(found[1]), int(found[2])) if found else None
