"""Long polling, by one process at a time."""

from functools import partial

from huoji.adapters.intake_failures import IntakeFailures
from huoji.adapters.leases import Lease
from huoji.adapters.ports import SharedState
from huoji.adapters.telegram.api import Backoff, ShopBot, persistently
from huoji.adapters.telegram.intake import Intake

LEASE = "poller"
LEASE_SECONDS = 8.0
RENEW_SECONDS = 2.0
WAIT_SECONDS = 25


async def poll_in_turn(bot: ShopBot, intake: Intake, state: SharedState, failures: IntakeFailures) -> None:
    """Poll whenever this process holds the lease. Should two overlap, the inbox drops the repeats."""
    lease = Lease(state, LEASE, LEASE_SECONDS, RENEW_SECONDS)
    await lease.run_while_held(partial(_poll, bot, intake, failures))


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
