"""Documents are searched by keywords at once, whatever is slow, missing or bad."""

import asyncio

import numpy as np
import pytest
from qdrant_client import AsyncQdrantClient

from huoji.knowledge_base import editor
from huoji.knowledge_base import knowledge as knowledge_module
from huoji.knowledge_base.corpus import FEW_PASSAGES
from huoji.knowledge_base.encoders.base import BatchingEncoder
from huoji.knowledge_base.index import MEANING
from huoji.knowledge_base.index.edge import EdgeIndex
from huoji.knowledge_base.index.server import ServerIndex
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.knowledge_base.readers import documents as readers
from huoji.knowledge_base.standard import linking

CHAPTERS = 2 * FEW_PASSAGES


@pytest.fixture
def unsynced(database, folder, tmp_path, cleanup, remote):
    """`unsynced()` is one more server's knowledge base, for a shop that has a long manual."""
    manual = "".join(f"## Chapter {n}\n\nTurn screw number {n}.\n\n" for n in range(CHAPTERS))
    (folder / "manual.md").write_text(manual)

    def unsynced(index=None):
        index = index or EdgeIndex(tmp_path / "index")
        cleanup.push_async_callback(index.close)
        return KnowledgeBase(database, folder, index, remote())

    return unsynced


async def test_a_long_document_is_found_before_it_is_embedded(unsynced):
    knowledge, progress = unsynced(), []
    await knowledge.read_folder()
    assert (await knowledge.search("screw number 17")).hits[0].label == "Chapter 17"

    await knowledge.add_faq("能刻字吗", "不能。")  # embedded ahead of the rest
    assert (knowledge.health.passages, knowledge.health.unembedded) == (CHAPTERS + 11, CHAPTERS + 10)
    assert (await knowledge.search("screw number 17")).hits[0].label == "Chapter 17"

    await knowledge.embed_missing(lambda done, total, _: progress.append((done, total)))
    assert knowledge.health.unembedded == 0
    assert progress == [(done, CHAPTERS + 10) for done in (0, 16, 32, CHAPTERS + 10)]


async def test_processes_read_and_embed_each_thing_once(unsynced, provider, monkeypatch):
    read, names = editor._read, []
    monkeypatch.setattr(editor, "_read", lambda name, *rest: names.append(name) or read(name, *rest))
    processes = [unsynced() for _ in range(3)]
    await asyncio.gather(*(each.sync() for each in processes))

    assert len(names) == len(set(names)) == 6
    assert [text for batch in provider.batches for text in batch].count("Chapter 17") == 1
    assert {(each.health.passages, each.health.unembedded) for each in processes} == {(CHAPTERS + 10, 0)}


async def test_a_shared_index_gets_the_vectors_that_a_stopped_process_left_out(unsynced):
    client = AsyncQdrantClient(":memory:")
    stopped = unsynced(ServerIndex(client))
    await stopped.read_folder()
    await stopped.add_faq("能刻字吗", "不能。")
    known = {each.name for each in (await client.get_collections()).collections}
    await unsynced().sync()

    await unsynced(ServerIndex(client)).sync()
    points = [
        point
        for name in known
        if (await client.get_collection(name)).config.params.vectors[MEANING].size > 1
        for point in (await client.scroll(name, limit=100, with_vectors=True))[0]
    ]
    assert [MEANING in point.vector for point in points] == [True] * (CHAPTERS + 11)


async def test_a_message_waits_for_only_a_little_of_a_document():
    batches = []

    async def encode(texts):
        batches.append(texts)
        await asyncio.sleep(0)
        return np.array([[len(text), 1] for text in texts], np.float32)

    encoder = BatchingEncoder("test", encode, batch_size=32, batch_bytes=100)
    texts = ["x" * n for n in range(60, 10, -1)]
    document, _ = await asyncio.gather(encoder.embed(texts), encoder.embed(["hello"]))

    assert "hello" in batches[0]
    assert max(len("".join(batch).replace("hello", "")) for batch in batches) <= 100
    assert (document[:, 0] / document[:, 1]).round().tolist() == list(map(len, texts))


async def test_phrasings_are_capped_and_paid_for_once(start, folder, monkeypatch):
    monkeypatch.setattr(knowledge_module, "MOST_ENTRIES", 5)
    rows = "".join(f"Is part {n} sold?,Part {n} is.\n" for n in range(9))
    (folder / "parts.csv").write_text(f"question,answer\n{rows}")
    processes, prompts = [await start(), await start()], []

    async def ask(prompt):
        prompts.append(prompt)
        return "Another way to ask"

    await asyncio.gather(*(each.write_phrasings(ask) for each in processes))
    await (await start()).sync(ask=ask)
    assert len(prompts) == len(set(prompts)) == 5
    assert sum("Part" in prompt for prompt in prompts) == 3  # after the two of the shorter table


@pytest.mark.parametrize(("escape", "title"), [(r"\ud83d\ude00", "Gifts 😀"), (r"\0", "Gifts ")])
async def test_an_escape_in_front_matter_is_read(start, any_database, folder, escape, title):
    (folder / "gifts.md").write_text(f'---\ntitle: "Gifts {escape}"\n---\nEvery order comes with a sticker.')
    knowledge = await start(database=any_database)
    assert (await knowledge.search("sticker")).hits[0].title == title


async def test_bad_documents_are_reported_and_the_others_are_served(start, any_database, folder, monkeypatch):
    def links_of(content, links_of=linking.links_of):
        return [][0] if "odd" in content.text else links_of(content)

    knowledge = await start(database=any_database)
    monkeypatch.setattr(linking, "links_of", links_of)
    monkeypatch.setitem(readers._READERS, ".docx", lambda data: {}[data])
    monkeypatch.setitem(readers._READERS, ".pdf", lambda _: [readers.Block("Half of \udc00.")])
    for name, text in {
        "half.md": '---\ntitle: "\\ud83d"\n---\nText.',
        "date.md": '---\nexpires: "\\ud83d"\n---\nText.',
        "huge.md": '---\ntitle: "\\UFFFFFFFF"\n---\nText.',
        "crash.docx": "x",
        "half.pdf": "x",
        "odd.md": "An odd text.",
        "zebra.md": "Every order comes with a sticker.",
    }.items():
        (folder / name).write_text(text)
    (folder / "loop.md").symlink_to("loop.md")

    report = await knowledge.sync()
    assert report.added == ["zebra.md"] and len(report.unreadable) == 7
    assert "half a character (\\ud83d)" in report.unreadable["half.md"]
    assert "half a character (\\udc00)" in report.unreadable["half.pdf"]
    assert "KeyError" in report.unreadable["crash.docx"] and "IndexError" in report.unreadable["odd.md"]
    assert (await (await start(database=any_database)).search("sticker")).hits[0].source == "zebra.md"
