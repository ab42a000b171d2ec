from collections import Counter

import pytest

from huoji.knowledge_base.questions import RecordQuestion
from huoji.knowledge_base.standard.cues import Cue, names_in, spaced
from huoji.knowledge_base.standard.library import questions
from huoji.knowledge_base.standard.recogniser import recogniser

POLICIES = """# Good to know

We are a family business and have sold kites from the same shed by the sea for longer than we can remember.
Every kite is flown once before it is folded. Our dog supervises. Parcels travel with DPD.
The shed has a green door and a leaking roof. Unused kites can be returned within 21 days.
Wind is not included, though we have been asked.
"""


async def reply(knowledge, message):
    findings = await knowledge.search(message)
    return knowledge.extract(message, findings.hits[0]) if findings.answerable else ""


def test_the_library_is_complete_and_no_phrasing_asks_two_questions():
    for question in questions().values():
        assert len(question.phrasings["zh"]) >= 40 and len(question.phrasings["en"]) >= 20, question.id
        assert set(question.title) == {"zh", "en"} and set(question.related) <= set(questions())
        assert question.per_product or all(map(Cue.parse, question.cues))
    texts = Counter(
        text for each in questions().values() for group in each.phrasings.values() for text in group
    )
    assert [text for text, count in texts.items() if count > 1] == []


@pytest.mark.parametrize(
    ("message", "question"),
    [
        ("亲，退回去的邮费算谁的呢", "return_postage"),
        ("退貨要寄到哪裡", "return_address"),
        ("and who pays the postage for a return?", "return_postage"),
        ("明天天气好不好", None),
        ("", None),
        ("🙂" * 5000, None),
    ],
    ids=range(6),
)
def test_a_message_is_recognised(message, question):
    assert recogniser().recognise(message).question == question


def test_a_cue_needs_each_group_and_no_barred_word():
    cue = Cue.parse("ship|发货 + <time> ! return")
    assert cue.matches(spaced("We are shipping in 2 business days.")) and cue.matches(spaced("48小时内发货"))
    assert cue.matches(spaced("Within two days."), heading=spaced("Shipping"))
    for sentence in ("We ship fast.", "Ship your return in 5 days.", "Membership lasts 2 years."):
        assert not cue.matches(spaced(sentence))


def test_names_are_found_whole_and_in_any_spelling():
    assert names_in("UPS or 顺丰 to the United Kingdom?") == {
        ("courier", "ups"),
        ("courier", "顺丰"),
        ("country", "英国"),
    }
    assert names_in("can I pick my ukulele up") == set()


async def test_a_question_that_the_shop_has_not_answered_gets_no_near_passage(start, either_encoder):
    knowledge = await start(either_encoder)
    assert "7天" in await reply(knowledge, "买来不称心给退不")
    findings = await knowledge.search("退货的话寄到哪个地址")
    assert (findings.question, findings.answerable) == ("return_address", False)


async def test_the_sentence_that_answers_is_quoted_in_the_customers_language(start, folder):
    (folder / "about.md").write_text(POLICIES, "utf-8")
    knowledge = await start()
    quoted = await reply(knowledge, "which carrier do you use?")
    assert "DPD" in quoted and "family business" not in quoted
    assert "21 days" in await reply(knowledge, "can I return it?")
    assert "7天" in await reply(knowledge, "可以退货吗")


async def test_an_entry_about_one_thing_does_not_answer_for_another(start, folder, either_encoder):
    entries = "Do you sell gift cards?,Yes.\nDo you ship to Canada?,We do.\nDo you ship to Japan?,Not yet.\n"
    (folder / "more.csv").write_text(f"question,answer\n{entries}", "utf-8")
    knowledge = await start(either_encoder)
    assert await reply(knowledge, "can i buy a gift card") == "Yes."
    assert await reply(knowledge, "can you send it to japan") == "Not yet."
    for message in ("Do you sell tents?", "Do you ship to Brazil?", "could you deliver to norway"):
        assert await reply(knowledge, message) == "", message


async def test_the_owners_answer_wins_in_every_process_until_it_is_undone(start, any_database):
    knowledge, other = await start(database=any_database), await start(database=any_database)
    await knowledge.answer_standard("dispatch_time", "每周二统一寄。")
    await knowledge.answer_standard("dispatch_time", "On Tuesdays.")
    await other.refresh()
    assert await reply(other, "发货时间") == await reply(other, "拍了几天能寄出") == "每周二统一寄。"
    assert await reply(other, "how soon do you dispatch") == "On Tuesdays."
    await knowledge.standard.pin("dispatch_time", None)
    assert await reply(knowledge, "下单后多久发货？") == ""
    await knowledge.standard.unpin("dispatch_time")
    assert "24小时" in await reply(knowledge, "下单后多久发货？")


async def test_a_pin_follows_an_edit_and_never_shows_staffs_passages(start):
    knowledge = await start()
    await knowledge.save_document("misc.md", "# 杂项\n\n## 其他\n深圳市某路1号。".encode())
    await knowledge.standard.pin("return_address", (await knowledge.search("深圳市某路")).hits[0].id)
    await knowledge.save_document("misc.md", "# 杂项\n\n## 其他\n深圳市某路2号。".encode())
    assert "2号" in await reply(knowledge, "退货地址给我")
    await knowledge.save_document("misc.md", "# 杂项\n\n## 其他\n深圳市某路2号。".encode(), staff_only=True)
    assert await reply(knowledge, "退货地址给我") == ""
    with pytest.raises(ValueError, match="not shown to customers"):
        await knowledge.standard.pin("contact", (await knowledge.search("投诉", internal="only")).hits[0].id)


async def test_a_notice_goes_before_even_the_owners_answer(start, folder):
    notice = "仓库盘点放假三天，期间的订单节后陆续发货。"
    (folder / "closed.md").write_text(f"---\nexpires: 2999-01-01\n---\n{notice}", "utf-8")
    knowledge = await start()
    assert "dispatch_time" in knowledge.standard.suggest(notice)
    await knowledge.answer_standard("dispatch_time", "每周二统一寄。")
    first, second, *_ = (await knowledge.search("啥时候给我寄")).hits
    assert first.notice and second.answer == "每周二统一寄。"
    assert "盘点" not in await reply(knowledge, "能开发票吗")


async def test_the_overview_lists_the_unanswered_first_by_how_often_they_were_asked(start, database):
    knowledge = await start()
    async with database.write() as connection:
        for text in ("能分期吗", "有运费险没", "送不送运费险"):
            await RecordQuestion("web:1", text).apply(connection)
    rows = await knowledge.standard.overview("zh")
    assert [(row.question.id, row.asked) for row in rows[:2]] == [
        ("shipping_insurance", 2),
        ("instalments", 1),
    ]
    replies = {row.question.id: [text for _, text in row.replies] for row in rows}
    assert replies["dispatch_time"] == ["现货付款后24小时内发货。"]
    assert not any("200元" in text for texts in replies.values() for text in texts)
