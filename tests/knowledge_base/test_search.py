from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from huoji import clock
from huoji.knowledge_base.options import KnowledgeOptions
from tests.encoders import shared_encoder


async def answer(knowledge, question, **options):
    findings = await knowledge.search(question, **options)
    return findings.hits[0].text if findings.answerable else ""


async def test_everyday_questions_are_answered(start, either_encoder):
    knowledge = await start(either_encoder)
    for question, expected in {
        "你们的退货政策是什么样的？": "7天内",
        "What is your return policy?": "7天内",
        "啥时候能寄出": "24小时",
        "亲包不包邮啊": "满99元",
        "保修期限是多久": "一年",
        "能開發票嗎": "电子发票",
        "满９９包邮吗": "满99元",
    }.items():
        assert expected in await answer(knowledge, question), question


async def test_stray_questions_are_not_answered_but_still_have_hits(start, either_encoder):
    knowledge = await start(either_encoder)
    for question in (
        "今天天气怎么样？",
        "Who won the match?",
        "",
        "？？？",
        "的",
        "\0\ud800",
        "猫" * 100_000,
    ):
        findings = await knowledge.search(question, limit=1)
        assert (findings.answerable, len(findings.hits), findings.near) == (False, 3, ()), question[:20]


async def test_a_single_passage_can_answer_and_abstain(start, either_encoder, tmp_path):
    knowledge = await start(either_encoder, folder=tmp_path / "absent")
    assert (await knowledge.search("多久发货")).hits == ()
    await knowledge.add_faq("发货时间", "两天内。")
    assert await answer(knowledge, "啥时候能寄出") == "发货时间\n两天内。"
    assert not await answer(knowledge, "今天天气怎么样")


async def test_many_passages_that_all_answer_do_not_silence_each_other(start, either_encoder, folder):
    rows = "".join(f"## 型号{n}怎么充电\n型号{n}用充电盒充电。\n" for n in range(30))
    (folder / "models.md").write_text(rows, "utf-8")
    assert "型号17用" in await answer(await start(either_encoder), "型号17怎么充电")


async def test_internal_documents_reach_staff_only(start, either_encoder):
    knowledge = await start(either_encoder)
    question = "客户投诉最高补偿多少"
    assert not any(hit.internal for hit in (await knowledge.search(question, limit=50)).hits)
    assert "200元" in await answer(knowledge, question, internal=True)
    (only,) = (await knowledge.search(question, internal="only")).hits
    assert only.source == "internal/complaints.md"
    assert knowledge.hit(only.id) is None


async def test_a_hit_is_fetched_by_its_id_in_any_process_until_it_changes(start, folder):
    first, second = await start(), await start()
    hit = (await first.search("发货时间")).hits[0]
    assert (hit.source, hit.headings, hit.label) == ("shipping.md", ("配送", "发货时间"), "发货时间")
    assert second.hit(hit.id).text == hit.text
    await second.save_document(
        "shipping.md", b"---\ninternal: true\n---\n" + (folder / "shipping.md").read_bytes()
    )
    assert second.hit(hit.id) is None
    assert second.hit("not an id") is None


async def test_a_near_miss_offers_choices_with_distinct_labels(start, folder):
    (folder / "more.csv").write_text("问题,答案\n可以开发票吗,详见订单页。\n", "utf-8")
    knowledge = await start(await shared_encoder(), options=KnowledgeOptions(caution=0.05))
    findings = await knowledge.search("发票的照片在我手机里找不到了")
    assert not findings.answerable
    labels = [hit.label for hit in findings.near]
    assert labels.count("可以开发票吗") == 1 and len(labels) <= 3
    assert knowledge.hit(findings.near[0].id).text == findings.near[0].text


async def test_a_follow_up_is_searched_with_its_context(start, either_encoder):
    knowledge = await start(either_encoder)
    assert "买家承担" in await answer(knowledge, "那运费谁出？", context="怎么退货")
    assert "10个工作日" in await answer(knowledge, "how long does that take?", context="坏了怎么维修")
    assert "3个工作日" in await answer(knowledge, "要多久", context="怎么退款")


async def test_context_neither_bends_a_new_question_nor_answers_a_stray_one(start, either_encoder):
    knowledge = await start(either_encoder)
    assert await knowledge.search("运费多少", context="怎么退货") == await knowledge.search("运费多少")
    assert "电子发票" in await answer(knowledge, "那可以开发票吗", context="退货政策是什么")
    assert not await answer(knowledge, "那今天天气怎么样", context="退货政策是什么")


async def test_a_notice_leads_on_its_subject_during_its_days(start, either_encoder, folder, monkeypatch):
    notice = "---\nstarts: 2030-11-11\nexpires: 2030-11-15\n---\n# 大促公告\n\n大促期间的订单7天内发货。\n"
    (folder / "sale.md").write_text(notice, "utf-8")
    knowledge = await start(either_encoder, zone=ZoneInfo("Asia/Shanghai"))
    for day, hour, expected in [(10, 15, "24小时"), (10, 16, "大促"), (15, 15, "大促"), (15, 16, "24小时")]:
        monkeypatch.setattr(clock, "now", lambda at=datetime(2030, 11, day, hour, tzinfo=UTC): at)
        for question in ("多久发货", "发货时间", "When do you ship?"):
            assert expected in await answer(knowledge, question), (day, hour, question)
        assert "一年" in await answer(knowledge, "保修期限是多久")
        assert "满99元" in await answer(knowledge, "包邮吗")
    assert not any(hit.notice for hit in (await knowledge.search("大促", limit=50)).hits)


async def test_a_shops_synonyms_take_effect_without_reading_anything_again(start):
    assert not await answer(await start(), "有快闪屋吗")
    knowledge = await start(options=KnowledgeOptions(synonyms=[["快闪屋", "实体店"]]))
    assert "线上销售" in await answer(knowledge, "有快闪屋吗")


async def test_caution_raises_the_bar(start):
    assert await answer(await start(), "啥时候能寄出")
    assert not await answer(await start(options=KnowledgeOptions(caution=1)), "啥时候能寄出")


def test_a_synonym_needs_a_partner():
    with pytest.raises(ValueError, match="at least 2"):
        KnowledgeOptions(synonyms=[["快闪屋"]])
