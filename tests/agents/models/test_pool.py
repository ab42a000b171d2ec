import asyncio
import subprocess
import sys
from zoneinfo import ZoneInfo

import pytest
from langchain.agents import create_agent
from langchain_core.tools import tool

from huoji import clock
from huoji.agents.models import Endpoint, Models, ModelUnavailable, Usage, metering
from tests.servers import free_port
from tests.standins.model import HANG, Call, Garbage, Status


@tool
async def order_query(order_id: str) -> str:
    """Look up an order."""
    return f"{order_id} has shipped"


async def run_agent(models):
    result = await create_agent(models.chat, [order_query]).ainvoke({"messages": [("user", "Where is A1?")]})
    return result["messages"][-1].text


async def outcome(models):
    try:
        return await models.complete("system", "question")
    except ModelUnavailable as problem:
        return problem


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def test_an_agent_calls_its_tool_and_the_turn_is_metered(provider, connect):
    provider.say(Call("order_query", {"order_id": "A1"}), "It has shipped.")
    reported = []
    with metering() as usage:
        assert await run_agent(connect(on_usage=lambda *used: reported.append(used))) == "It has shipped."
    assert provider.requests[1].tool_results == ["A1 has shipped"]
    assert usage == Usage(2, 200, 40)
    assert reported == [("main", Usage(1, 100, 20))] * 2


@pytest.mark.parametrize(
    ("preset", "quirks"),
    [
        ("deepseek", ["wants_reasoning_back", "old_token_cap"]),
        ("qwen", ["thinks_only_when_streaming"]),
        ("siliconflow", ["thinks_only_when_streaming", "old_token_cap"]),
        ("ollama", ["old_token_cap", "no_forced_tools", "inline_thinking"]),
    ],
)
async def test_a_preset_gets_past_its_providers_quirks(provider, connect, preset, quirks):
    vars(provider).update(dict.fromkeys(quirks, True))
    provider.script = lambda request: (
        "Done." if request.tool_results else Call("order_query", {"order_id": "A"})
    )
    assert await run_agent(connect(preset=preset)) == "Done."
    assert not provider.refusals


@pytest.mark.parametrize("answer", ["<think>a\nb</think>\nHi", "hmm</think>Hi", "Hi<think>cut off"])
async def test_thinking_is_stripped(provider, connect, answer):
    provider.say(answer)
    assert await outcome(connect()) == "Hi"


@pytest.mark.parametrize(
    "answer",
    [
        Status(429),
        Status(500),
        Garbage(),
        Garbage("{", "application/json"),
        Garbage("[]", "application/json"),
        Garbage('{"choices": []}', "application/json"),
        Garbage('{"choices": [{"message": null}]}', "application/json"),
        Garbage('{"choices": [{"message": {"role": "user", "content": "Hi"}}]}', "application/json"),
        Garbage('{"error": {"message": "quota"}}', "application/json"),
        "",
        "<think>only this",
        "Half an emoji: \ud83d",
        Call("order_query", "{not json"),
        Call("order_query", "[1]"),
        Call("order_query", {"order_id": "\ud83d"}),
        '<tool_call>{"name": "order_query", "arguments": {}}</tool_call>',
    ],
    ids=ascii,
)
async def test_any_failure_is_one_request_and_then_the_fallback(provider, spare, connect, answer):
    provider.script = answer
    failures = []
    models = connect(fallback=Endpoint("spare", spare.url), on_failure=lambda name, _: failures.append(name))
    assert await outcome(models) == "from the spare"
    assert (provider.calls, failures) == (1, ["main"])


