"""The limits that WeChat sets."""

from dataclasses import dataclass
from datetime import datetime, timedelta

TEXT_BYTES = 2000
"""WeChat refuses a text at about 2,048 bytes of UTF-8; the exact figure is not documented."""

CALLBACK_BYTES = 64 * 1024
"""Ample for the longest message in compatible mode, which carries it twice."""

CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True)
class Grant:
    """How many pushes a customer's action allows, and for how long."""

    pushes: int
    lasts: timedelta


MESSAGE_GRANT = Grant(5, timedelta(hours=48))
EVENT_GRANT = Grant(3, timedelta(minutes=1))


def reply_window_ends(last_customer_message_at: datetime) -> datetime:
    """After this, a reply waits until the customer writes again."""
    return last_customer_message_at + MESSAGE_GRANT.lasts


@dataclass(frozen=True)
class Timing:
    """WeChat waits `limit` seconds for a response, then delivers the message again, three times in all."""

    limit: float = 5.0

    @property
    def respond(self) -> timedelta:
        """How long one delivery may be kept waiting. The rest of the limit is for the network."""
        return timedelta(seconds=self.limit * 0.8)

    @property
    def last_delivery(self) -> timedelta:
        """From first receipt to the third delivery."""
        return timedelta(seconds=self.limit * 2)

    @property
    def answer_by(self) -> timedelta:
        """From first receipt to when a slow model loses, in time for the third delivery's response."""
        return self.last_delivery + timedelta(seconds=self.limit * 0.5)

    @property
    def collect_until(self) -> timedelta:
        """From first receipt to when no delivery is left to carry the reply."""
        return timedelta(seconds=self.limit * 3)
