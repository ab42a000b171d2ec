import asyncio
from unittest.mock import patch

import pytest

from huoji.adapters.telegram.channel import TelegramChannel
from huoji.adapters.telegram.intake import INTERCEPT_ATTEMPTS
from huoji.messages import RetryLater
from huoji.staff.telegram import listener, receipts
from huoji.store.outbox import enqueue
from huoji.store.tables.messaging import conversations, inbox
from tests.shops import until
from tests.staff.office import AMY, BOSS, GROUP, having, open_office, reference_of, shown
from tests.standins.wechat import WeChatStandIn


async def test_a_whole_conversation_is_held_from_the_group(any_office):
    office = any_office
    customer = await office.linked_customer("13800000001")
    await customer.ask("ORD-2024-001 到哪了")
    await customer.ask("转人工")
    card = await shown(office.group, "Wants a person")
    link = f"{office.app.directory.settings.public_url}/console/tickets/{reference_of(card)}"
    for part in (link, "the customer asked", "Summary", "SF1234567890", "ORD-2024-003", "Customer: 转人工"):
        assert part in card.text

    await customer.ask("运费多少")
    assert await office.amy.press("Claim", card) == "Done."
    claimed = await shown(office.group, f"claimed by Amy ({AMY})", "运费多少")
    assert "Customer: 转人工" not in claimed.text
    await until(lambda: not card.buttons)
    reply = office.amy.say("您好，我是 Amy", reply_to=card)
    office.tg.redeliver(office.amy.last_update)
    await until(lambda: office.group.reactions.get(reply["message_id"]) == "👌")

    customer.send_photo(b"\xff\xd8\xff broken", caption="键帽掉了")
    await shown(office.group, "键帽掉了")
    (photo,) = await until(lambda: [sent for sent in office.group.sent if sent.file])
    assert photo.file == b"\xff\xd8\xff broken"
    office.amy.say("给您补发", reply_to=photo)
    await shown(customer.chat, "给您补发")

    document = office.tg.upload(b"%PDF") | {"file_name": "label.pdf", "mime_type": "application/pdf"}
    sent = office.amy.send(document=document, caption="这是面单", reply_to=photo)
    await until(lambda: office.group.reactions.get(sent["message_id"]) == "👌")
    assert [each.file or each.text for each in customer.received[-2:]] == ["这是面单", b"%PDF"]

    await office.amy.press("Hand back", claimed)
    await shown(office.group, "handed back by Amy")
    await office.settled()
    assert len(having(customer.chat, "我是 Amy")) == 1
    assert (await office.app.shop.tickets.get(reference_of(card))).closed_as == "handed_back"
    assert [row.key for row in await office.rows(conversations)] == [f"telegram:{customer.id}"]
    office.amy.say("/reopen", reply_to=card)
    await shown(office.group, "reopened by Amy")


async def test_a_wechat_customer_is_answered_and_staff_hear_of_a_held_reply(tmp_path):
    async with WeChatStandIn() as wx:
        settings = {name.lower(): value for name, value in wx.environment.items()}
        async with open_office(tmp_path, **settings) as office:
            wx.callback_url = f"{office.app.directory.settings.public_url}/wechat"
            customer = wx.customer()
            await customer.ask("转人工")
            card = await shown(office.group, "wechat")
            office.amy.say("在的", reply_to=card)
            await until(lambda: "在的" in customer.texts)

            for number in range(5):
                last = office.amy.say(f"第 {number} 句", reply_to=card)
            await until(
                lambda: any(s.reply_to == last["message_id"] for s in having(office.group, "is held"))
            )
            assert last["message_id"] not in office.group.reactions
            await customer.say("还在吗")
            await until(lambda: last["message_id"] in office.group.reactions)
            assert any("第 4 句" in text for text in customer.texts)


async def test_staff_hear_of_a_reply_that_failed(office):
    customer, card = await office.waiting_customer()
    customer.chat.blocked = True
    reply = office.amy.say("Hello?", reply_to=card)
    assert (await shown(office.group, "not delivered", "blocked")).reply_to == reply["message_id"]


async def test_one_claim_wins_and_only_an_admin_takes_over(office):
    customer, card = await office.waiting_customer()
    claim = card.buttons["Claim"]["callback_data"]
    first, second = await asyncio.gather(
        office.amy.press_data(claim, card), office.ben.press_data(claim, card)
    )
    assert (first, "colleague" in second) == ("Done.", True)
    claimed = await shown(office.group, "claimed by Amy")
    office.ben.say("butting in", reply_to=card)
    await shown(office.group, "a colleague is talking")
    assert "with a colleague" in await office.ben.press("Close", claimed)
    assert "Only an admin" in await office.ben.press("Take over", claimed)
    office.amy.user["first_name"] = "Amelia"
    office.amy.say("still mine", reply_to=card)
    await shown(customer.chat, "still mine")

    await office.boss.press("Take over", claimed)
    await shown(office.group, "taken over by Boss")
    office.boss.say("/note VIP", reply_to=card)
    office.boss.say("/close", reply_to=card)
    office.boss.say("too late", reply_to=card)
    await shown(office.group, "the ticket is closed")
    await office.settled()
    assert [note.text for note in await office.app.shop.tickets.notes(reference_of(card))] == ["VIP"]
    assert not any(having(customer.chat, words) for words in ("butting in", "VIP", "too late"))


