import asyncio
import shutil
from pathlib import Path

import pytest
from sqlalchemy import func, select

from huoji.files import UnreadableFile
from huoji.knowledge_base.editor import Editor
from huoji.knowledge_base.index.edge import EdgeIndex
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.store.tables.knowledge import passage_features, passages


def shipping(hours):
    return f"# 发货时间\n\n付款后{hours}小时内发货。\n".encode()


async def best(knowledge, question="发货时间"):
    return (await knowledge.search(question)).hits[0].text


async def names(knowledge):
    return [document.name for document in await knowledge.documents()]


async def count(database, table):
    async with database.read() as connection:
        return await connection.scalar(select(func.count()).select_from(table))


async def test_sync_is_incremental_and_reaches_other_processes(start, any_database, folder):
    one, other = await start(database=any_database), await start(database=any_database)
    assert not await other.refresh()
    (folder / "shipping.md").write_bytes(shipping(48))
    (folder / "gifts.txt").write_text("每单赠送贴纸。", "utf-8")
    (folder / "repairs.md").unlink()
    (folder / "returns.md").touch()

    steps = []
    report = await one.sync(lambda *step: steps.append(step))
    assert (report.added, report.updated, report.removed) == (["gifts.txt"], ["shipping.md"], ["repairs.md"])
    assert report.unchanged == 3
    assert (steps[0], steps[-1]) == ((0, 3, "gifts.txt"), (3, 3, ""))
    assert await other.refresh()
    assert "48小时" in await best(other)
    assert "一年" not in await best(other, "保修期限")


async def test_unreadable_files_are_named_every_time_and_the_rest_loads(start, folder):
    (folder / "scan.pdf").write_bytes(b"not a pdf")
    (folder / "photo.jpg").write_bytes(b"\xff\xd8")
    for litter in (".DS_Store", "~$returns.docx", "Thumbs.db", "returns.md~"):
        (folder / litter).write_bytes(b"\0")
    with (folder / "huge.txt").open("wb") as huge:
        huge.truncate(2**30)
    await start()
    knowledge = await start()
    report = await knowledge.sync()
    assert set(report.unreadable) == {"scan.pdf", "photo.jpg", "huge.txt"}
    assert "not read" in report.unreadable["photo.jpg"]
    assert "limit" in report.unreadable["huge.txt"]
    assert "24小时" in await best(knowledge)


async def test_a_file_whose_name_is_not_utf8_is_reported(start, folder):
    (folder / "退货.md".encode("gbk").decode(errors="surrogateescape")).write_bytes(shipping(1))
    knowledge = await start()
    (folder / "repairs.md").unlink()
    report = await knowledge.sync()
    ((name, reason),) = report.unreadable.items()
    assert name.isprintable() and "rename" in reason
    assert report.removed == ["repairs.md"]


