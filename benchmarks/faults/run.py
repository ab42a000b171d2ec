"""One run: set the stage, strike while the customers talk, and judge."""

import asyncio
import json
import sys
import time
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import asdict, dataclass
from random import Random

from sqlalchemy import func, select

from benchmarks.faults.cast import write_orders, write_parts
from benchmarks.faults.customers import (
    PATIENCE_SECONDS,
    CustomerServiceCustomer,
    TelegramCustomer,
    WeChatCustomer,
)
from benchmarks.faults.judge import Record, judge
from benchmarks.faults.world import ROLES, BalancedCustomerService, BalancedMiniProgram, BalancedWeChat, World
from huoji.ops.backup.saving import back_up
from huoji.store.database import Database
from huoji.store.tables.messaging import inbox, outbox
from huoji.store.tables.shop import refunds
from tests.processes import Deployment
from tests.shops import make_shop_directory, until
from tests.standins.model import ModelStandIn
from tests.standins.telegram import TelegramStandIn
from tests.standins.wechat_mini import one_api

SPREAD_SECONDS = 4
"""An act's messages are sent within this time, and its fault strikes one second in."""
_EVERY_RUN = (
    ("kill", "all"),
    ("freeze", "worker"),
    ("flush_redis",),
    ("restart", "redis", 2),
    ("restart", "postgres", 2),
    ("redeliver",),
    ("throttle", (-1, "bad gateway")),
    *(("spoil_model", fault) for fault in ("hang", "429", "500", "garbage")),
)
_FULL_RUN_ONLY = (
    *(("kill", role) for role in ("worker", "intake", "worker", "all")),
    *(("freeze", role) for role in ("all", "intake")),
    ("restart", "postgres", 20),  # longer than WeChat keeps delivering
    ("throttle", (45011, "disconnect")),
    ("redeliver",),
    *(("spoil_model", fault) for fault in ("hang", "429", "500", "garbage")),
)


@dataclass(frozen=True)
class Size:
    conversations: int
    messages: int
    faults: tuple


SHORT = Size(24, 300, _EVERY_RUN)
FULL = Size(300, 5000, _EVERY_RUN + _FULL_RUN_ONLY)


class Cues:
    """Divides the talk into acts, one a fault, so that on any machine each fault meets traffic."""

    def __init__(self, random, parts, acts):
        self._open = [asyncio.Event() for _ in range(acts)]
        self._cues = {}
        for part in parts:
            moments = sorted(random.uniform(0, acts) for _ in part.steps)
            self._cues |= {
                id(step): divmod(moment, 1) for step, moment in zip(part.steps, moments, strict=True)
            }
        self._to_come = Counter(int(act) for act, _ in self._cues.values())
        self._sizes = self._to_come.copy()
        self._began = {}

    async def wait(self, step):
        act, share = self._cues[id(step)]
        await self._open[int(act)].wait()
        await asyncio.sleep(self._began[act] + share * SPREAD_SECONDS - time.monotonic())
        self._to_come[act] -= 1

    async def begin(self, act):
        await until(lambda: self._to_come[act - 1] <= self._sizes[act - 1] / 3, None)
        self._began[act] = time.monotonic()
        self._open[act].set()


async def run(size, seed, folder, postgres, redis):
    """The verdict, and figures on what happened."""
    random = Random(seed)
    parts = write_parts(random, size.conversations, size.messages)
    faults = random.sample(size.faults, len(size.faults))
    cues = Cues(random, parts, len(faults))
    async with AsyncExitStack() as stack:
        world = await _set_stage(stack, random, parts, folder, postgres, redis)
        customers = [_customer(part, world) for part in parts]
        began = time.monotonic()
        async with asyncio.TaskGroup() as playing:
            for customer in customers:
                playing.create_task(customer.play(cues))
            for act, (name, *arguments) in enumerate(faults):
                await cues.begin(act)
                await asyncio.sleep(1)
                print(_so_far(customers), "| next:", name, *arguments, file=sys.stderr, flush=True)
                await getattr(world, name)(*arguments)
        record = await _final_record(world)
        chats = [customer.chat() for customer in customers]
        crashed = [role for role, served in world.processes.items() if served.process.returncode is not None]
        assert not crashed, f"{crashed} ended by themselves; the logs are in {folder}"
    saved = json.dumps([asdict(chat) for chat in chats], ensure_ascii=False, indent=1, default=sorted)
    (folder / "chats.json").write_text(saved, encoding="utf-8")
    return judge(chats, record), {
        "seconds": round(time.monotonic() - began),
        "messages": sum(len(chat.said) for chat in chats),
        "replies": sum(len(chat.screen) for chat in chats),
        "refunds": len(record.refunds),
        "model_calls": world.model.calls,
        "model_calls_spoiled": dict(world.spoiled),
        "telegram_calls_refused": len(world.telegram.refusals),
        "wechat_messages_redelivered": sum(
            each.deliveries > 1 for each in (*world.wechat.exchanges, *world.mini.exchanges)
        ),
    }