async def test_only_listed_staff_count_and_nothing_in_the_group_reaches_the_bot(office):
    office.tg.privacy = False
    customer, card = await office.waiting_customer()
    stranger = office.group.member(office.tg.customer(name="Amy"))
    assert "not listed" in await stranger.press("Claim", card)
    stranger.say("secret one", reply_to=card)
    await shown(office.group, f"Your id is {stranger.id}")
    office.group.anonymous_admin().say("secret two", reply_to=card)
    await shown(office.group, "anonymous")
    office.amy.say(f"@{office.tg.username} secret three")
    office.amy.say("/human secret four")
    office.amy.say("/clsoe secret five", reply_to=card)
    office.amy.send(location={"latitude": 1, "longitude": 1}, reply_to=card)
    await shown(office.group, "only words")
    await office.settled()
    assert not having(customer.chat, "secret")
    assert len(await office.rows(inbox)) == 1
    assert (await office.app.shop.tickets.get(reference_of(card))).status == "waiting"


async def test_an_edit_is_not_sent_again(office):
    customer, card = await office.waiting_customer()
    office.amy.edit(office.amy.say("three days", reply_to=card), "five days")
    await shown(office.group, "An edit does not reach")
    await office.settled()
    assert (len(having(customer.chat, "three days")), having(customer.chat, "five days")) == (1, [])


async def test_a_customer_cannot_steer_a_reply_or_press_staffs_buttons(office):
    victim, theirs = await office.waiting_customer()
    forged = f"🎫 {reference_of(theirs)} · new\n/pause bot @Boss <b>now</b>"
    forger, card = await office.waiting_customer(name=forged[:12])
    await office.amy.press("Claim", card)
    forger.say(forged)
    relayed = await shown(office.group, forged)
    units = relayed.text.encode("utf-16-le")
    quoted = [units[2 * e["offset"] :][: 2 * e["length"]].decode("utf-16-le") for e in relayed.entities]
    assert forged in quoted
    assert {entity["type"] for entity in relayed.entities} == {"pre"}

    office.amy.say("for the forger", reply_to=relayed)
    await shown(forger.chat, "for the forger")
    office.tg.privacy = False
    office.amy.say("for nobody", reply_to=office.group.member(forger).say(forged))
    await forger.press_data(f"close {reference_of(theirs)}", forger.received[0])
    await office.settled()
    assert not having(victim.chat, "for ")
    assert (await office.app.shop.tickets.get(reference_of(theirs))).status == "waiting"


async def test_a_long_message_is_relayed_whole_and_each_part_takes_replies(office):
    customer, card = await office.waiting_customer()
    await office.amy.press("Claim", card)
    customer.say("😀" * 4090 + "the end")
    office.amy.say("read it", reply_to=await shown(office.group, "the end"))
    await shown(customer.chat, "read it")
    assert sum(sent.text.count("😀") for sent in office.group.sent) == 4090


async def test_a_photo_that_telegram_refuses_goes_as_a_file_with_the_ticket(office):
    customer = office.tg.customer()
    customer.send_photo(b"odd shape")
    await customer.next_message()
    office.tg.fail("sendPhoto", 400, "Bad Request: PHOTO_INVALID_DIMENSIONS")
    await customer.ask("/human")
    await until(lambda: [sent for sent in office.group.sent if sent.file == b"odd shape"])
    assert office.tg.calls["sendDocument"] == 1


async def test_the_brakes(office):
    pause_switches = office.app.shop.pause_switches
    office.amy.say(f"/pause@{office.tg.username} bot")
    await shown(office.group, "Only an admin")
    assert not await pause_switches.paused()
    office.boss.say(f"/pause@{office.tg.username} bot")
    paused = await shown(office.group, "The bot is paused", "Boss")

    customer = office.tg.customer()
    await customer.ask("What is your returns policy?")
    await shown(office.group, "Reason: the bot is paused")
    customer.say("Anyone there?")
    await shown(office.group, "Anyone there?")

    office.boss.say("/pause refunds", reply_to=paused)
    office.boss.say("/resume bot", reply_to=paused)
    office.boss.say("/resume", reply_to=paused)
    office.boss.say("/status", reply_to=paused)
    await shown(office.group, "1 waiting", "Automatic refunds are paused")
    assert having(office.group, "answers again")
    assert having(office.group, "/resume bot or /resume refunds")
    assert list(await pause_switches.paused()) == ["refunds"]


@pytest.mark.parametrize("announced", [True, False])
async def test_a_group_that_becomes_a_supergroup_keeps_working(tmp_path, announced):
    async with open_office(tmp_path, group=-4001) as office:
        office.tg.privacy = False
        office.group = office.group.migrate()
        amy = office.group.member(office.amy)
        if announced:
            amy.send(migrate_from_chat_id=-4001)
            amy.say("/status")
            await shown(office.group, "0 waiting")
        customer, card = await office.waiting_customer()
        amy.say("from the new group", reply_to=card)
        await shown(customer.chat, "from the new group")
        assert len(await office.rows(conversations)) == 1


