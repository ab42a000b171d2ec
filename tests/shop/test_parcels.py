import asyncio
from datetime import timedelta

import pytest

from huoji import clock
from huoji.integrations.kuaidi100 import Kuaidi100
from huoji.shop.orders.model import Parcel
from huoji.shop.parcels.scan_text import quotable
from huoji.shop.refunds.model import Offer, Refused
from tests.shop.world import an_order
from tests.standins.kuaidi100 import Kuaidi100StandIn

YTO = Parcel(courier="圆通速递", tracking_number="YT1234567890")
SF = Parcel(courier="SF Express", tracking_number="SF1234567890")


@pytest.fixture
async def vendor():
    async with Kuaidi100StandIn() as vendor:
        yield vendor


@pytest.fixture
async def connect(vendor):
    sources = []

    async def connect(world, *parcels, key=vendor.key, seconds=10, **fields):
        world.scan_source = Kuaidi100(vendor.customer, key, vendor.url, timeout_seconds=seconds)
        sources.append(world.scan_source)
        world.configure()
        await world.stock(an_order(status="shipped", parcels=parcels or (YTO,), **fields))

    yield connect
    for source in sources:
        await source.close()


@pytest.fixture
def wait(monkeypatch):
    def wait(**time):
        later = clock.now() + timedelta(**time)
        monkeypatch.setattr(clock, "now", lambda: later)

    return wait


async def asked(world):
    return await world.identity.order(await world.customer(), "A-1001")


async def test_a_parcel_is_looked_up_once_in_half_an_hour(either_database, vendor, connect, wait):
    world = either_database
    await connect(world)
    at = vendor.scan("yuantong", "YT1234567890", "已到达杭州转运中心")
    await asyncio.gather(asked(world), asked(world))
    await connect(world)  # as another process
    vendor.scan("yuantong", "YT1234567890", "正在派件", state=5, hours_ago=0)
    wait(minutes=29)
    scan = (await asked(world)).parcels[0].scan
    assert (scan.text, scan.at) == ("已到达杭州转运中心", at)
    assert vendor.asked == [{"com": "yuantong", "num": "YT1234567890"}]
    wait(minutes=2)
    assert (await asked(world)).parcels[0].scan.state == "out_for_delivery"
    assert not vendor.locked


async def test_nothing_is_looked_up_for_a_stranger_or_a_list(world, vendor, connect):
    await connect(world)
    stranger = await world.customer("c2")
    assert await world.identity.order(stranger, "A-1001") is None
    assert (await world.identity.prove(stranger, "A-1001", "9999")).outcome == "wrong"
    assert await world.identity.orders(await world.customer())
    assert vendor.asked == []
    await world.identity.prove(stranger, "A-1001", "0001")
    assert len(vendor.asked) == 1


async def test_the_last_signature_starts_the_return_window(world, vendor, connect, wait):
    await connect(world, YTO, SF)
    vendor.scan("yuantong", "YT1234567890", "已签收", state=3, hours_ago=24 * 20)
    vendor.scan("shunfeng", "SF1234567890", "运输中", phones=["13800000001"])
    assert (await asked(world)).status == "shipped"
    wait(hours=1)
    signed = vendor.scan("shunfeng", "SF1234567890", "已签收，示例路1号", state=3, hours_ago=0)
    order = await asked(world)
    assert (order.status, order.delivered_at) == ("delivered", signed)
    offer = await world.assess()
    assert isinstance(offer, Offer) and offer.terms.kind == "return_goods"
    wait(days=9)
    await world.shop.parcels.expire()
    assert [parcel.scan.text for parcel in (await asked(world)).parcels] == ["", ""]
    assert await world.assess() == Refused("window_closed")
    assert len(vendor.asked) == 3


@pytest.mark.parametrize(
    ("state", "hours", "needs_a_person"),
    [
        (0, 71, False),
        (0, 73, True),
        (2, 1, True),
        (4, 1, True),
        (14, 1, True),
        (11, 1, False),
        (3, 99, False),
    ],
)
async def test_a_stalled_or_troubled_parcel_needs_a_person(
    world, vendor, connect, state, hours, needs_a_person
):
    await connect(world)
    vendor.scan("yuantong", "YT1234567890", "…", state, hours)
    order = await asked(world)
    assert world.shop.parcels.need_a_person([order.parcels[0].scan]) == needs_a_person
    assert order.status == ("delivered" if state == 3 else "shipped")


async def test_every_failure_leaves_the_link(world, vendor, connect, wait):
    async def has_only_the_link():
        (parcel,) = (await asked(world)).parcels
        return parcel.scan is None and "kuaidi100" in parcel.link

    await connect(world, key="wrong")
    assert await has_only_the_link()
    await connect(world)
    assert await has_only_the_link() and len(vendor.asked) == 1  # nothing yet, and asked without a wait
    another = '{"nu": "YT9", "state": "3", "data": [{"time": "2099-01-01 10:00:00"}]}'
    for vendor.body in ("<html>", "[]", another, '{"returnCode": "501"}'):
        wait(hours=1)
        assert await has_only_the_link()
    wait(hours=1)
    vendor.hangs = True
    await connect(world, seconds=0.2)
    assert await has_only_the_link()


async def test_some_parcels_cannot_be_looked_up_or_are_another_orders(world, vendor, connect):
    others = (
        Parcel(courier="UPS", tracking_number="1Z999AA1"),
        Parcel(courier="圆通", tracking_number="自提"),
    )
    await connect(world, YTO, SF, *others, phone="", ordered_at=clock.now())
    vendor.scan("yuantong", "YT1234567890", "已签收", state=3, hours_ago=24 * 300)
    assert [parcel.scan for parcel in (await asked(world)).parcels] == [None] * 4
    assert [each["com"] for each in vendor.asked] == ["yuantong"]


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("【杭州市】派件员 小王 13900000000\n正在派件", "【杭州市】派件员 小王 13900000000 正在派件"),
        ("已到驿站，取件码：8-2-1034，详见 t.cn/A6x", "已到驿站，取件码：***，详见 …"),
        ("请凭 66123 取件 <a href='https://example.com'>点此</a>\u202e", "请凭 *** 取件 点此"),
        ("长" * 5000, "长" * 199 + "…"),
    ],
    ids=["plain", "code", "markup", "long"],
)
def test_a_couriers_words_are_made_quotable(text, quoted):
    assert quotable(text) == quoted
