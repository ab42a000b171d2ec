"""Long polling, by one process at a time."""

import asyncio
from contextlib import suppress
from functools import partial

import structlog

from huoji.adapters.intake_failures import IntakeFailures
from huoji.adapters.ports import SharedState
from huoji.adapters.telegram.api import Backoff, ShopBot, persistently
from huoji.adapters.telegram.intake import Intake

log = structlog.get_logger()

LEASE = "poller"
LEASE_SECONDS = 8.0
RENEW_SECONDS = 2.0
WAIT_SECONDS = 25


async def poll_in_turn(bot: ShopBot, intake: Intake, state: SharedState, failures: IntakeFailures) -> None:
    """Poll whenever this process holds the lease. Should two overlap, the inbox drops the repeats."""
    try:
        while True:
            if await _lease(state, LEASE_SECONDS):
                log.info("telegram polling")
                async with asyncio.TaskGroup() as tasks:
                    polling = tasks.create_task(_poll(bot, intake, failures))
                    await _keep_lease(state)
                    polling.cancel()
                log.warning("telegram polling paused: the lease is lost")
            await asyncio.sleep(RENEW_SECONDS)
    finally:
        with suppress(TimeoutError):
            async with asyncio.timeout(RENEW_SECONDS):
                await _lease(state, 0)


async def _keep_lease(state: SharedState) -> None:
    while True:
        await asyncio.sleep(RENEW_SECONDS)
        if not await _lease(state, LEASE_SECONDS):
            return


async def _lease(state: SharedState, seconds: float) -> bool:
    try:
        async with asyncio.timeout(LEASE_SECONDS - RENEW_SECONDS):
            return await state.lease(LEASE, seconds)
    except Exception as error:
        log.warning("telegram polling lease unavailable", error=type(error).__name__)
        return False


async def _poll(bot: ShopBot, intake: Intake, failures: IntakeFailures) -> None:
    """An offset confirms all before it, so it names only what is stored.

    It is used once and never saved: Telegram remembers it, and after an idle week ids may start lower.
    """
    offset, backoff = None, Backoff()
    while True:
        payloads = await persistently(partial(bot.get_payloads, offset, WAIT_SECONDS), failures)
        taken = await intake.take(payloads)
        offset = payloads[taken - 1]["update_id"] + 1 if taken else None
        if taken < len(payloads):
            await backoff.pause()
        else:
            backoff = Backoff()
