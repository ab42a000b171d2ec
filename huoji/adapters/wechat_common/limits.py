"""The limits that WeChat sets."""

from dataclasses import dataclass
from datetime import datetime, timedelta

TEXT_BYTES = 2000
"""WeChat refuses a text at about 2,048 bytes of UTF-8; the exact figure is not documented."""

PHOTO_BYTES = 10_000_000

CALLBACK_BYTES = 512 * 1024
"""Ample for the longest message in compatible mode, which carries it twice."""

DELIVERIES = 3
"""WeChat documents a fourth, but operators see three."""

TYPING_SECONDS = 15
CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True)
class Grant:
    """How many pushes a customer's action allows, and for how long."""

    name: str
    pushes: int
    lasts: timedelta


MESSAGE_GRANT = Grant("message", 5, timedelta(hours=48))
EVENT_GRANT = Grant("event", 3, timedelta(minutes=1))


@dataclass(frozen=True)
class Timing:
    """WeChat waits `limit` seconds for a response, then delivers the message again."""

    limit: float = 5.0
    api_timeout: float = 10.0
    download_timeout: float = 30.0

    def after(self, start: datetime, limits: float) -> datetime:
        return start + timedelta(seconds=self.limit * limits)
