"""Who made a change."""

from typing import Literal, Self

from pydantic import BaseModel


class Actor(BaseModel, frozen=True):
    kind: Literal["customer", "staff", "system"]
    """`customer` means in their own turn, whose reply has told them already."""
    name: str = ""

    @classmethod
    def staff(cls, name: str) -> Self:
        return cls(kind="staff", name=name)


CUSTOMER = Actor(kind="customer")
SYSTEM = Actor(kind="system")
