"""A machine whose clock is set back by hours."""

import time
from datetime import timedelta

import pytest
from redis.asyncio import Redis

from huoji import clock
from huoji.adapters.wechat_kf.accounts import Accounts
from huoji.agents.models.breaker import PAUSE, Breaker
from huoji.integrations.order_files.storing import import_orders
from huoji.runtime.rate_limiter import RateLimiter
from huoji.shop.refunds.service import Expired
from huoji.store import future_times, inbox, outbox
from huoji.store.future_times import Lifetimes, pull_back_queues, pull_back_waits
from huoji.store.shared_values import SharedValues
from tests.runtime.test_settings import LIMIT, Process
from tests.shop.products.test_catalogue import FULL, a_process, listing, shown
from tests.shop.test_identity import attempt, visible
from tests.shop.world import World, an_order
from tests.shops import open_shop, serving
from tests.standins.telegram import TelegramStandIn
from tests.store.queueing import accept, claim, due, message, settle

DAY = timedelta(days=1)
LIFETIMES = Lifetimes(DAY, DAY, DAY, DAY, DAY, DAY)


async def queue(database, lane, **more):
    async with database.write() as connection:
        return await outbox.enqueue(connection, "test", lane, {}, **more)


async def test_a_running_bot_goes_on_answering(tmp_path, set_clock_back):
    async with TelegramStandIn(rate_limits=False) as telegram:
        settings = {"telegram_bot_token": telegram.token, "telegram_api_url": telegram.url}
        async with open_shop(tmp_path, huoji_rate_limits=True, **settings) as app, serving(app):
            customer = telegram.customer()
            assert "线下门店" in (await customer.ask("你们有实体店吗？")).text
            set_clock_back(hours=5)
            assert "贺卡" in (await customer.ask("可以礼品包装吗？")).text


async def test_a_rate_limit_and_a_breaker_wait_as_long_as_they_meant_to(set_clock_back, skip_ahead):
    limiter, breaker = RateLimiter(), Breaker()
    await limiter.pace("a", 1, 20)
    breaker.failed(silent=True)
    set_clock_back(hours=5)
    assert 10 < await limiter.pace("a", 1, 20) <= 20 and not breaker.admits
    skip_ahead(seconds=PAUSE.total_seconds())
    assert await limiter.pace("a", 1, 20) == 0 and breaker.admits


async def test_a_limit_in_redis_starts_afresh(redis_url):
    async with Redis.from_url(redis_url) as redis:
        await redis.lpush("huoji:pace:a", int((time.time() + 5 * 3600) * 1000))
        limiter = RateLimiter(redis)
        assert await limiter.pace("a", 1, 20) == 0
        assert 10 < await limiter.pace("a", 1, 20) <= 20


@pytest.mark.usefixtures("stopped_clock")
async def test_a_dead_holders_lease_passes_on_and_a_live_ones_does_not(database, set_clock_back, skip_ahead):
    holder, rival = SharedValues(database, "test"), SharedValues(database, "test")
    assert await holder.lease("dead", 8) and await holder.lease("live", 8)
    set_clock_back(hours=5)
    assert [await rival.lease(name, 8) for name in ("dead", "live")] == [False, False]
    skip_ahead(seconds=5)
    assert await holder.lease("live", 8)
    skip_ahead(seconds=5)
    assert [await rival.lease(name, 8) for name in ("dead", "live")] == [True, False]


@pytest.mark.parametrize("minutes", [3, 300])
@pytest.mark.usefixtures("stopped_clock")
async def test_what_was_leased_or_queued_comes_due(any_database, set_clock_back, skip_ahead, minutes):
    database = any_database
    await accept(database, message())
    await claim(database)
    rows = [await queue(database, lane) for lane in ("retried", "leased")]
    await settle(database, min(await due(database), key=lambda each: each.id), "pending", pause=1)
    rows.append(await queue(database, "new"))
    set_clock_back(minutes=minutes)
    await pull_back_queues(database)
    assert (await claim(database), await due(database)) == ([], [])  # their holders may still renew
    skip_ahead(seconds=future_times.GRACE.total_seconds())
    assert len(await claim(database)) == 1
    assert sorted(each.id for each in await due(database)) == rows


@pytest.mark.usefixtures("stopped_clock")
async def test_under_a_right_clock_no_wait_is_cut_short(database, skip_ahead):
    await accept(database, message())
    (held,) = await claim(database)
    async with database.write() as connection:
        await inbox.release(connection, held, failed=True, pause=60)
    await queue(database, "paused")
    await settle(database, *await due(database), "pending", pause=3600)
    await pull_back_queues(database)
    skip_ahead(seconds=50)
    assert (await claim(database), await due(database)) == ([], [])
    skip_ahead(hours=1)
    assert len(await claim(database)) == len(await due(database)) == 1


