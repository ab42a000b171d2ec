"""What the core and the Telegram channel do together."""

import pytest
from sqlalchemy import select

from huoji.store.tables.messaging import attachments, inbox
from tests.shops import open_shop, serving, until
from tests.standins.model import ModelStandIn
from tests.standins.telegram import TelegramStandIn

POLICY = "你们的退货政策是什么样的？"


@pytest.fixture
async def tg():
    async with TelegramStandIn(rate_limits=False) as telegram:
        yield telegram


@pytest.fixture
def opened(tg, tmp_path):
    def opening(config=None, **settings):
        return open_shop(
            tmp_path, config=config, telegram_bot_token=tg.token, telegram_api_url=tg.url, **settings
        )

    return opening


@pytest.fixture
async def app(opened):
    async with opened({"max_attachment_mb": 0.001}) as app, serving(app):
        yield app


async def rows(app, table):
    async with app.database.read() as connection:
        return (await connection.execute(select(table))).all()


async def test_an_order_asked_about_in_a_group_carries_on_in_private_for_that_sender_alone(app, tg):
    group = tg.group()
    asker, onlooker = group.member(), group.member()
    public = await asker.ask(f"@{tg.username} 查一下 ORD-2024-001，尾号0001")
    assert "ORD-2024-001" not in public.text
    (link,) = (button["url"] for button in public.buttons.values())
    assert "ORD-2024-001" not in (await onlooker.open_link(link).next_message()).text
    assert "SF1234567890" in (await asker.open_link(link).next_message()).text
    for line in ("我的订单到哪了", "我要退款", "退款到哪了", "帮我改地址"):
        assert "私聊" in (await asker.ask(f"@{tg.username} {line}")).text


async def test_a_group_gets_answers_as_replies_in_the_topic_and_nothing_else_is_stored(app, tg):
    group = tg.group()
    topic = group.open_topic("help")
    member = group.member(topic=topic)
    member.say("大家好")
    question = member.say(f"@{tg.username} {POLICY}")
    answer = await member.next_message()
    assert (answer.topic, answer.reply_to) == (topic, question["message_id"])
    assert len(await rows(app, inbox)) == 1


async def test_the_confirm_button_works_once_and_for_nobody_else(app, tg):
    owner, other = tg.customer(), tg.customer()
    proposal = await owner.ask("ORD-2024-002 我要退款，尾号0001")
    data = proposal.buttons["确认退款"]["callback_data"]
    other.press_data(data, await other.ask("你好"))
    assert "失效" in (await other.next_message()).text
    owner.press_data(data, proposal)
    owner.press_data(data, proposal)
    assert "已受理" in (await owner.next_message()).text
    assert "失效" in (await owner.next_message()).text
    assert len(await app.shop.refunds.listing()) == 1


async def test_a_message_edited_into_a_yes_confirms_nothing(app, tg):
    owner = tg.customer()
    asked = owner.say("ORD-2024-002 我要退款，尾号0001")
    await owner.next_message()
    owner.edit(asked, "确认")
    assert "还没有提交" in (await owner.next_message()).text
    assert await app.shop.refunds.listing() == []


async def test_only_the_senders_own_contact_opens_their_orders(app, tg):
    customer = tg.customer()
    await customer.ask("ORD-2024-001 到哪了")
    customer.send_contact("+8613800000001", of=tg.customer())
    assert "SF1234567890" not in (await customer.next_message()).text
    customer.send_contact("+8613800000001")
    assert "SF1234567890" in (await customer.next_message()).text


async def test_an_album_is_kept_whole_and_answered_once(app, tg):
    customer = tg.customer()
    customer.send_photo(b"one", album="7")
    await customer.next_message()
    customer.send_photo(b"two", album="7")
    customer.send_photo(b"three", album="7")
    assert "来源" in (await customer.ask(POLICY)).text
    assert [row.content for row in await rows(app, attachments)] == [b"one", b"two", b"three"]


async def test_a_file_over_the_limit_and_a_voice_each_get_their_reason(app, tg):
    customer = tg.customer()
    customer.send_document(b"x" * 2000, "big.pdf")
    assert "0.001 MB" in (await customer.next_message()).text
    customer.send_voice()
    assert "文字" in (await customer.next_message()).text


async def test_a_voice_is_answered_when_it_can_be_transcribed(opened, tg):
    async with (
        ModelStandIn(heard=POLICY) as model,
        opened(huoji_transcription_model="whisper", huoji_transcription_base_url=model.url) as app,
        serving(app),
    ):
        customer = tg.customer()
        customer.send_voice()
        assert "《退货与退款》" in (await customer.next_message()).text


async def test_a_flood_gets_one_notice_loses_nothing_and_spares_others(opened, tg, skip_ahead):
    async with opened(huoji_rate_limits=True) as app, serving(app):
        flooder = tg.customer()
        for _ in range(50):
            flooder.say("在吗")
        await until(lambda: any("有点快" in sent.text for sent in flooder.received))
        assert "来源" in (await tg.customer().ask(POLICY)).text

        async def all_answered():
            skip_ahead(seconds=1)
            return all(row.status == "done" for row in await rows(app, inbox))

        await until(all_answered)
    assert sum("有点快" in sent.text for sent in flooder.received) == 1


async def test_stopping_finishes_the_turn_in_flight(opened, tg):
    async with ModelStandIn(lambda _: "7 天内可退。", delay=0.5) as model:
        async with opened(huoji_model="m", openai_base_url=model.url) as app, serving(app):
            customer = tg.customer()
            customer.say(POLICY)
            await until(lambda: model.requests)
        assert customer.received[0].text.startswith("7 天内可退。")


async def test_a_reaction_is_not_answered_and_an_edit_is(app, tg):
    customer = tg.customer()
    asked = customer.say(POLICY)
    await customer.next_message()
    customer.react(asked)
    customer.react(asked, dated=False)
    edited = customer.edit(asked, "可以开发票吗？")
    assert "发票" in (await customer.next_message()).text
    customer.react(edited)
    forget = customer.say("/forget")
    await customer.next_message()
    customer.react(edited)
    customer.react(forget)
    assert "门店" in (await customer.ask("你们有实体店吗？")).text
    assert len(customer.received) == 4 and "发票" not in str([row.message for row in await rows(app, inbox)])
