import asyncio
from pathlib import Path
from typing import get_args

import pytest
import yaml
from aiohttp import web

from examples.order_server import SAMPLE_ORDERS
from huoji.integrations.order_api import HttpOrders, WireOrder
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.orders.source import RefundAnswer
from huoji.shop.refunds.model import RefundKind
from huoji.shop.refusal import Refusal
from tests.shop.world import an_order

WIRE = an_order().model_dump(mode="json")


def answering(body, status=200):
    async def fault(request, handler):
        return web.json_response(body, status=status)

    return fault


async def history(world, refund):
    return [entry.status for entry in await world.shop.refund_reports.trail(refund.reference)]


@pytest.mark.usefixtures("idle_clock")
async def test_a_time_out_is_unknown_and_is_reconciled_under_the_same_key(http_world):
    world, keys, paid, released = http_world, [], asyncio.Event(), asyncio.Event()
    await world.stock(an_order())
    refund = await world.refund()

    async def pays_and_hangs(request, handler):
        keys.append(request.headers["Idempotency-Key"])
        response = await handler(request)
        paid.set()
        await released.wait()
        return response

    world.fault = pays_and_hangs
    world.configure(timeout=0.5)
    await world.send_refunds()
    await paid.wait()
    with pytest.raises(Refusal, match="is unknown"):
        await world.staff_refunds.decline(refund.reference, "ann")
    released.set()
    world.configure()
    await world.send_refunds()
    assert await history(world, refund) == ["sending", "unknown", "paid"]
    assert keys == [refund.key, refund.key]
    assert world.system.orders["A-1001"]["already_refunded"] == 39900
    assert await world.queued("shop") == []


async def test_only_a_clear_answer_settles_a_refund(http_world):
    world = http_world
    await world.stock(an_order())
    refund = await world.refund()
    (job,) = await world.queued("shop")
    for answer in [({}, 500), ({"status": "rejected"}, 401), ("ok",), ({"status": "processing"},), ({}, 503)]:
        world.fault = answering(*answer)
        await world.send_refunds()
    world.fault = None
    await world.send_refunds()
    await world.shop.outbox_handlers["shop"](job.payload)
    assert await history(world, refund) == ["sending", "unknown", "processing", "paid"]


async def test_the_shops_system_has_the_last_word_on_a_cancellation(http_world):
    world = http_world
    await world.stock(an_order())
    refund = await world.refund()
    await world.stock(an_order(status="shipped"))
    await world.send_refunds()
    rejected = await world.refunds.get(refund.reference)
    assert (rejected.status, rejected.note) == ("rejected", "The order has shipped.")
    order = await world.shop.orders.get("A-1001")
    assert (order.status, order.refundable) == ("shipped", 39900)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (WIRE | {"paid": 399.0}, "paid"),
        (WIRE | {"status": "lost"}, "status"),
        (WIRE | {"ordered_at": "2026-01-01T10:00:00"}, "ordered_at"),
        ("x" * 2_000_000, "larger than"),
    ],
    ids=["fraction", "status", "no time zone", "size"],
)
async def test_a_wrong_answer_names_its_cause(http_world, body, cause):
    http_world.fault = answering(body)
    with pytest.raises(SourceUnavailable, match=cause):
        await http_world.shop.orders.get("A-1001")


async def test_a_wrong_token_is_not_a_missing_order(http_world):
    source = HttpOrders(http_world.url, "wrong")
    with pytest.raises(SourceUnavailable, match="401"):
        await source.get("A-1001")
    await source.close()


async def test_a_system_that_matches_loosely_leaks_nothing(http_world):
    http_world.fault = answering(WIRE | {"orders": [WIRE]})
    assert await http_world.shop.orders.get("A-1001")
    assert len(await http_world.identity.orders(await http_world.customer("c1"))) == 1
    assert await http_world.shop.orders.get("A-100") is None
    assert await http_world.identity.orders(await http_world.customer("c2")) == []


async def test_the_published_contract_is_the_one_in_use(http_world):
    contract = yaml.safe_load((Path(__file__).parents[2] / "docs/order-api.yaml").read_bytes())
    schemas = contract["components"]["schemas"]
    for name, model in (("Order", WireOrder), ("RefundAnswer", RefundAnswer)):
        actual = model.model_json_schema()
        assert schemas[name]["required"] == actual["required"]
        assert schemas[name]["properties"].keys() == actual["properties"].keys()
        assert schemas[name]["properties"]["status"]["enum"] == actual["properties"]["status"]["enum"]
    assert set(contract["paths"]) == {each.canonical for each in http_world.system.app().router.resources()}

    await http_world.stock(*(WireOrder(**order).to_order() for order in SAMPLE_ORDERS))
    await http_world.refund("A-1002")
    (job,) = await http_world.queued("shop")
    assert set(job.payload["request"]) == set(schemas["RefundRequest"]["required"])
    assert tuple(schemas["RefundRequest"]["properties"]["kind"]["enum"]) == get_args(RefundKind)
