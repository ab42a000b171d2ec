"""The `[parcels]` section of huoji.toml."""

from typing import Annotated

from pydantic import Field

from huoji.shop.options import Duration, Keyword, Section


class ParcelOptions(Section, frozen=True):
    """[parcels]"""

    stalled_hours: Duration = 72
    """Without a scan, before the customer is offered a person."""
    sender_phone: Annotated[str, Field(pattern=r"^[0-9 +-]{0,24}$")] = ""
    """The one on the shop's waybills, for couriers that want a phone number where the order has none."""
    couriers: dict[Keyword, Annotated[str, Field(pattern="^[a-z0-9]+$")]] = Field(default_factory=dict)
    """A courier's name to its code at Kuaidi100, beside the built-in ones."""