async def test_a_key_goes_to_its_own_provider_and_into_no_error(provider, spare, connect, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-main")
    provider.api_key, spare.api_key = "another", "sk-main"
    problem = str(await outcome(connect(api_key="sk-main", fallback=Endpoint("spare", spare.url))))
    assert problem == "main: HTTP 401: it refused the API key; spare: HTTP 401: it refused the API key"


async def test_complete_masks_and_prefers_the_small_model(provider, spare, connect):
    models = connect(small=Endpoint("small", spare.url))
    assert await models.complete("system", "call 13800138000", small=True) == "from the spare"
    assert spare.requests[0].last == "call [phone]"
    spare.script = Status(500)
    assert await models.complete("system", "again", small=True) == "OK"


async def test_a_hanging_provider_costs_one_wait(provider, connect):
    provider.script = HANG
    outages, failures = [], []
    models = connect(timeout=1, on_outage=outages.append, on_failure=lambda _, why: failures.append(why))
    first = asyncio.create_task(outcome(models))
    await asyncio.sleep(0.7)
    later = asyncio.create_task(outcome(models))
    assert "no answer in time" in str(await first)
    assert "no answer in time" in str(await later)
    assert failures == ["no answer in time"]  # The later call was let go, and did not time out itself.
    assert not models.available
    with metering() as usage:
        assert "paused" in str(await outcome(models))
    assert (usage.calls, outages) == (0, ["main: no answer in time"])


async def test_it_trips_even_if_every_caller_gives_up_first(provider, connect, skip_ahead):
    provider.script = HANG
    models = connect(timeout=0.5)
    for _ in ("first call", "probe"):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(outcome(models), 0.05)
        await until(lambda: not models.available)
        await asyncio.sleep(0.6)
        skip_ahead(seconds=31)
        await until(lambda: models.available)
    provider.script = "back"
    assert await outcome(models) == "back"


async def test_one_probe_at_a_time_and_its_caller_is_not_kept(provider, connect, skip_ahead, monkeypatch):
    monkeypatch.setattr("huoji.agents.models.provider.PROBE_PATIENCE_SECONDS", 0.05)
    provider.say(*[Status(503)] * 3)
    models = connect()
    for _ in range(3):
        assert models.available
        await outcome(models)
    assert not models.available

    skip_ahead(seconds=31)
    awake = asyncio.Event()

    async def slow(_):
        await awake.wait()
        return "back"

    provider.script = slow
    results = await asyncio.gather(*(outcome(models) for _ in range(5)))
    assert all(isinstance(result, ModelUnavailable) for result in results)
    awake.set()
    await until(lambda: models.available)
    assert provider.calls == 4
    assert await outcome(models) == "back"


async def test_one_customers_trouble_trips_nothing(provider, connect):
    answers = {"filtered": Status(400), "empty": "", "slow": HANG}
    provider.script = lambda request: answers.get(request.last, "OK")
    models = connect(timeout=1)
    asked = ["slow", "fine", *["filtered", "empty"] * 4]
    results = await asyncio.gather(*(models.complete("s", text) for text in asked), return_exceptions=True)
    assert results.count("OK") == 1
    assert models.available


async def test_many_calls_run_side_by_side(provider, connect):
    everyone = asyncio.Barrier(150)

    async def together(request):
        await everyone.wait()
        return request.last

    provider.script = together
    models, texts = connect(timeout=60), [str(n) for n in range(150)]
    assert await asyncio.gather(*(models.complete("s", text) for text in texts)) == texts


async def test_the_budget_is_shared_and_starts_anew_at_the_shops_midnight(provider, any_database, skip_ahead):
    zone, outages = ZoneInfo("Asia/Shanghai"), []
    skip_ahead(hours=46 - clock.now().astimezone(zone).hour)
    options = {"daily_tokens": 300, "database": any_database, "time_zone": zone, "on_outage": outages.append}
    one, other = (Models(Endpoint("main", provider.url), **options) for _ in range(2))
    for models in (one, other, one):
        assert await outcome(models) == "OK"
        await models.flush()
    await other.flush()
    assert other.used_today == Usage(3, 300, 60)
    assert not one.available and not other.available
    assert "budget" in str(await outcome(one))
    assert provider.calls == 3
    assert outages == ["today's token budget is spent"] * 2
    skip_ahead(hours=2)
    assert await outcome(one) == "OK"
    await one.close()
    await other.close()


async def test_tokens_count_when_unreported_or_when_the_caller_has_left(provider, connect):
    provider.usage, provider.delay = None, 0.2
    models = connect(daily_tokens=400)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(models.complete("s", "退" * 400), 0.1)
    await until(lambda: not models.available)
    assert models.used_today.input_tokens >= 400


async def test_check_says_what_to_change(provider, connect):
    models = connect(
        fallback=Endpoint("away", f"http://127.0.0.1:{free_port()}/v1"),
        small=Endpoint("lost", provider.url + "2"),
    )
    findings = dict(await models.check())
    assert findings["main"] is None
    assert "no connection" in findings["away"]
    assert "ends in /v1" in findings["lost"]


def test_the_types_import_without_langchain():
    code = "import sys, huoji.agents.models; sys.exit(bool({'langchain_core', 'aiohttp'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
