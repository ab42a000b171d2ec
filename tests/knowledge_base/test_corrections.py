from datetime import date, timedelta

import pytest

from huoji import clock
from huoji.knowledge_base import editor
from huoji.knowledge_base.faq_files import FaqEntry, NoSuchEntry, entries_in, with_entry
from huoji.knowledge_base.notices import Notice, last_day_named
from huoji.knowledge_base.standard.linking import subjects_of
from tests.encoders import shared_encoder
from tests.files.making import workbook


async def first_answer(knowledge, question):
    findings = await knowledge.search(question)
    return knowledge.extract(question, findings.hits[0]) if findings.answerable else None


async def test_a_correction_wins_for_its_question_and_its_rewordings_alone(start, either_encoder):
    knowledge = await start(either_encoder)
    await knowledge.corrections.add(["退货运费谁出"], "一律由本店承担。")
    for rewording in ("退货运费谁出？", "退货的邮费谁承担", "退货要我自己出运费吗"):
        assert await first_answer(knowledge, rewording) == "一律由本店承担。"
        assert (await knowledge.correction(rewording)).answer == "一律由本店承担。"
    for other in ("我要退货", "运费多少", "维修运费谁出", "订单 20261226001 退货运费谁出"):
        assert await knowledge.correction(other) is None


async def test_a_later_correction_replaces_an_earlier_one_and_may_end(start):
    knowledge = await start(await shared_encoder())
    await knowledge.corrections.add(["有实体店吗"], "上海有一家。")
    await knowledge.corrections.add(["线下能买吗", "有实体店吗"], "北京有一家。")
    assert await first_answer(knowledge, "有实体店吗") == "北京有一家。"
    await knowledge.corrections.add(["线下能买吗"], "北京有一家。", clock.now().date() - timedelta(days=2))
    assert await first_answer(knowledge, "有实体店吗") == "只在线上销售。"


async def test_documents_are_read_again_when_the_readers_change(start, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(editor, "readers_version", lambda: "earlier")
        earlier.setattr("huoji.knowledge_base.readers.documents.with_questions_as_headings", list)
        knowledge = await start()
        await knowledge.save_document("help.txt", "能刻字吗？\n不能刻字。".encode())
        assert await first_answer(knowledge, "能刻字吗") == "能刻字吗？\n不能刻字。"
    assert await first_answer(await start(), "能刻字吗") == "不能刻字。"


async def test_staff_only_outlasts_a_change_to_the_file_and_public_does_not(start, folder):
    knowledge = await start()
    for name, staff_only in (("shipping.md", True), ("internal/complaints.md", False)):
        await knowledge.save_document(name, (folder / name).read_bytes(), staff_only=staff_only)

    async def internal():
        return [each.name for each in await knowledge.documents() if each.internal]

    assert await internal() == ["shipping.md"]
    for name in ("shipping.md", "internal/complaints.md"):
        (folder / name).write_text("改过了。", "utf-8")
    await knowledge.sync()
    assert await internal() == ["internal/complaints.md", "shipping.md"]


ROWS = [
    ["问题", "答案", "备注"],
    ["包邮吗", "满99包邮", "老板定的"],
    ["运费多少", "满99包邮"],
    ["能退吗", "能"],
]


@pytest.mark.parametrize(
    "data",
    ["\n".join(map(";".join, ROWS)).encode("gbk"), workbook(S=ROWS), workbook(S=ROWS, merge="B2:B3")],
    ids=["csv", "xlsx", "merged"],
)
def test_one_entry_of_a_file_is_changed_or_deleted_and_the_rest_stays(data):
    old, other = entries_in(data)
    new = FaqEntry(("包邮吗", "要邮费吗"), '=全场"包邮"；\n偏远除外', date(2027, 1, 31))
    changed = with_entry(data, old.key, new)
    assert entries_in(changed) == [new, other]
    assert b';"=' not in changed or changed.startswith(b"PK")  # or a spreadsheet would run it
    assert entries_in(with_entry(changed, new.key, None)) == [other]
    with pytest.raises(NoSuchEntry):
        with_entry(changed, old.key, new)


def test_a_notice_comes_back_from_its_file_as_it_was_written():
    notice = Notice('假期: "内部"装修', "暂停发货。\n\n---\n谢谢", None, date(2027, 1, 3), ("staff_hours",))
    assert Notice.of_file(notice.as_file().decode()) == notice


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("12月28日至1月2日盘点，1月5号恢复", date(2027, 1, 5)),
        ("12月20日-30日全场九折", date(2026, 12, 30)),
        ("Closed from 24 Dec until January 2nd.", date(2027, 1, 2)),
        ("Until 2027-03-01", date(2027, 3, 1)),
        ("12月1日起涨价，2月30日", None),
    ],
)
def test_a_notices_last_day_is_suggested_from_its_text(text, day):
    assert last_day_named(text, date(2026, 12, 26)) == day


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("系统升级，本周暂停开票", "invoice"),
        ("Returns are extended to 31 January.", "return_policy"),
        ("Refunds are taking an extra week.", "refund_time"),
        ("Snow is delaying deliveries.", "delivery_time"),
    ],
)
def test_a_notices_subjects_are_suggested_from_its_text(text, subject):
    assert subject in subjects_of(text)


async def test_a_correction_of_a_general_question_answers_every_way_of_asking_it(start):
    knowledge = await start()
    assert not knowledge.corrections.standard_question("马面裙什么时候发货").is_general
    match = knowledge.corrections.standard_question("什么时候发货")
    assert match.is_general
    await knowledge.corrections.add(["什么时候发货"], "三天内。", standard=match.question.id)
    assert await first_answer(knowledge, "今天拍的话哪天能寄出来") == "三天内。"
