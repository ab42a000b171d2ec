"""What is known about pushing: whether the account can, and how many pushes each customer has left."""

import asyncio
from collections.abc import Callable
from datetime import datetime, timedelta

from pydantic import BaseModel

from huoji import clock
from huoji.adapters.ports import SharedState
from huoji.adapters.wechat.inbound import Callback

_REMEMBER = timedelta(seconds=5)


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

    @property
    def open_windows(self) -> list[Window]:
        return sorted((w for w in self.windows.values() if w.until > clock.now()), key=lambda w: w.until)

    @property
    def left(self) -> int:
        return sum(window.left for window in self.open_windows)

    def renew(self, callback: Callback) -> None:
        grant, key = callback.grant, callback.delivery_key
        known = self.windows.get(grant.name)
        if known and (known.opened_by == key or known.created > callback.create_time):
            return  # A redelivery grants nothing.
        self.windows[grant.name] = Window(
            opened_by=key, created=callback.create_time, until=clock.now() + grant.lasts, left=grant.pushes
        )

    def spend(self) -> None:
        self.disputed = False
        if window := next((window for window in self.open_windows if window.left), None):
            window.left -= 1

    def dispute(self) -> None:
        self.disputed = True


class Allowances:
    def __init__(self, state: SharedState) -> None:
        self._state = state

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
        self._fresh_until = clock.now()
        self._reading = asyncio.Lock()

    async def get(self) -> bool | None:
        async with self._reading:
            if clock.now() >= self._fresh_until:
                self._value = await self._state.get(self._note)
                self._fresh_until = clock.now() + _REMEMBER
        return self._value

    async def learn(self, value: bool | None) -> None:
        if await self.get() != value:
            self._value = await self._state.update(self._note, lambda _: value)
