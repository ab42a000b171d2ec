"""Providers' publicly reported quirks, and proxies, against stand-ins on loopback."""

import asyncio
import os

import pytest

from huoji import proxies
from huoji.agents.models import Endpoint, Models
from tests.agents.models.test_pool import outcome, run_agent
from tests.servers import free_port
from tests.standins.model import Call, Status


def look_up(request):
    return "Done." if request.tool_results else Call("order_query", {"order_id": "A"})


@pytest.mark.parametrize(
    ("preset", "quirks", "refusals"),
    [
        ("openai", ["tools_need_no_reasoning", "new_token_cap"], 1),
        (None, ["tools_need_no_reasoning", "new_token_cap"], 2),
        ("gemini", ["signs_thoughts"], 0),
        (None, ["always_thinks"], 0),
        ("siliconflow", ["no_thinking_switch"], 1),
    ],
)
async def test_a_quirk_costs_at_most_one_refusal_ever(provider, connect, preset, quirks, refusals):
    vars(provider).update(dict.fromkeys(quirks, True), script=look_up)
    models = connect(preset=preset)
    assert [await run_agent(models), await run_agent(models)] == ["Done."] * 2
    assert len(provider.refusals) == refusals


async def test_a_refusal_that_quotes_the_customer_changes_no_field(provider, connect):
    provider.script = lambda request: Status(400, request.last) if "thinking" in request.last else "OK"
    models = connect(preset="qwen")
    for text in ("enable_thinking", "hello"):
        await asyncio.gather(models.complete("s", text), return_exceptions=True)
    assert (provider.requests[-1].last, provider.requests[-1].body["enable_thinking"]) == ("hello", False)


async def test_the_fallback_gets_no_other_providers_signature(provider, spare, connect):
    provider.signs_thoughts = True
    provider.say(Call("order_query", {"order_id": "A"}), Status(500))
    assert await run_agent(connect(fallback=Endpoint("spare", spare.url))) == "from the spare"
    assert "extra_content" not in str(spare.requests[0].body)


async def test_the_owners_fields_override_the_presets(provider):
    extra = {"temperature": 0.2, "enable_thinking": None, "model": "other"}
    models = Models(Endpoint("main", provider.url, preset="qwen", extra_body=extra))
    await outcome(models)
    await models.close()
    body = provider.requests[0].body
    assert (body["temperature"], body["model"], "enable_thinking" in body) == (0.2, "main", False)


async def test_a_run_of_refusals_is_an_outage_with_the_providers_code(provider, connect):
    outages = []
    models = connect(on_outage=outages.append)
    provider.say(*[Status(400, "Input data may be inappropriate", "data_inspection_failed")] * 6)
    provider.script = Status(400, "Access denied for 13800138000", "Arrearage")
    for _ in range(18):
        await outcome(models)
    [outage] = outages
    assert "HTTP 400 (Arrearage)" in outage and "138" not in outage


async def test_the_check_lists_the_models_when_the_name_is_refused(provider, connect):
    provider.models = ("flash", "pro")
    [(_, problem)] = await connect().check()
    assert "no model of this name" in problem and problem.endswith("flash, pro")


async def test_the_check_makes_a_whole_round_trip(provider, connect):
    provider.say(Call("ping"), Status(400), "I call no tools.")
    models = connect()
    assert "tool's result" in (await models.diagnose())[0].problem
    assert "did not call a tool" in (await models.diagnose())[0].warning


@pytest.mark.parametrize(
    ("told", "real", "warns"), [(None, 4096, True), (32768, 4096, True), (32768, 32768, False)]
)
async def test_the_check_notices_ollamas_short_context(provider, told, real, warns):
    provider.context = real
    models = Models(Endpoint("main", provider.url, preset="ollama", context_tokens=told))
    [diagnosis] = await models.diagnose()
    await models.close()
    assert ("OLLAMA_CONTEXT_LENGTH" in (diagnosis.warning or "")) == warns


async def test_a_photo_goes_to_the_vision_model_alone(provider, spare, connect):
    spare.script = "A cracked mug. The label says 13800138000."
    models = connect(vision=Endpoint("eyes", spare.url))
    assert (
        await models.describe_photo(b"abc", "image/jpeg", "English")
        == "A cracked mug. The label says [phone]."
    )
    assert (spare.requests[0].photos, provider.calls) == (["data:image/jpeg;base64,YWJj"], 0)


@pytest.fixture
def environment(monkeypatch):
    clean = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    monkeypatch.setattr(os, "environ", clean)
    return clean


@pytest.mark.parametrize(("name", "scheme"), [("ALL_PROXY", "socks"), ("HTTP_PROXY", "http")])
async def test_a_proxy_is_skipped_for_loopback_and_named_when_it_fails(
    provider, connect, environment, monkeypatch, name, scheme
):
    closed = f"127.0.0.1:{free_port()}"
    environment[name] = f"{scheme}://me:secret@{closed}"
    assert await outcome(connect()) == "OK"
    monkeypatch.setattr(proxies, "is_loopback", lambda _: False)
    problem = str(await outcome(connect()))
    assert "through the proxy" in problem and closed in problem and "secret" not in problem


async def test_a_call_goes_through_a_socks_proxy(provider, connect, environment, monkeypatch):
    async def copy(source, sink):
        while data := await source.read(65536):
            sink.write(data)
        sink.close()

    async def socks(reader, writer):
        await reader.readexactly(3)
        writer.write(b"\x05\x00")
        asked.append(int.from_bytes((await reader.readexactly(10))[-2:]))
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        back, forth = await asyncio.open_connection("127.0.0.1", provider.port)
        await asyncio.gather(copy(reader, forth), copy(back, writer))

    asked = []
    monkeypatch.setattr(proxies, "is_loopback", lambda _: False)
    async with await asyncio.start_server(socks, "127.0.0.1", 0) as proxy:
        environment["all_proxy"] = f"socks://127.0.0.1:{proxy.sockets[0].getsockname()[1]}/"
        models = connect()
        assert (await outcome(models), asked) == ("OK", [provider.port])
        await models.close()


def test_other_libraries_get_the_same_rules(environment):
    environment.update(ALL_PROXY="socks://127.0.0.1:1080", NO_PROXY="shop.example")
    proxies.standardize_environment()
    assert environment["ALL_PROXY"] == "socks5://127.0.0.1:1080"
    assert environment["NO_PROXY"] == "shop.example,localhost,127.0.0.1,::1"