async def test_an_earlier_message_does_not_release_a_held_reply_again_and_again(database, set_clock_back):
    (receipt,) = await accept(database, message())
    set_clock_back(hours=5)
    await queue(database, str(receipt.message.key))
    await settle(database, *await due(database), "held")
    assert await due(database) == []
    await accept(database, message())
    assert len(await due(database)) == 1


async def test_a_later_export_counts_and_the_next_old_one_does_not(any_database, set_clock_back):
    world = World(any_database)
    await world.stock(an_order(phone="13800000001"))
    set_clock_back(hours=5)
    await world.stock(an_order(phone="13800000002"))
    await import_orders(any_database, [an_order(phone="13800000003")], clock.now() - DAY)
    assert (await world.order()).phone == "13800000002"


@pytest.mark.parametrize("hours_later", [0, 6], ids=["at once", "once the clock has caught up"])
async def test_a_delivered_order_is_not_cancelled(database, set_clock_back, skip_ahead, hours_later):
    world = World(database)
    await world.stock(an_order())
    assert (await world.assess()).terms.kind == "cancel"
    set_clock_back(hours=5)
    saved_at = clock.now()
    skip_ahead(hours=hours_later)
    await import_orders(database, [an_order(status="delivered", delivered_at=saved_at)], saved_at)
    assert (await world.assess()).terms.kind == "return_goods"


async def test_no_refund_is_automatic_on_data_or_a_proposal_of_unknown_age(database, set_clock_back):
    world = World(database)
    await world.stock(an_order())
    offer, visitor = await world.assess(), await world.customer()
    proposal = world.refunds.propose(offer, visitor)
    set_clock_back(hours=5)
    assert (offer.review_reasons, (await world.assess()).review_reasons) == ((), ("old_data",))
    assert await world.refunds.confirm(proposal, visitor, world.chat) == Expired()


async def test_stock_of_unknown_age_is_dated_and_yields_to_the_next_file(database, set_clock_back):
    products = a_process(database)
    await products.import_listing(listing(FULL))
    ((_, variant),) = products.catalogue.with_sku("T1")
    assert products.stock(variant).as_of is None
    set_clock_back(hours=5)
    assert products.stock(variant).as_of == variant.stock_at
    await products.import_listing(listing(FULL.replace("S,20,5", "S,21,0")))
    assert shown(products)["Tee (S)"] == (2100, 0)


async def test_a_later_edit_of_the_file_wins_over_the_console(tmp_path, database, set_clock_back, skip_ahead):
    process = await Process.start(tmp_path / "shop", database)
    skip_ahead(hours=5)
    await process.editor.change({LIMIT: 200}, {}, "Ann")
    set_clock_back(hours=5)
    await process.write('name = "Shop"\n[refunds]\nautomatic_limit = 100')
    assert process.config.refunds.automatic_limit == 100


async def test_a_proof_and_a_lockout_last_no_longer_than_they_should(
    any_database, set_clock_back, skip_ahead
):
    world = World(any_database)
    await world.stock(an_order())
    await attempt(world, "0001", sender="owner")
    for number in range(5):
        await attempt(world, "9999", f"B-{number}")
    set_clock_back(hours=5)
    await pull_back_waits(any_database, LIFETIMES)
    skip_ahead(hours=23)
    assert (await visible(world, "owner"), (await attempt(world, "0001")).outcome) == (["A-1001"], "locked")
    skip_ahead(hours=2)
    assert (await visible(world, "owner"), (await attempt(world, "0001")).outcome) == ([], "opened")


async def test_a_silent_takeover_still_ends(database, set_clock_back, skip_ahead):
    world = World(database)
    await world.talk()
    await world.staff_tickets.take_over(world.chat, "ann")
    set_clock_back(hours=5)
    await pull_back_waits(database, LIFETIMES)
    await world.shop.ticket_sweeper.sweep()
    assert await world.taken_by() == "ann"
    skip_ahead(minutes=31)
    await world.shop.ticket_sweeper.sweep()
    assert await world.taken_by() is None


async def test_a_service_account_does_not_take_new_messages_for_history(database, set_clock_back):
    accounts = Accounts(SharedValues(database, "wechat_kf"), "corp")
    await accounts.note_callback("desk", "token")
    set_clock_back(hours=5)
    account = (await accounts.all())["desk"]
    assert account.since <= clock.now().timestamp() and account.live_token == ""
