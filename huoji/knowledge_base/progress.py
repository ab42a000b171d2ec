"""How slow work reports its progress."""

from collections.abc import Callable

Progress = Callable[[int, int, str], None]
"""How much is done, how much there is in all, and the name of the file that is next, if any."""
