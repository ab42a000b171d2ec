"""A message to staff, and how a reply to it finds its ticket or refund."""

import re
from dataclasses import dataclass, field

MARKS = {"T": "🎫", "R": "💰"}
REFERENCE = re.compile(r"[TR]-[A-Z0-9]{8}\b", re.ASCII)
_OPENING = re.compile(rf"[{''.join(MARKS.values())}] ({REFERENCE.pattern})", re.ASCII)
# Control characters, and those that turn the direction of the text around.
_UNSHOWN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Block:
    text: str
    quoted: bool = False
    """From outside the shop: it is set apart, and nothing in it is a link, a mention or a command."""


@dataclass(frozen=True)
class File:
    content: bytes
    name: str
    is_photo: bool


@dataclass
class Post:
    title: str
    """Always our own words, so that nobody else decides how a message begins."""
    blocks: list[Block] = field(default_factory=list)
    verbs: tuple[str, ...] | None = None
    """Its buttons, which replace the earlier ones of its ticket or refund. None leaves those alone."""
    version: str = ""
    """Of the refund or exchange that it shows. Its buttons act on no other."""
    file: File | None = None

    def say(self, text: str) -> None:
        self.blocks.append(Block(text))

    def quote(self, heading: str, text: str, limit: int) -> None:
        if text := _UNSHOWN.sub("", text).strip():
            self.blocks += [Block(heading)] if heading else []
            self.blocks.append(Block(clip(text, limit), quoted=True))


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def title_of(reference: str, *parts: str) -> str:
    return " · ".join((f"{MARKS[reference[0]]} {reference}", *(part.strip() for part in parts if part)))


def reference_opening(text: str) -> str | None:
    """What one of our own messages is about. Only its very beginning counts."""
    found = _OPENING.match(text)
    return found[1] if found else None


def is_ticket(reference: str) -> bool:
    return reference.startswith("T-")
