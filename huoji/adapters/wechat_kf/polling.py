"""Reads each account after a callback to any process, and now and then in case one was lost."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

import structlog

from huoji import clock
from huoji.adapters.intake_failures import IntakeFailures
from huoji.adapters.leases import is_cancelled
from huoji.adapters.wechat_common.errors import ApiError, WeChatError
from huoji.adapters.wechat_kf import codes
from huoji.adapters.wechat_kf.accounts import Account, Accounts
from huoji.adapters.wechat_kf.intake import Intake
from huoji.adapters.wechat_kf.service import CustomerService

WATCH_SECONDS = 0.25
"""How soon a callback to another process is noticed."""
WITH_TOKEN_SECONDS, WITHOUT_TOKEN_SECONDS = 15, 300
LONGEST_PAUSE_SECONDS = 60

log = structlog.get_logger()


@dataclass
class _Plan:
    callback: str = ""
    """The latest that reading has followed."""
    pause: clock.Timer = field(default_factory=clock.Timer)
    failures: int = 0


class Poller:
    def __init__(
        self, service: CustomerService, accounts: Accounts, intake: Intake, failures: IntakeFailures
    ) -> None:
        self._service = service
        self._accounts = accounts
        self._intake = intake
        self._failures = failures
        self._called = asyncio.Event()

    def wake(self) -> None:
        self._called.set()

    async def run(self) -> None:
        """Starts by reading every account, for what came while nobody did."""
        plans: dict[str, _Plan] = {}
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._find_accounts())
            while not is_cancelled():
                self._called.clear()
                try:
                    for name, account in (await self._accounts.all()).items():
                        await self._read_if_due(name, account, plans.setdefault(name, _Plan()))
                except Exception as error:
                    log.warning("WeChat Customer Service waits for the database", error=type(error).__name__)
                with suppress(TimeoutError):
                    async with asyncio.timeout(WATCH_SECONDS):
                        await self._called.wait()

    async def _find_accounts(self) -> None:
        """So that an account is read even if its first callback is lost."""
        try:
            await self._accounts.add([])  # notes the first start, whatever WeCom answers
            await self._accounts.add(await self._service.accounts())
        except Exception as error:
            log.warning("WeChat's service accounts were not listed", reason=_cause(error))
        self.wake()

    async def _read_if_due(self, name: str, account: Account, plan: _Plan) -> None:
        if plan.callback == account.callback and plan.pause.is_running:
            return
        plan.callback = account.callback
        try:
            page = await self._intake.read_page(name, account)
        except Exception as error:
            plan.failures += 1
            pause = min(2 ** min(plan.failures, 10) / 4, LONGEST_PAUSE_SECONDS)
            plan.pause.start(timedelta(seconds=pause))
            await self._report(name, account, error)
            return
        idle = WITH_TOKEN_SECONDS if account.live_token else WITHOUT_TOKEN_SECONDS
        plan.failures = 0
        plan.pause.start(timedelta(seconds=0 if page.has_more else idle))
        if page.has_more and page.moved:
            self.wake()
        await self._failures.clear()

    async def _report(self, name: str, account: Account, error: Exception) -> None:
        log.warning("WeChat Customer Service was not read", account=name, reason=_cause(error))
        code = error.code if isinstance(error, ApiError) else None
        if code in codes.NO_SUCH_ACCOUNT:
            await self._accounts.remove(name)
        elif isinstance(error, WeChatError) and (account.live_token or code not in codes.RATE_LIMITED):
            await self._failures.note(f"Customers' messages cannot be read. {error}")


def _cause(error: Exception) -> str:
    """A database error quotes its parameters, which hold customers' words."""
    return str(error) if isinstance(error, WeChatError) else type(error).__name__
