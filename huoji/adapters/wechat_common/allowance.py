"""What is known about pushing: whether the account can, and how many pushes each customer has left."""

import asyncio
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

import structlog
from pydantic import BaseModel

from huoji import clock
from huoji.adapters.ports import SharedState
from huoji.adapters.wechat_common.limits import Grant

log = structlog.get_logger()

_REMEMBER = timedelta(seconds=5)


class Action(NamedTuple):
    """Something that a customer did, which lets the shop write to them."""

    key: str
    created: int
    """By WeChat's clock."""
    grant: Grant
    at: datetime
    """When the grant's time starts to run."""


class Window(BaseModel):
    opened_by: str
    created: int
    until: datetime
    left: int


class Allowance(BaseModel):
    windows: dict[str, Window] = {}
    """By kind of grant: a menu click must not shorten the 48 hours of a message."""
    disputed: bool = False
    """WeChat refused a push that this count allowed, so no answer is staked on it until one succeeds."""
    cut_short: bool = False
    """The last push asked the customer to send 继续 for the rest."""

    @property
    def open_windows(self) -> list[Window]:
        return sorted((w for w in self.windows.values() if w.until > clock.now()), key=lambda w: w.until)

    @property
    def left(self) -> int:
        return sum(window.left for window in self.open_windows)

    @property
    def obstacle(self) -> str | None:
        """Why nothing can be pushed, as a key under `staff` in the wording."""
        return None if self.left else "allowance_spent" if self.open_windows else "window_closed"

    def renew(self, action: Action) -> None:
        grant, known = action.grant, self.windows.get(action.grant.name)
        if known and (known.opened_by == action.key or known.created > action.created):
            return  # A redelivery grants nothing.
        self.windows[grant.name] = Window(
            opened_by=action.key, created=action.created, until=action.at + grant.lasts, left=grant.pushes
        )

    def spend(self, *, unfinished: bool) -> None:
        self.disputed, self.cut_short = False, unfinished and self.left == 1
        if window := next((window for window in self.open_windows if window.left), None):
            window.left -= 1

    def dispute(self) -> None:
        self.disputed = True


class Allowances:
    def __init__(self, state: SharedState) -> None:
        self._state = state

    async def renew(self, openid: str, action: Action) -> Allowance:
        return await self.change(openid, lambda allowance: allowance.renew(action))

    async def spend(self, openid: str, *, unfinished: bool) -> None:
        """Never fails: the customer has the message, and failing now would send it again."""
        try:
            await self.change(openid, lambda allowance: allowance.spend(unfinished=unfinished))
        except Exception as error:
            log.warning("A WeChat push went uncounted", error=type(error).__name__)

    async def get(self, openid: str) -> Allowance:
        return Allowance.model_validate(await self._state.get(f"allowance:{openid}") or {})

    async def change(self, openid: str, change: Callable[[Allowance], None]) -> Allowance:
        def apply(note: object) -> object:
            allowance = Allowance.model_validate(note or {})
            change(allowance)
            return allowance.model_dump(mode="json")

        return Allowance.model_validate(await self._state.update(f"allowance:{openid}", apply))

    async def drop(self, openid: str) -> None:
        await self._state.update(f"allowance:{openid}", lambda _: None)


class Ability:
    """Whether the account can push: True once it has, False once WeChat refused it, else None."""

    def __init__(self, state: SharedState, app_id: str) -> None:
        self._state = state
        self._note = f"pushes:{app_id}"
        self._value: bool | None = None
        self._remembered = clock.Timer()
        self._reading = asyncio.Lock()

    async def get(self) -> bool | None:
        async with self._reading:
            if not self._remembered.is_running:
                self._value = await self._state.get(self._note)
                self._remembered.start(_REMEMBER)
        return self._value

    async def learn(self, value: bool | None) -> None:
        if await self.get() != value:
            self._value = await self._state.update(self._note, lambda _: value)
