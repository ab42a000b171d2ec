"""Each bot in a process of its own, between the same stand-ins."""

import asyncio
import itertools
import sys
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass

from benchmarks.speed.questions import questions
from tests.processes import Deployment, environment
from tests.servers import PostgresServer, RedisServer
from tests.shops import until
from tests.standins.model import Call, ModelStandIn
from tests.standins.telegram import TelegramStandIn

ANSWER = "请以帮助页面的说明为准，还有问题随时找我。"


def script(request):
    if request.system.startswith("Classify"):
        return "faq"
    if request.tools and "ORD-" in request.last and not request.tool_results:
        return [Call("order_query", {"order_id": "ORD-2024-001"})]
    return ANSWER


@dataclass
class Side:
    telegram: TelegramStandIn
    model: ModelStandIn
    pids: tuple[int, ...] = ()
    url: str = ""

    def __post_init__(self):
        self.questions = questions()

    @property
    def settings(self):
        telegram = {"TELEGRAM_BOT_TOKEN": self.telegram.token, "TELEGRAM_API_URL": self.telegram.url}
        return telegram | {"HUOJI_MODEL": "m", "OPENAI_BASE_URL": self.model.url}

    async def polling(self):
        await until(lambda: self.telegram.calls["getUpdates"], 120)


@asynccontextmanager
async def stand_ins():
    async with (
        TelegramStandIn(rate_limits=False) as telegram,
        ModelStandIn(script, keep_requests=False) as model,
    ):
        yield Side(telegram, model)


@asynccontextmanager
async def baseline(name):
    async with stand_ins() as side:
        command = sys.executable, "-m", f"benchmarks.speed.{name}"
        process = await asyncio.create_subprocess_exec(*command, env=environment(**side.settings))
        try:
            side.pids = (process.pid,)
            await side.polling()
            yield side
        finally:
            process.kill()
            await process.wait()


@asynccontextmanager
async def huoji(folder, processes=1, **settings):
    async with stand_ins() as side, Deployment(folder, **side.settings, **settings) as shop:
        # Each run's stand-in numbers its updates afresh, which a used record would take for redeliveries.
        side.telegram.updates.ids = itertools.count(time.time_ns() // 1000)
        served = [await shop.serve() for _ in range(processes)]
        side.pids, side.url = tuple(each.process.pid for each in served), served[0].url
        await side.polling()
        yield side
        await asyncio.gather(*(each.stop() for each in served))


@asynccontextmanager
async def huoji_on_postgresql(folder, processes):
    postgres = PostgresServer()
    postgres.command.remove("-F")  # Tests do without flushes to disk; a shop does not.
    with postgres, RedisServer() as redis:
        settings = {"DATABASE_URL": postgres.create_database("speed"), "REDIS_URL": redis.url}
        async with huoji(folder, processes, **settings) as side:
            yield side