def _customer(part, world):
    kind, platform = {
        "telegram": (TelegramCustomer, world.telegram),
        "wechat": (WeChatCustomer, world.wechat),
        "wechat_kf": (CustomerServiceCustomer, world.kf),
        "wechat_mini": (WeChatCustomer, world.mini),
    }[part.channel]
    return kind(part, platform)


def _so_far(customers):
    """Shows which fault the repeats and notices follow."""
    said = [each for customer in customers for each in customer.said]
    repeats = sum(len(customer.screen) - len(set(customer.screen)) for customer in customers)
    notices = sum(each.notice for each in said)
    return f"{time.strftime('%X')} {len(said)} said, {repeats} repeats, {notices} WeChat notices"


async def _set_stage(stack, random, parts, folder, postgres, redis):
    telegram = await stack.enter_async_context(TelegramStandIn())
    wechat = await stack.enter_async_context(BalancedWeChat())
    kf = await stack.enter_async_context(BalancedCustomerService())
    mini = await stack.enter_async_context(BalancedMiniProgram())
    # The Official Account and the Mini Program have their API at one address.
    api = await stack.enter_async_context(one_api(wechat, mini))
    model = await stack.enter_async_context(ModelStandIn(delay=0.3, keep_requests=False))
    deployment = Deployment(
        folder,
        DATABASE_URL=postgres.create_database("faults"),
        REDIS_URL=redis.url,
        TELEGRAM_BOT_TOKEN=telegram.token,
        TELEGRAM_API_URL=telegram.url,
        OPENAI_BASE_URL=model.url,
        HUOJI_MODEL="scripted",
        HUOJI_MODEL_TIMEOUT="5",
        HUOJI_ENCODER="off",
        HUOJI_RATE_LIMITS="on",
        **wechat.environment | kf.environment | mini.environment | {"WECHAT_API_URL": api},
    )
    await stack.enter_async_context(deployment)
    write_orders(parts, folder / "orders" / "orders.csv")
    world = World(random, deployment, postgres, redis, telegram, wechat, kf, mini, model)
    await asyncio.gather(*map(world.start, ROLES))
    return world


async def _final_record(world):
    """Once nothing is left to answer or send, or the customers have lost patience."""
    database = Database(world.deployment.settings["DATABASE_URL"])
    waiting = select(func.count()).where(inbox.c.status == "waiting").scalar_subquery()
    unsent = select(func.count()).where(outbox.c.status.in_(("pending", "sending"))).scalar_subquery()
    written = sum(item["origin"] == 3 for feed in world.kf.feeds.values() for item in feed)
    unread = written - select(func.count()).where(inbox.c.channel == "wechat_kf").scalar_subquery()
    try:
        async with database.read() as connection:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while time.monotonic() < deadline and (  # noqa: ASYNC110
                world.telegram.updates.unconfirmed
                or await connection.scalar(select(waiting + unsent + unread))
            ):
                await asyncio.sleep(0.5)
            folder = world.deployment.folder
            await back_up(make_shop_directory(folder), database, folder / "record.zip")
            statuses = await connection.execute(
                select(inbox.c.delivery_key, inbox.c.status).order_by(inbox.c.id)
            )
            booked = await connection.execute(select(refunds.c.order_id, refunds.c.reference))
            return Record(dict(statuses.all()), [tuple(row) for row in booked])
    finally:
        await database.close()
