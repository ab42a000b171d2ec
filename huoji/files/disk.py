"""How much room is left on a disk."""

import shutil
from pathlib import Path
from typing import NamedTuple

from huoji.files.content import MEGABYTE

LOW_BYTES, LOW_SHARE = 1000 * MEGABYTE, 0.1


class Room(NamedTuple):
    free: int
    total: int

    @property
    def megabytes(self) -> int:
        return self.free // MEGABYTE

    def is_low(self, margin: float = 1) -> bool:
        """A disk that reports no size, as some network ones do, is never low."""
        return self.free < min(LOW_BYTES, self.total * LOW_SHARE) * margin

    def lacks(self, size: int) -> bool:
        return self.free < size and self.total > 0


def room_at(path: Path) -> Room:
    """Of the disk that holds the path, or will."""
    usage = shutil.disk_usage(next(each for each in (path, *path.absolute().parents) if each.exists()))
    return Room(usage.free, usage.total)
