"""A parcel's latest scan, and what Huoji asks of a service that has scans."""

from datetime import datetime
from typing import Literal, Protocol

from pydantic import BaseModel

ParcelState = Literal["in_transit", "out_for_delivery", "signed", "problem", "returning"]


class Scan(BaseModel, frozen=True):
    state: ParcelState
    at: datetime
    text: str = ""
    """The courier's own words. They may hold an address or a phone number, and nobody has checked them."""


class ScansUnavailable(Exception):
    """The service failed. `counted` is False where it certainly did not look the parcel up."""

    def __init__(self, reason: str, *, counted: bool = True) -> None:
        super().__init__(reason)
        self.counted = counted


class ScanSource(Protocol):
    async def latest(self, courier: str, number: str, phone: str) -> Scan | None:
        """None while it knows of no scan. `courier` is Kuaidi100's code. Raises `ScansUnavailable`."""

    async def close(self) -> None: ...
