from datetime import timedelta

import pytest

from huoji.adapters.ports import Misconfigured, TooLarge
from huoji.adapters.wechat_kf.plugin import PLUGIN
from huoji.messages import Page
from huoji.store import inbox
from tests.adapters.hosting import hosting
from tests.shops import until
from tests.standins.wechat_kf_customer import WITH_BOT


async def texts(host, count):
    return [message.text for message in await host.messages(count)]


async def test_only_wecoms_own_callbacks_are_taken(kf, host, skip_ahead):
    assert await kf.check_url()
    assert await kf.announce("wkShop") and await kf.announce("", event="change_contact")
    query, body = kf.wrap("<xml><Event>kf_msg_or_event</Event></xml>")
    for spoiled in ("", "<xml/>", "{}", body.replace("<Encrypt><![CDATA[", "<Encrypt><![CDATA[A")):
        assert (await kf.post(query, spoiled))[0] == 403
    assert (await kf.post({}, body))[0] == 403
    assert "小店客服" in await host.channel.check()
    skip_ahead(minutes=6)
    assert (await kf.post(query, body))[0] == 403
    kf.aes_key = kf.aes_key[::-1]
    assert not await kf.check_url()
    assert [await kf.announce("wkShop") for _ in range(3)] == [False] * 3
    with pytest.raises(Misconfigured, match="WECHAT_KF_AES_KEY"):
        await host.channel.check()


async def test_the_doctor_names_what_to_change(kf, start):
    kf.calls_back = False
    check = (await start()).channel.check
    for switch, value, advice in (
        ("app_secret", "another", "WECHAT_KF_SECRET"),
        ("allow_listed", False, "企业可信IP"),
        ("api_enabled", False, "API management"),
        ("accounts", {}, "manages no service account"),
    ):
        with pytest.MonkeyPatch.context() as patch, pytest.raises(Misconfigured, match=advice):
            patch.setattr(kf, switch, value)
            await check()


async def test_each_kind_of_message(kf, host, customer, key):
    customer.say("有货吗/::)\x00")
    customer.say("/orders")
    customer.send("text", {"content": "发票", "menu_id": "101"})
    customer.send_media("image", b"\xff\xd8 photo", "image/jpeg")
    customer.send_media("voice", b"#!AMR", "audio/amr")
    customer.send("location", {"name": "驿站", "address": "人民路", "latitude": 31.2, "longitude": 121.4})
    customer.send("miniprogram", {"title": "机械键盘", "appid": "wx1", "pagepath": "pages/item?id=7"})
    customer.event("user_recall_msg", recall_msgid="1")
    customer.send("text", ["not an object"])
    customer.send("business_card", {"userid": "li"})
    text, command, own_menu, photo, voice, place, card, other = await host.messages(8)
    assert (text.key, text.text, command.command, own_menu.text) == (key, "有货吗", "orders", "发票")
    assert await host.channel.download(photo.attachments[0], 100) == b"\xff\xd8 photo"
    with pytest.raises(TooLarge):
        await host.channel.download(photo.attachments[0], 3)
    assert await host.channel.download(voice.attachments[0], 100) == b"#!AMR"
    assert place.attachments[0].name == "驿站 人民路 (31.2, 121.4)"
    assert card.page == Page(title="机械键盘", url="pages/item?id=7")
    assert other.attachments[0].kind == "other" and customer.state == WITH_BOT


async def test_history_is_left_and_empty_pages_are_read_past(kf, start, customer):
    kf.page_size, kf.empty_pages, kf.lists_accounts = 2, 2, False
    for ago in (timedelta(days=2), timedelta(hours=1), timedelta(seconds=5)):
        customer.say("old", ago=ago)
    host = await start()
    for text in "一二三":
        customer.say(text)
    assert await texts(host, 3) == list("一二三")


async def test_an_account_that_is_added_later_has_a_history_too(kf, host, skip_ahead):
    skip_ahead(days=30)
    kf.accounts["wkNew"] = "售后"
    customer = kf.customer(account="wkNew")
    customer.say("old", ago=timedelta(hours=1))
    customer.say("new")
    assert [(each.key.topic, each.text) for each in await host.messages(1)] == [("wkNew", "new")]


async def test_what_came_while_huoji_was_down_is_read_at_the_start(kf, database, start, customer, skip_ahead):
    async with hosting(PLUGIN, database, kf.environment):
        await until(lambda: kf.api.reads)
    customer.say("一")
    skip_ahead(hours=20)
    assert await texts(await start(), 1) == ["一"]


async def test_a_lost_callback_is_made_up_for(kf, host, customer, skip_ahead):
    customer.say("一")
    await host.messages(1)
    kf.calls_back = False
    kf.callback_tokens.clear()
    customer.say("二")
    await until(lambda: skip_ahead(seconds=1) or "token" not in kf.api.reads[-1])
    assert await texts(host, 2) == ["一", "二"]


async def test_a_page_that_is_not_stored_is_read_again(kf, host, customer, monkeypatch):
    accept, cursors = inbox.accept, []

    async def fail_once(connection, messages):
        await accept(connection, messages)
        cursors.append(await host.context.state.get("cursor:wkShop"))
        if len(cursors) == 1:
            raise OSError("disk full")

    await until(lambda: host.context.state.get("cursor:wkShop"))
    monkeypatch.setattr(inbox, "accept", fail_once)
    customer.say("一")
    assert await texts(host, 1) == ["一"]
    assert cursors == ["0.0", "0.0"] and await host.context.state.get("cursor:wkShop") == "1.0"


async def test_one_process_reads_whichever_is_called_and_another_takes_over(kf, database, start, customer):
    async with hosting(PLUGIN, database, kf.environment):
        await until(lambda: kf.api.reads)
        second = await start()
        for count, text in enumerate("一二", 1):
            customer.say(text)
            await second.messages(count)
        assert kf.api.calls.count("kf/account/list") == 1
        assert [read.get("cursor") for read in kf.api.reads if "token" in read] == ["0.0", "1.0"]
    customer.say("三")
    assert await texts(second, 3) == list("一二三")


async def test_reading_goes_on_after_faults(kf, host, customer):
    await until(lambda: kf.api.reads)
    kf.revoke_tokens()
    kf.fail("kf/sync_msg", "bad gateway")
    customer.say("一")
    await host.messages(1)
    kf.fail("kf/service_state/get", 40096)
    customer.say("二")
    assert await texts(host, 2) == ["一", "二"]


async def test_the_welcome(kf, start, customer):
    host = await start()
    customer.enter()
    assert "小店的智能客服小G" in (await customer.next()).text
    host.context.options.replace(PLUGIN.options(welcome="欢迎光临"))
    customer.enter()
    (other := kf.customer("wmLi")).enter()
    assert (await other.next()).text == "欢迎光临"
    assert len(customer.seen) == 1 and await host.messages() == []


async def test_what_an_agent_has_dealt_with_is_not_the_bots(kf, host, customer, key):
    customer.agent_joins()
    customer.say("一")
    await host.messages(1)
    customer.say("二")
    customer.agent_says("我来处理")
    customer.agent_leaves()
    customer.say("三")
    assert [message.outside_agent for message in await host.messages(3)] == [True, True, False]
    assert [(line.role, line.author, line.text) for line in await host.lines(key)] == [
        ("staff", "amy", "我来处理")
    ]
    kf.agents_take_new_sessions = True
    kf.customer("wmLi").say("四")
    assert (await host.messages(4))[-1].outside_agent
