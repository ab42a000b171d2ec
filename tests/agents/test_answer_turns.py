import string
from pathlib import Path

import pytest

import huoji
from huoji.store.tables import metadata
from huoji.text.translations import Translations


async def test_an_answer_is_quoted_and_its_source_named(bot):
    said = await bot.say("你们的退货政策是什么样的？")
    assert "7天" in said.text and said.text.endswith("来源：《退货与退款》")


async def test_two_requests_in_a_message_are_both_answered(bot):
    said = await bot.say("帮我查下 ORD-2024-001 到哪了，另外你们的退货政策是什么", customer="1")
    assert "SF1234567890" in said.text and said.sources == ["returns.md"]


async def test_small_talk_does_not_drown_the_question_beside_it(bot):
    assert (await bot.say("运费多少？另外你们老板姓啥")).sources == ["shipping.md"]


async def test_a_stranger_who_asks_about_a_refund_gets_the_rule_and_can_go_on_with_the_order(bot):
    said = await bot.say("不想要了能退吗")
    assert said.sources == ["returns.md"] and "申请退款" in said.buttons and "订单号" not in said.text
    assert "可以申请退款 ¥129" in (await bot.say("ORD-2024-002 0001")).text


async def test_what_it_does_not_know_is_admitted_and_recorded(bot):
    said = await bot.say("你们公司啥时候上市，我电话13912345678")
    assert "转人工" in said.buttons and said.sources == []
    (group,) = await bot.app.knowledge.questions.groups()
    assert "上市" in group.phrasings[0] and "13912345678" not in group.phrasings[0]


async def test_a_thumbs_down_is_recorded_once(bot):
    await bot.say("你们的退货政策是什么样的？", "没帮助", "没帮助")
    assert sum(group.thumbs_down for group in await bot.app.knowledge.questions.groups()) == 1


async def test_the_internal_procedure_never_reaches_a_customer(bot):
    (inside, *_) = (await bot.app.knowledge.search("安全事故怎么处理", internal="only")).hits
    said = await bot.say(inside.text[:60])
    assert "internal" in inside.source and said.text
    assert inside.source not in said.sources and inside.text[-30:] not in said.text


async def test_a_blocked_word_gets_a_refusal_and_the_way_to_a_person(start_bot):
    bot = await start_bot({"blocked_words": ["代刷", "scam"]})
    assert (await bot.say("能代 刷 好评吗")).buttons == ["转人工"]
    assert "can't deal with" in (await bot.say("is this a SCAM shop")).text
    assert "can't deal with" not in (await bot.say("do you sell scampi here")).text


async def test_over_long_text_is_told_its_length_and_the_limit(bot):
    said = await bot.say("退" * 2001)
    assert "2001" in said.text and "2000" in said.text


async def test_forget_erases_the_words_and_keeps_the_refund(bot):
    await bot.say(
        "我叫阿毛毛，ORD-2024-002 我要退款", "0001", "确认", "阿毛毛想转人工", "你们卖阿毛毛牌猫粮吗"
    )
    assert "退款记录仍会保留" in (await bot.say("/forget")).text
    async with bot.app.database.read() as connection:
        kept = [
            (table.name, row)
            for table in metadata.sorted_tables
            for row in await connection.execute(table.select())
        ]
    assert [name for name, row in kept if "阿毛毛" in str(row)] == []
    assert len(await bot.refunds()) == 1
    assert "¥129" not in (await bot.say("ORD-2024-002")).text


@pytest.mark.parametrize(
    "folder", sorted(p.parent for p in Path(huoji.__file__).parent.rglob("zh.toml")), ids=str
)
def test_every_catalogue_has_both_languages_with_the_same_blanks(folder):
    def blanks(text):
        return {name.split(".")[0] for _, name, _, _ in string.Formatter().parse(text) if name}

    chinese, english = (
        {key: blanks(text) for key, text in each.items()} for each in Translations(folder).entries.values()
    )
    assert chinese == english
