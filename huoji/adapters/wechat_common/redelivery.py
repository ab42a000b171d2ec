"""What to do with a callback while its message cannot be stored."""

import asyncio
from datetime import datetime

from aiohttp import web
from tenacity import AsyncRetrying, stop_before_delay, wait_fixed

from huoji import clock
from huoji.adapters.wechat_common.callback import Callback
from huoji.adapters.wechat_common.limits import DELIVERIES, Timing


def within_this_delivery(timing: Timing) -> AsyncRetrying:
    """There are only three deliveries, so none is given up for a database that is back in a moment."""
    return AsyncRetrying(
        wait=wait_fixed(timing.limit / 20), stop=stop_before_delay(timing.limit), reraise=True
    )


async def bring_redelivery(timing: Timing, arrived: datetime) -> web.Response:
    """Any response, even an error, may end the redeliveries. Only running out the limit brings one."""
    await asyncio.sleep(min(clock.seconds_until(timing.after(arrived, 1.2)), timing.limit * 1.2))
    return web.Response(status=503)


def was_given_up(request: web.Request, callback: Callback, timing: Timing) -> bool:
    """WeChat has told the customer that it failed. Stored now, it would follow what they wrote next."""
    age = clock.now().timestamp() - callback.create_time
    return request.transport is None and age >= DELIVERIES * timing.limit