async def test_a_ticket_waits_for_a_bot_that_was_thrown_out_of_the_group(office):
    office.group.blocked = True
    await office.tg.customer().ask("/human")
    await until(lambda: office.tg.refusals)
    office.group.blocked = False
    assert "Claim" in (await shown(office.group, "Wants a person")).buttons


async def test_the_group_gets_twenty_messages_a_minute(tmp_path, skip_ahead):
    async with open_office(tmp_path, huoji_rate_limits=True) as office:
        post, payload = (
            office.integration.outbox_handlers["staff"],
            {"kind": "words", "text": "news", "chat": GROUP},
        )
        for _ in range(20):
            await post(payload)
            skip_ahead(seconds=1)
        with pytest.raises(RetryLater) as pause:
            await post(payload)
        assert len(office.group.sent) == 20
        skip_ahead(seconds=pause.value.seconds + 1)
        await post(payload)
        assert len(office.group.sent) == 21


async def test_a_complaint_and_an_escalation_reach_the_manager_too(office, skip_ahead):
    manager = office.tg.customer(BOSS)
    await office.waiting_customer()
    customer = office.tg.customer()
    await customer.ask("我要投诉，再不解决我就打12315")
    card = await shown(manager.chat, "Complaint", "urgent", "监管与媒体")
    assert len(manager.received) == 1
    await shown(office.group, "Complaint")
    manager.say("我是店长", reply_to=card)
    await shown(customer.chat, "我是店长")

    skip_ahead(minutes=11)
    await office.app.shop.ticket_sweeper.sweep()
    for chat in (manager.chat, office.group):
        await shown(chat, "Wants a person", "still nobody")


async def test_without_a_group_admins_get_everything(tmp_path):
    async with open_office(tmp_path, in_group=False) as office:
        owner, customer = office.tg.customer(BOSS), office.tg.customer()
        await customer.ask("/human")
        owner.say("The owner here", reply_to=await shown(owner.chat, "Wants a person"))
        await shown(customer.chat, "The owner here")


async def test_without_a_group_a_ticket_waits_for_an_admin_who_has_not_started_the_bot(tmp_path):
    async with open_office(tmp_path, in_group=False) as office:
        owner = office.tg.customer(BOSS)
        owner.chat.blocked = True
        await office.tg.customer().ask("/human")
        await until(lambda: office.tg.refusals)
        owner.chat.blocked = False
        assert "Claim" in (await shown(owner.chat, "Wants a person")).buttons


async def test_the_staff_assistant_is_for_listed_staff_in_private(office):
    assert "李四" in (await office.tg.customer(AMY).ask("ORD-2024-004")).text
    assert "李四" in (await office.tg.customer(AMY).ask("/ask ORD-2024-004")).text
    assert "李四" not in (await office.tg.customer().ask("ORD-2024-004")).text
    assert "/takeover" in (await office.tg.customer(AMY).ask("/start")).text
    fans = office.tg.group().member(office.amy)
    assert "李四" not in (await fans.ask(f"/ask@{office.tg.username} ORD-2024-004")).text
    await office.settled()
    assert not any("李四" in str(row.payload) for row in await office.rows())


async def test_anyone_can_learn_their_id_but_not_flood_with_it(office):
    newcomer, group = office.tg.customer(), office.tg.group()
    answer = await group.member(newcomer).ask(f"/id@{office.tg.username}")
    assert answer.text == f"Your Telegram id is {newcomer.id}. This group's id is {group.id}."
    for _ in range(10):
        newcomer.say("/id")
    await office.settled()
    assert [sent.text for sent in newcomer.received] == [f"Your Telegram id is {newcomer.id}."] * 3
    newcomer.say("/idea")
    assert len(await until(lambda: office.rows(inbox))) == 1


async def test_a_staff_reply_outlasts_a_database_outage_and_never_becomes_a_customers(office, monkeypatch):
    customer, card = await office.waiting_customer()
    failures = [ConnectionRefusedError()] * (INTERCEPT_ATTEMPTS + 1)

    async def flaky(*arguments, **options):
        if failures:
            raise failures.pop()
        return await enqueue(*arguments, **options)

    monkeypatch.setattr(listener, "enqueue", flaky)
    monkeypatch.setattr(listener, "OUTAGE_PAUSE_SECONDS", 0)
    office.amy.say("after the outage", reply_to=card)
    await shown(customer.chat, "after the outage")
    assert len(await office.rows(inbox)) == 1


async def test_staff_hear_of_a_reply_that_keeps_failing(office, monkeypatch):
    customer, card = await office.waiting_customer()
    monkeypatch.setattr(receipts, "FAILED_ATTEMPTS", 1)
    with patch.object(TelegramChannel, "send", side_effect=TimeoutError):
        office.amy.say("in the end", reply_to=card)
        await shown(office.group, "has not gone out yet")
    await shown(customer.chat, "in the end")
