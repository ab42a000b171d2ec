"""The company's service accounts, and the latest callback for each, noted where every process sees them."""

import secrets
from collections.abc import Callable, Iterable
from typing import Annotated

from pydantic import AfterValidator, BaseModel

from huoji import clock
from huoji.adapters.ports import SharedState

TOKEN_SECONDS = 600


def _believable(start: int) -> int:
    """A start in the future was noted by a clock that ran ahead, and would make new messages history."""
    return start if start <= clock.horizon().timestamp() else int(clock.now().timestamp()) - TOKEN_SECONDS


_Start = Annotated[int, AfterValidator(_believable)]


class Account(BaseModel):
    since: _Start
    """What was sent before this is history, which somebody else has dealt with."""
    callback: str = ""
    """Changes with every callback."""
    token: str = ""
    token_until: float = 0

    @property
    def live_token(self) -> str:
        left = self.token_until - clock.now().timestamp()
        return self.token if 0 < left <= TOKEN_SECONDS + clock.TOLERANCE.total_seconds() else ""


class _Company(BaseModel):
    first_start: _Start
    accounts: dict[str, Account] = {}

    def account(self, name: str) -> Account:
        """One that appears later has a history too. Its first callback is no older than a token."""
        since = max(self.first_start, int(clock.now().timestamp()) - TOKEN_SECONDS)
        return self.accounts.setdefault(name, Account(since=since))


class Accounts:
    def __init__(self, state: SharedState, corp_id: str) -> None:
        self._state = state
        self._note = f"accounts:{corp_id}"
        self._blank = {"first_start": int(clock.now().timestamp())}

    async def all(self) -> dict[str, Account]:
        return _Company.model_validate(await self._state.get(self._note) or self._blank).accounts

    async def add(self, names: Iterable[str]) -> None:
        await self._change(lambda company: [company.account(name) for name in names])

    async def remove(self, name: str) -> None:
        await self._change(lambda company: company.accounts.pop(name, None))

    async def note_callback(self, name: str, token: str) -> None:
        def note(company: _Company) -> None:
            account = company.account(name)
            account.callback, account.token = secrets.token_hex(8), token
            account.token_until = clock.now().timestamp() + TOKEN_SECONDS

        await self._change(note)

    async def _change(self, change: Callable[[_Company], object]) -> None:
        def apply(noted: object) -> object:
            company = _Company.model_validate(noted or self._blank)
            change(company)
            return company.model_dump()

        await self._state.update(self._note, apply)
