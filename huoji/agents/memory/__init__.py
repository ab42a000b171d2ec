"""What the bot remembers: recent lines, a rolling summary, a profile, and older exchanges found by search."""

from huoji.agents.memory.erasing import HISTORY, Eraser, Forget, Reset
from huoji.agents.memory.facade import Memory, Recollection
from huoji.agents.memory.profile import Note, Remember, read_profile
from huoji.agents.memory.repository.erasure import purge

__all__ = [
    "HISTORY",
    "Eraser",
    "Forget",
    "Memory",
    "Note",
    "Recollection",
    "Remember",
    "Reset",
    "purge",
    "read_profile",
]
