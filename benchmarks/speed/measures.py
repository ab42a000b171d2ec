"""What is measured. Every time is taken at the stand-in, from a customer's message to the bot's reply."""

import asyncio
import os
import re
import statistics
import time
from pathlib import Path

from benchmarks.speed import sides
from huoji.adapters.wechat_common.wording import WORDING
from tests.processes import Deployment, huoji
from tests.standins.wechat import WeChatStandIn

LOOK_UP = "帮我查一下订单 ORD-2024-001 到哪了"
STILL_WORKING = WORDING.text("zh", "customer.still_working")
SLOW_MODEL_SECONDS = 15
CONVERSATIONS, TURNS_EACH = 100, 8


async def _timed(awaitable):
    began = time.perf_counter()
    await awaitable
    return time.perf_counter() - began


async def turn_milliseconds(side, turns=300):
    """One turn at a time, over 50 conversations, so that most turns have a history."""
    customers = [side.telegram.customer() for _ in range(50)]
    times = [await _timed(customers[n % 50].ask(next(side.questions))) for n in range(turns + 20)]
    return statistics.median(times[20:]) * 1000


async def turns_a_second(side, conversations=CONVERSATIONS, turns=TURNS_EACH):
    async def talk(customer):
        for _ in range(turns):
            await customer.ask(next(side.questions), within=120)

    talks = asyncio.gather(*(talk(side.telegram.customer()) for _ in range(conversations)))
    return conversations * turns / await _timed(talks)


async def with_a_one_second_model(side):
    """Median seconds for a question, and for a look-up by a customer who has proved the order."""
    customer = side.telegram.customer()
    await customer.ask(f"{LOOK_UP}，尾号0001")
    side.model.delay = 1
    answers = [await _timed(side.telegram.customer().ask(next(side.questions))) for _ in range(7)]
    look_ups = [await _timed(customer.ask(LOOK_UP)) for _ in range(7)]
    side.model.delay = 0
    return statistics.median(answers), statistics.median(look_ups)


async def model_calls(side):
    async def calls(*exchanges):
        before = side.model.calls
        for customer, text in exchanges:
            await customer.ask(text)
        return (side.model.calls - before) / len(exchanges)

    owner = side.telegram.customer()
    counted = {"FAQ": await calls(*((side.telegram.customer(), next(side.questions)) for _ in range(100)))}
    await owner.ask(f"{LOOK_UP}，尾号0001")
    counted["look-up"] = await calls((owner, LOOK_UP))
    await owner.ask("刚才那个订单能退款吗？")
    return counted | {
        "confirmation": await calls((owner, "确认")),
        "hand-off": await calls((owner, "转人工")),
    }


async def crowd(folder, *, verified):
    """1,000 conversations write in the same instant, half on each platform."""
    async with WeChatStandIn(verified=verified) as wechat, sides.huoji(folder, **wechat.environment) as side:
        wechat.callback_url = f"{side.url}/wechat"
        side.model.delay = 1
        await wechat.customer("first").ask(next(side.questions))  # from which the bot learns if it can push
        side.model.delay = SLOW_MODEL_SECONDS
        followers = [wechat.customer(f"{verified}-{n}") for n in range(500)]
        people = [*followers, *(side.telegram.customer() for _ in range(500))]
        replies = await asyncio.gather(
            *(person.ask(next(side.questions), within=90) for person in people), return_exceptions=True
        )
        texts = [getattr(reply, "text", reply) for reply in replies if not isinstance(reply, BaseException)]
        return {
            "answered": sum(text != STILL_WORKING for text in texts),
            "late callbacks": sum(bool(follower.failures) for follower in followers),
            "waiting at once": side.model.most_in_flight,
            "peak MB": megabytes(side, "VmHWM"),
        }


def megabytes(side, figure="VmRSS"):
    """Of the largest process. Huoji starts no lasting child process."""
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in side.pids)
    return round(max(int(re.search(rf"{figure}:\s*(\d+)", status)[1]) for status in statuses) * 1024 / 1e6)


def processor_seconds(side):
    """What each process has used so far, in all its threads."""
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in side.pids)
    return [(int(each[11]) + int(each[12])) / os.sysconf("SC_CLK_TCK") for each in fields]


async def turns_in_words(side):
    """A turn's wait and the turns a second; and both in a sentence, with what they cost."""
    turn = await turn_milliseconds(side)
    before = processor_seconds(side)
    rate = await turns_a_second(side)
    used = [after - earlier for after, earlier in zip(processor_seconds(side), before, strict=True)]
    shares = " + ".join(f"{1000 * each / (CONVERSATIONS * TURNS_EACH):.1f}" for each in used)
    return turn, rate, f"{turn:.1f} ms a turn; {rate:.0f} turns/s, at {shares} ms of processor time each"


async def start_seconds(folder):
    """With a model and both platforms configured, until the port answers."""
    async with (
        WeChatStandIn() as wechat,
        sides.stand_ins() as side,
        Deployment(folder, **side.settings, **wechat.environment) as shop,
    ):
        times = []
        for _ in range(3):
            times.append(await _timed(shop.serve(caught_up=False)))
            await shop.started[-1].stop()
    return statistics.median(times)


async def help_seconds():
    return statistics.median([await _timed(huoji("--help")) for _ in range(7)])