async def test_a_locked_file_keeps_its_passages_and_is_tried_again(start, folder, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied")

    knowledge = await start()
    (folder / "shipping.md").write_bytes(shipping(48))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", refuse)
        assert (await knowledge.sync()).unreadable == {"shipping.md": "Permission denied"}
    assert "24小时" in await best(knowledge)
    assert (await knowledge.sync()).updated == ["shipping.md"]


async def test_a_machine_without_the_files_wipes_nothing(start, any_database, tmp_path, folder):
    owner = await start(database=any_database)
    everything = await names(owner)
    assert await names(await start(database=any_database, folder=tmp_path / "absent")) == everything
    if not any_database.is_sqlite:
        (tmp_path / "empty").mkdir()
        assert await names(await start(database=any_database, folder=tmp_path / "empty")) == everything
    shutil.rmtree(folder)
    folder.mkdir()
    assert (await owner.sync()).removed == everything


async def test_machines_whose_folders_differ_do_not_fight(start, folder, tmp_path):
    stale = await start(folder=shutil.copytree(folder, tmp_path / "copy"))
    (folder / "shipping.md").write_bytes(shipping(48))
    (folder / "new.md").write_text("每单赠送贴纸。", "utf-8")
    await start()
    await stale.sync()
    assert "48小时" in await best(stale)
    assert "new.md" in await names(stale)


async def test_processes_that_sync_at_once_leave_one_copy(any_database, folder, tmp_path, cleanup):
    indexes = [EdgeIndex(tmp_path / "index") for _ in range(3)]
    for index in indexes:
        cleanup.push_async_callback(index.close)
    processes = [KnowledgeBase(any_database, folder, index) for index in indexes]
    await asyncio.gather(*(each.sync() for each in processes))
    await asyncio.gather(*(each.save_document("a.md", shipping(n)) for n, each in enumerate(processes)))
    await asyncio.gather(*(each.refresh() for each in processes))
    assert {each.health.passages for each in processes} == {await count(any_database, passages)} == {11}


async def test_a_console_edit_stands_until_the_file_changes(start, any_database, folder):
    await (await start(database=any_database)).save_document("shipping.md", shipping(12))
    restarted = await start(database=any_database)
    assert "12小时" in await best(restarted)
    assert await restarted.document_bytes("shipping.md") == shipping(12)
    (folder / "shipping.md").write_bytes(shipping(48))
    assert (await restarted.sync()).overwritten == ["shipping.md"]
    assert "48小时" in await best(restarted)


async def test_a_console_deletion_stands_until_the_file_changes(start, any_database, folder):
    assert await (await start(database=any_database)).delete_document("shipping.md")
    restarted = await start(database=any_database)
    assert "shipping.md" not in await names(restarted)
    assert await restarted.document_bytes("shipping.md") is None
    assert not await restarted.delete_document("shipping.md")
    (folder / "shipping.md").write_bytes(shipping(48))
    await restarted.sync()
    assert "48小时" in await best(restarted)


async def test_removing_a_file_spares_what_the_console_wrote(start, folder):
    knowledge = await start()
    await knowledge.save_document("shipping.md", shipping(12))
    await knowledge.save_document("uploads/gifts.txt", "每单赠送贴纸。".encode())
    (folder / "shipping.md").unlink()
    await knowledge.sync()
    assert {"shipping.md", "uploads/gifts.txt"} <= set(await names(await start()))


async def test_a_bad_save_changes_nothing(start):
    knowledge = await start()
    with pytest.raises(UnreadableFile, match="no text"):
        await knowledge.save_document("shipping.md", b"  ")
    for name in ("../a.md", "/a.md", "a//b.md", "a\\b.md", ".hidden.md", "a\0.md", "", "a" * 300 + ".md"):
        with pytest.raises(ValueError, match="name"):
            await knowledge.save_document(name, shipping(1))
    assert "24小时" in await best(knowledge)


async def test_a_new_faq_entry_answers_at_once_and_can_be_replaced(start, any_database):
    knowledge = await start(database=any_database)
    name = await knowledge.add_faq("能刻字吗？/..", '可以，"限"8个字,\n每件10元。', ["想在上面写名字", " "])
    findings = await knowledge.search("想在上面写名字")
    assert findings.answerable
    assert (findings.hits[0].source, findings.hits[0].answer) == (name, '可以，"限"8个字,\n每件10元。')
    assert await knowledge.add_faq("能刻字吗？/..", "不能。") == name
    assert (await knowledge.search("能刻字吗")).hits[0].answer == "不能。"
    with pytest.raises(ValueError, match="both"):
        await knowledge.add_faq("能刻字吗", " ")


async def test_features_of_passages_long_gone_are_dropped(start, any_database, folder, skip_ahead):
    knowledge = await start(database=any_database)
    skip_ahead(days=2)
    (folder / "returns.md").unlink()
    await knowledge.sync()
    assert knowledge.health.passages == 7
    assert await count(any_database, passage_features) == 2 * 7  # terms and links


async def test_a_model_writes_phrasings_once_for_each_entry(start, folder):
    prompts = []

    async def ask(prompt):
        prompts.append(prompt)
        return "Here you are:\n1. 能上门逛逛吗\n- 想登门拜访\n" if "实体店" in prompt else ""

    async def fail(prompt):
        raise ConnectionError

    knowledge = await start()
    await knowledge.sync(ask=fail)
    assert not (await knowledge.search("想登门拜访")).answerable
    await knowledge.sync(ask=ask)
    findings = await knowledge.search("想登门拜访")
    assert findings.answerable and findings.hits[0].text == "有实体店吗\n只在线上销售。"

    with (folder / "faq.csv").open("a", encoding="utf-8") as table:
        table.write("能刻字吗,不能。\n")
    await knowledge.sync(ask=ask)
    await (await start()).sync(ask=ask)
    assert len(prompts) == 3


async def test_a_file_is_not_lost_to_a_change_made_while_it_was_read(start, folder, monkeypatch):
    one, other = await start(), await start()
    take_file = Editor.take_file

    async def interrupted(*arguments):
        await other.save_document("shipping.md", shipping(12))
        return await take_file(*arguments)

    monkeypatch.setattr(Editor, "take_file", interrupted)
    (folder / "shipping.md").write_bytes(shipping(48))
    await one.sync()
    assert "48小时" in await best(one)
