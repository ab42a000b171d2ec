import asyncio

import pytest
from structlog.testing import capture_logs

from huoji.adapters.ports import Misconfigured
from huoji.messages import COMMANDS
from tests.adapters.fakes import FakeState
from tests.standins.telegram_updates import OTHER_POLLER


def advice_in(logs):
    return " ".join(entry.get("advice", "") for entry in logs)


async def test_a_backlog_is_stored_in_order_and_a_batch_together(tg, connect, run, gateway, monkeypatch):
    submit, entered, waiting_together = gateway.submit, [], []

    async def commit_later(message):
        entered.append(message)
        await asyncio.sleep(0)
        waiting_together.append(len(entered))
        return await submit(message)

    monkeypatch.setattr(gateway, "submit", commit_later)
    for number in range(250):
        tg.customer(42).say(str(number))
    run(connect())
    await tg.settled()
    assert [message.text for message in entered] == [str(number) for number in range(250)]
    assert set(waiting_together) == {100, 200, 250}


async def test_nothing_is_confirmed_until_it_is_stored(tg, channel, gateway):
    gateway.failure = OSError("disk full")
    tg.customer().say("hello")
    await tg.until(lambda: tg.calls["getUpdates"] >= 3)
    assert len(tg.updates.unconfirmed) == 1
    gateway.failure = None
    await tg.settled()
    assert [message.text for message in gateway.messages] == ["hello"]


async def test_a_redelivery_has_the_same_key(tg, channel, gateway):
    mei = tg.customer()
    mei.say("hello")
    await tg.settled()
    tg.redeliver(mei.last_update)
    await tg.settled()
    assert [receipt.deliveries for receipt in gateway.receipts.values()] == [2]


async def test_update_ids_may_start_again_lower(tg, channel, gateway):
    tg.customer().say("before")
    await tg.settled()
    tg.updates.ids = iter(range(5, 10))
    tg.customer().say("after")
    assert (await gateway.received(2))[-1].text == "after"


async def test_one_process_polls_and_another_takes_over(tg, connect, run, gateway):
    first, second = FakeState(), FakeState()
    second.leased_elsewhere.add("poller")
    leader = run(connect(first))
    run(connect(second))
    tg.customer().say("one")
    await tg.settled()
    await asyncio.sleep(0.15)
    assert first.leases == {"poller"}
    leader.cancel()
    await asyncio.wait([leader])
    assert first.leases == set()
    second.leased_elsewhere.clear()
    tg.customer().say("two")
    await tg.settled()
    assert [message.text for message in gateway.messages] == ["one", "two"]
    assert tg.updates.conflicts == 0


async def test_polling_stops_while_the_lease_is_lost(tg, connect, run, gateway):
    state = FakeState()
    with capture_logs() as logs:
        run(connect(state))
        await tg.until(lambda: tg.calls["getUpdates"])
        state.leased_elsewhere.add("poller")
        await tg.until(lambda: any("lease is lost" in entry["event"] for entry in logs))
    tg.customer().say("hello")
    await asyncio.sleep(0.1)
    assert gateway.messages == []
    state.leased_elsewhere.clear()
    assert len(await gateway.received()) == 1


async def test_a_rival_poller_is_named_and_outlasted(tg, connect, run, gateway):
    with capture_logs() as logs:
        run(connect())
        rival = run(connect())
        await tg.until(lambda: "Another program is polling" in advice_in(logs))
    rival.cancel()
    tg.customer().say("hello")
    assert len(await gateway.received()) == 1


async def test_an_old_webhook_is_removed_but_a_newer_one_is_not(tg, connect, run, gateway):
    tg.updates.set_webhook(f"{tg.url}/gone")
    tg.customer().say("waiting")
    with capture_logs() as logs:
        run(connect())
        await tg.settled()
        tg.updates.set_webhook(f"{tg.url}/newer")
        await tg.until(lambda: "webhook is active" in advice_in(logs))
    assert [message.text for message in gateway.messages] == ["waiting"]
    assert tg.updates.webhook_url.endswith("/newer")


@pytest.mark.parametrize("method", ["getMe", "deleteWebhook", "getUpdates", "setMyCommands"])
async def test_an_outage_is_outlasted(tg, connect, run, gateway, method):
    tg.fail(method, times=3)
    run(connect())
    tg.customer().say("hello")
    assert len(await gateway.received()) == 1
    await tg.until(lambda: len(tg.commands) == 4)


async def test_a_throttled_poll_waits_as_told(tg, connect, run):
    tg.throttle("getUpdates", seconds=30)
    run(connect())
    await tg.until(lambda: tg.refusals)
    await asyncio.sleep(0.1)
    assert tg.calls["getUpdates"] == 1


async def test_commands_are_registered_in_both_languages(tg, channel):
    await tg.until(lambda: len(tg.commands) == 4)
    assert tuple(tg.commands["default", ""]) == tuple(tg.commands["default", "zh"]) == COMMANDS
    assert tg.commands["default", ""]["human"] == "Talk to a person"
    assert tg.commands["default", "zh"]["human"] == "转人工客服"
    assert "ask" in tg.commands["all_group_chats", "zh"]


@pytest.mark.parametrize("privacy", [True, False])
async def test_privacy_mode_is_warned_of(tg, connect, run, gateway, privacy):
    tg.privacy = privacy
    with capture_logs() as logs:
        run(connect())
        member = tg.group().member()
        member.say("@shop_bot one")
        member.say("/ask@shop_bot two")
        await tg.settled()
    assert ("/setprivacy" in advice_in(logs)) == privacy
    assert [message.text for message in gateway.messages] == (["two"] if privacy else ["one", "two"])


async def test_an_intercepted_update_is_confirmed_afterwards_and_not_stored(tg, connect, run, gateway):
    unconfirmed = []

    async def intercept(update):
        unconfirmed.append(len(tg.updates.unconfirmed))
        return update.message.text == "staff"

    tg.group().member().say("staff")
    tg.customer().say("customer")
    run(connect(intercept=intercept))
    await tg.settled()
    assert unconfirmed == [2, 2]
    assert [message.text for message in gateway.messages] == ["customer"]


async def test_a_failing_intercept_is_tried_again_but_not_for_ever(tg, connect, run, gateway):
    seen = []

    async def intercept(update):
        seen.append(update.message.text)
        if update.message.text == "bad":
            raise RuntimeError
        return False

    for text in ("first", "bad", "last"):
        tg.customer(42).say(text)
    run(connect(intercept=intercept))
    await tg.settled()
    assert seen == ["first", *["bad"] * 5, "last"]
    assert [message.text for message in gateway.messages] == ["first", "bad", "last"]


async def test_a_lasting_conflict_fails_the_check_of_any_process_until_it_stays_away(
    tg, connect, run, gateway, skip_ahead
):
    state = FakeState()
    poller, worker = connect(state), connect(state)
    tg.fail("getUpdates", 409, OTHER_POLLER, times=2)
    run(poller)
    tg.customer().say("after a hand-over")
    await tg.settled()
    assert "by polling" in await worker.check()

    tg.fail("getUpdates", 409, OTHER_POLLER, times=3)
    tg.customer().say("between a rival's polls")
    await tg.settled()
    with pytest.raises(Misconfigured, match="Another program is polling"):
        await worker.check()
    skip_ahead(minutes=4)
    assert "by polling" in await worker.check()
