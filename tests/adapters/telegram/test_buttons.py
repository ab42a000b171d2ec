import pytest

from huoji.messages import Button, Reply

YES = Button(label="确认", value="y" * 32, kind="confirm")
NO = Button(label="取消", value="no-1", kind="confirm")
PERSON = Button(label="转人工", value="human-1")
HELPFUL = Button(label="👍", value="up-1", kind="feedback")
PRIVATE = Button(label="私聊", value="carry-on_1", kind="private")
CONTACT = Button(label="发送手机号", kind="contact")


@pytest.fixture
def offer(channel, gateway):
    async def offer(person, *buttons):
        person.say("@shop_bot 你好")
        [asked] = await gateway.received()
        gateway.enqueue(asked.key, Reply(text="请选择", buttons=buttons))
        await gateway.drain(channel)
        return await person.next_message()

    return offer


@pytest.mark.parametrize("place", ["private", "group", "topic"])
async def test_a_press_comes_back_in_its_conversation(tg, gateway, offer, place):
    person, group = tg.customer(2**52), tg.group()
    if place != "private":
        person = group.member(person, topic=group.open_topic("售后") if place == "topic" else None)
    sent = await offer(person, YES, NO)
    assert await person.press("确认") == ""
    asked, pressed = gateway.messages
    assert (pressed.kind, pressed.text, pressed.key) == ("button", YES.value, asked.key)
    await tg.until(lambda: not sent.buttons)


async def test_only_the_used_kind_of_button_goes(tg, offer):
    mei = tg.customer()
    sent = await offer(mei, PERSON, PRIVATE, HELPFUL)
    mei.press("👍")
    await tg.until(lambda: "👍" not in sent.buttons)
    assert list(sent.buttons) == ["转人工", "私聊"]


async def test_a_stranger_gets_a_toast_and_changes_nothing(tg, channel, gateway, offer):
    group = tg.group()
    sent = await offer(group.member(), PERSON)
    assert "someone else" in await group.member(tg.customer(language="en")).press("转人工")
    await channel.close()
    assert len(gateway.messages) == 1
    assert list(sent.buttons) == ["转人工"]


async def test_data_that_names_the_presser_stays_in_the_pressers_conversation(tg, gateway, offer):
    group = tg.group()
    sent, stranger = await offer(group.member(), PERSON), group.member()
    await stranger.press_data(f"choice:{stranger.id}:human-1", sent)
    assert gateway.messages[-1].key.member == str(stranger.id)


@pytest.mark.parametrize("data", ["x", "a:b:c", "choice:::"])
async def test_unknown_data_gets_a_toast(tg, gateway, offer, data):
    mei = tg.customer()
    assert await mei.press_data(data, await offer(mei, PERSON)) == "这个按钮已经失效。"
    assert len(gateway.messages) == 1


async def test_a_slow_or_failed_acknowledgement_holds_nothing_up(tg, gateway, offer):
    mei = tg.customer()
    await offer(mei, YES)
    tg.stall("answerCallbackQuery", 0.5)
    tg.fail("editMessageReplyMarkup")
    toast = mei.press("确认")
    await tg.settled()
    mei.say("next")
    assert [message.text for message in await gateway.received(3)][1:] == [YES.value, "next"]
    assert await toast == ""


async def test_a_private_button_carries_the_request_to_the_private_chat(tg, gateway, offer):
    member = tg.group().member()
    sent = await offer(member, PRIVATE)
    member.open_link(sent.buttons["私聊"]["url"])
    started = (await gateway.received(2))[-1]
    assert (started.command, started.text, started.key.chat) == ("start", PRIVATE.value, str(member.id))


async def test_an_anonymous_sender_gets_numbered_choices(tg, offer):
    sent = await offer(tg.group().anonymous_admin(), PERSON, HELPFUL, PRIVATE)
    assert sent.text == "请选择\n\n1. 转人工"
    assert list(sent.buttons) == ["私聊"]


async def test_a_contact_button_asks_for_the_number(tg, offer):
    sent = await offer(tg.customer(), CONTACT)
    assert sent.buttons["发送手机号"]["request_contact"]
    assert sent.markup["one_time_keyboard"]


async def test_a_contact_button_gives_way_to_inline_ones(tg, offer):
    assert list((await offer(tg.customer(), CONTACT, PERSON)).buttons) == ["转人工"]


async def test_a_group_is_never_asked_for_a_number(tg, offer):
    assert list((await offer(tg.group().member(), CONTACT, PERSON)).buttons) == ["转人工"]
