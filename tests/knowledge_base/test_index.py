"""One contract for Qdrant Edge, qdrant-client's local mode and, when QDRANT_URL is set, a server."""

import os
import socket
import uuid

import pytest
from qdrant_client import AsyncQdrantClient

from huoji.knowledge_base.index import IndexUnavailable, Probe
from huoji.knowledge_base.index.edge import EdgeIndex
from huoji.knowledge_base.index.server import ServerIndex, client_for

EAST, NORTH = [1.0, 0.0], [0.0, 1.0]
LARGE_ID = 2**60 - 1


@pytest.fixture(params=["edge", "local mode", *(["server"] if os.environ.get("QDRANT_URL") else [])])
async def index(request, tmp_path):
    if request.param == "edge":
        return EdgeIndex(tmp_path / "index")
    if request.param == "server":
        return ServerIndex.at(os.environ["QDRANT_URL"])
    return ServerIndex(AsyncQdrantClient(":memory:"))


async def test_points_are_found_by_meaning_and_by_words(index, cleanup):
    cleanup.push_async_callback(index.close)
    name, other = (f"test-{uuid.uuid4().hex}" for _ in range(2))
    assert await index.open(name, 2) == await index.open(other, 2) == set()
    points = [
        (1, Probe(EAST, [7], [1.0])),
        (2, Probe(NORTH, [], [])),
        (LARGE_ID, Probe(None, [2**32 - 1], [1.0])),
    ]
    await index.add(name, points)

    assert await index.nearest(name, Probe(NORTH, [], []), 1) == {2}
    assert await index.nearest(name, Probe(None, [7, 8], [1.0, 1.0]), 5) == {1}
    assert await index.nearest(name, Probe(EAST, [2**32 - 1], [1.0]), 1) == {1, LARGE_ID}
    assert await index.nearest(other, Probe(EAST, [7], [1.0]), 5) == set()
    await index.remove(name, {1})
    await index.add(name, [(2, Probe(NORTH, [7], [1.0]))])
    assert await index.nearest(name, Probe(None, [7], [1.0]), 5) == {2}


async def test_a_knowledge_base_runs_on_it(index, start, remote, folder):
    knowledge = await start(remote(), index=index)
    assert (await knowledge.search("多久发货")).hits[0].source == "shipping.md"
    (folder / "shipping.md").unlink()
    await knowledge.sync()
    assert not {"shipping.md", "internal/complaints.md"} & {
        hit.source for hit in (await knowledge.search("发货投诉")).hits
    }
    assert knowledge.health.indexed


async def test_a_shared_collection_is_caught_up_at_start(start, folder):
    client = AsyncQdrantClient(":memory:")
    await start(index=ServerIndex(client))
    (folder / "returns.md").unlink()
    await start(index=ServerIndex(client))
    names = sorted(each.name for each in (await client.get_collections()).collections)
    assert [(await client.count(name)).count for name in names] == [6, 1]


async def test_search_outlives_the_server(start):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        knowledge = await start(index=ServerIndex.at(f"http://127.0.0.1:{refusing.getsockname()[1]}"))
        findings = await knowledge.search("多久发货", limit=50)
    assert not knowledge.health.indexed
    assert findings.answerable and not any(hit.internal for hit in findings.hits)


async def test_a_lost_index_is_rebuilt(start, tmp_path, monkeypatch, skip_ahead):
    async def fail(*_):
        raise IndexUnavailable("no such collection")

    index = EdgeIndex(tmp_path / "index")
    knowledge = await start(index=index)
    before = await knowledge.search("多久发货", limit=3)
    with monkeypatch.context() as patch:
        patch.setattr(index, "nearest", fail)
        assert (await knowledge.search("多久发货")).hits[0] == before.hits[0]
    assert not await knowledge.refresh()
    skip_ahead(minutes=1)
    assert await knowledge.refresh() and knowledge.health.indexed
    assert await knowledge.search("多久发货", limit=3) == before


async def test_shards_of_killed_processes_are_swept_and_live_ones_spared(tmp_path):
    (tmp_path / "shards-killed").mkdir()
    one, other = EdgeIndex(tmp_path), EdgeIndex(tmp_path)
    assert not (tmp_path / "shards-killed").exists()
    assert len(list(tmp_path.glob("shards-*"))) == 2
    await one.close()
    await other.close()
    assert not list(tmp_path.glob("shards-*"))


@pytest.mark.parametrize(
    ("url", "reached"),
    [
        ("https://127.0.0.1", "https://127.0.0.1:443"),
        ("https://127.0.0.1/qdrant", "https://127.0.0.1:443/qdrant"),
        ("https://127.0.0.1:6333", "https://127.0.0.1:6333"),
        ("http://127.0.0.1", "http://127.0.0.1:6333"),
    ],
)
async def test_an_address_without_a_port_gets_the_usual_one(url, reached):
    client = client_for(url, None, 1)
    assert client.http.client.host.rstrip("/") == reached
    await client.close()
